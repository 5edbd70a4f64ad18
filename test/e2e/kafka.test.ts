import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { kafkaProperties } from '../../tools/gateway.js';
import { startKafka } from '../../tools/servers/kafka.js';
import { readTopic } from '../sinks/kafka/harness.js';
import { CHECKPOINT_FILE, createItems, Deployment, distinct, EAGER, ended } from './harness.js';
import { errorOf, insertItems, logged, range, useMysql } from './harness.js';

const TIMEOUT = 'debezium.sink.kafka.wait.message.delivery.timeout.ms';

const mysql = useMysql();
let kafka;
beforeAll(async () => void (kafka = await startKafka()));
afterAll(() => kafka?.stop());

/** With the row 1 delivered, so that the topic exists. */
async function deployed(table) {
  await mysql.shop(createItems(table) + insertItems(1, 1, { table }));
  const deployment = new Deployment(mysql, kafkaProperties(kafka));
  await deployment.catchUp();
  return deployment;
}

async function idsIn(table) {
  const records = await readTopic(kafka, `t.shop.${table}`);
  return records.map(({ key }) => JSON.parse(key).id);
}

function freezeBroker() {
  const thaw = () => kafka.brokers[0].signal('SIGCONT');
  kafka.brokers[0].signal('SIGSTOP');
  onTestFinished(thaw);
  return thaw;
}

test('kills amid constant saving lose nothing, and damaged state is never a fresh start', async () => {
  const table = 'saved';
  const deployment = await deployed(table);
  for (const round of range(0, 2)) {
    const gateway = await deployment.stream(EAGER);
    // Only a save touches the directory now, so the kill lands in one.
    const watcher = fs.watch(deployment.dir, () => gateway.signal('SIGKILL'));
    await mysql.shop(insertItems(round * 2000 + 2, round * 2000 + 2001, { table }));
    await ended(gateway);
    watcher.close();
  }
  await deployment.catchUp();
  const delivered = await idsIn(table);
  expect(distinct(delivered)).toEqual(range(1, 6001));

  fs.truncateSync(path.join(deployment.dir, CHECKPOINT_FILE), 40);
  expect(await deployment.refusal()).toContain(CHECKPOINT_FILE);
  expect(await idsIn(table)).toHaveLength(delivered.length);
});

test('a record over the limit stops capture with its table, key and size, until the limit is raised', async () => {
  const table = 'large';
  const deployment = await deployed(table);
  await mysql.shop(
    insertItems(2, 99, { table, size: 5000 }) +
      insertItems(100, 100, { table, size: 200_000 }) +
      insertItems(101, 101, { table }),
  );
  const error = await deployment.refusal({
    'debezium.sink.kafka.producer.max.request.size': 100_000,
  });
  expect(error).toMatch(
    /shop\.large with key \{"id":100\}.*\(200\d{3} bytes\).*max\.request\.size/,
  );
  expect(error).not.toContain('xxxx');
  await deployment.catchUp();
  expect(distinct(await idsIn(table))).toEqual(range(1, 101));
});

test('an outage past the delivery timeout ends the process, names the key and loses nothing', async () => {
  const table = 'late';
  const deployment = await deployed(table);
  const gateway = await deployment.stream({ ...EAGER, [TIMEOUT]: 500 });
  const { gtids } = deployment.position.binlog;
  const thaw = freezeBroker();
  await mysql.shop(insertItems(2, 2, { table }));
  await ended(gateway);
  expect(gateway.exitCode).toBe(1);
  expect(errorOf(gateway)).toMatch(/shop\.late with key \{"id":2\}.*within 500 ms/);
  expect(deployment.position.binlog.gtids).toBe(gtids);
  thaw();
  await deployment.catchUp();
  expect(distinct(await idsIn(table))).toEqual([1, 2]);
});

test('with a delivery timeout of 0, a crashed broker is waited for', async () => {
  const table = 'patient';
  const deployment = await deployed(table);
  const gateway = await deployment.stream({ [TIMEOUT]: 0 });
  await kafka.brokers[0].kill();
  await mysql.shop(insertItems(2, 3000, { table }));
  await logged(gateway, 'trying again');
  await kafka.brokers[0].restart();
  await logged(gateway, 'taking records again');
  await gateway.until('every row', async () => (await idsIn(table)).length >= 3000);
  expect(await gateway.kill()).toBe(0);
  expect(await idsIn(table)).toEqual(range(1, 3000));
});
