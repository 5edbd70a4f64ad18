import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { until } from '../../tools/support/until.js';
import { changesOf, createItems, Deployment, ended, errorOf, idsOf } from './harness.js';
import { insertItems, killReaders, logged, PLAIN, printed, proxyTo, range } from './harness.js';
import { readers, tap, useMysql } from './harness.js';

const mysql = useMysql({ args: ['--net-write-timeout=1'] });

const IMPATIENT = { 'connect.keep.alive.interval.ms': 300 };
/** More than the socket buffers between the server and the gateway hold. */
const WIDE = { size: 50_000 };
const ROWS = 600;
const COM_BINLOG_DUMP_GTID = '\x1e';

test('a connection that has gone silent is replaced', async () => {
  await mysql.shop(createItems());
  const proxy = await proxyTo(mysql);
  const gateway = await new Deployment(proxy).stream(IMPATIENT);
  await mysql.shop(insertItems(1, 1));
  await printed(gateway, 1);
  proxy.stall();
  await mysql.shop(insertItems(2, 2));
  await logged(gateway, 'the server has sent nothing');
  proxy.resume();
  await printed(gateway, 2);
  expect(changesOf(gateway.records())).toEqual(['c1', 'c2']);
});

test('an idle server is not taken for a silent one', async () => {
  const quiet = { 'connect.keep.alive.interval.ms': 1500, 'heartbeat.interval.ms': 500 };
  const gateway = await new Deployment(mysql).stream(quiet);
  await printed(gateway, 9);
  expect(gateway.stderr).not.toContain('Reconnecting');
});

test('a server that is slow to find the position gets longer each time', async () => {
  await mysql.shop(createItems());
  const slow = await tap(mysql, (packet) => packet[4] === COM_BINLOG_DUMP_GTID && sleep(1000));
  const deployment = new Deployment(slow, PLAIN);
  await deployment.catchUp();
  await mysql.shop(insertItems(1, 1));
  const gateway = await deployment.attempt({ 'connect.keep.alive.interval.ms': 200 });
  expect(gateway.stderr).toContain('the server has sent nothing');
  expect(changesOf(gateway.records())).toEqual(['c1']);
});

test("a slow sink outlasts the server's write timeout, and a hang-up in mid-event loses nothing", async () => {
  await mysql.shop(createItems());
  await killReaders(mysql);
  const start = (properties) => new Deployment(mysql, properties).stream({}, { holdAt: 1 });
  const patient = await start({});
  // The server's dropping this one shows that the other has been held up for long enough.
  const dropped = await start({ 'database.server.id': 78, 'binlog.net.write.timeout': 2 });
  await until('two readers', async () => (await readers(mysql)).length === 2);
  const transactions = range(0, ROWS / 10 - 1).map((n) =>
    insertItems(n * 10 + 1, n * 10 + 10, WIDE),
  );
  await mysql.shop(transactions.join(''));
  await until('a hang-up', async () => (await readers(mysql)).length < 2);

  for (const gateway of [patient, dropped]) {
    gateway.stdout.resume();
    await printed(gateway, ROWS);
    expect(idsOf(gateway.records())).toEqual(range(1, ROWS));
  }
  expect(patient.stderr).not.toContain('Reconnecting');
  expect(dropped.stderr).toContain('Reconnecting');
});

test('a cut in mid-snapshot or mid-transaction neither loses nor repeats a row', async () => {
  await mysql.shop(createItems() + insertItems(1, ROWS, WIDE));
  const proxy = await proxyTo(mysql);
  const gateway = await new Deployment(proxy).holdAt(50);
  proxy.cut();
  gateway.stdout.resume();
  await logged(gateway, 'Streaming from');
  expect(gateway.stderr).toContain('The snapshot goes on beside the stream');
  await printed(gateway, ROWS);

  gateway.stdout.pause();
  await mysql.shop(insertItems(ROWS + 1, ROWS + 20_000, { size: 1500 }));
  await gateway.until('the first rows', () => gateway.stdout.readableLength > 0);
  proxy.cut();
  gateway.stdout.resume();
  await printed(gateway, ROWS + 20_000);
  expect(gateway.stderr.match(/Reconnecting/g)).toHaveLength(2);
  expect(idsOf(gateway.records())).toEqual(range(1, ROWS + 20_000));
});

test('capture carries on by itself after the server has crashed', async () => {
  await mysql.shop(createItems());
  const gateway = await new Deployment(mysql).stream({
    'retriable.restart.connector.wait.ms': 200,
  });
  await mysql.shop(insertItems(1, 1));
  await mysql.kill();
  await mysql.restart();
  await mysql.shop(insertItems(2, 2));
  await printed(gateway, 2);
  expect(changesOf(gateway.records())).toEqual(['c1', 'c2']);
});

test('the process ends, with a failing code, when its retries are used up', async () => {
  const proxy = await proxyTo(mysql);
  const gateway = await new Deployment(proxy).stream({ 'errors.max.retries': 2 });
  proxy.cut({ refuse: true });
  await ended(gateway);
  expect(gateway.exitCode).toBe(1);
  expect(errorOf(gateway)).toMatch(/gave up after 2 attempts.*errors\.max\.retries/);
});

test('the process ends, with a failing code, when its account is no longer let in', async () => {
  await mysql.shop(createItems());
  const gateway = await new Deployment(mysql).stream();
  await mysql.shop(insertItems(1, 1));
  await printed(gateway, 1);
  await mysql.sql('ALTER USER capture ACCOUNT LOCK');
  onTestFinished(() => mysql.sql('ALTER USER capture ACCOUNT UNLOCK'));
  await gateway.until('its end', () => killReaders(mysql).then(() => !gateway.running));
  expect(gateway.exitCode).toBe(1);
  expect(errorOf(gateway)).toMatch(/does not let capture in.*Account is locked/);
});

test('the process ends, with a failing code, when the reader of its output has gone', async () => {
  await mysql.shop(createItems());
  const deployment = new Deployment(mysql);
  const gateway = await deployment.stream();
  gateway.stdout.destroy();
  await mysql.shop(insertItems(1, 1));
  await ended(gateway);
  expect(gateway.exitCode).toBe(1);
  expect(errorOf(gateway)).toContain('Cannot write to standard output');
  expect(changesOf(await deployment.catchUp())).toEqual(['c1']);
});
