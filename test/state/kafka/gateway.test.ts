// Real gateways, between MySQL and Kafka.
import { randomUUID } from 'node:crypto';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { kafkaProperties } from '../../../tools/gateway.js';
import { startKafka } from '../../../tools/servers/kafka.js';
import { until } from '../../../tools/support/until.js';
import { createItems, Deployment, ended, errorOf, insertItems } from '../../e2e/harness.js';
import { logged, proxyTo, range, series, useMysql } from '../../e2e/harness.js';
import { readCommitted, readerOf } from '../../sinks/kafka/harness.js';
import { startKafkaProxy } from '../../sinks/kafka/kafka-proxy.js';

const PRODUCER = 'debezium.sink.kafka.producer.';
const EXACTLY_ONCE = { 'tailrace.delivery': 'exactly-once' };
/** Keeps a table under way for long enough to interrupt it. */
const SLOW = { 'tailrace.delivery.max.mb.per.second': 1, 'max.queue.size.in.bytes': 65_536 };
const INVALID_PRODUCER_EPOCH = 47;

const mysql = useMysql();
let kafka;
let prefix;
beforeAll(async () => {
  const config = {
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'allow.everyone.if.no.acl.found': true,
  };
  kafka = await startKafka({ config });
}, 180_000);
afterAll(() => kafka?.stop());
beforeEach(() => {
  prefix = randomUUID();
  return mysql.shop(createItems());
});

const deploy = (properties, server = mysql) =>
  new Deployment(server, {
    ...kafkaProperties(kafka),
    'topic.prefix': prefix,
    'debezium.sink.kafka.wait.message.delivery.timeout.ms': 0,
    ...properties,
  });

const kafkaStore = () => ({
  'offset.storage': 'org.apache.kafka.connect.storage.KafkaOffsetBackingStore',
  'offset.storage.topic': 'offsets',
  'tailrace.state.lease.ms': 1500,
});

const topicOf = (table) => `${prefix}.shop.${table}`;
const committed = (table = 'items') => readCommitted(kafka, topicOf(table));
const idOf = ({ value }) => JSON.parse(value).after.id;
const ids = async (table?) => (await committed(table)).map(idOf);
const arrived = (gateway, id, table?) =>
  gateway.until(`row ${id}`, async () => (await ids(table)).includes(id));

/** Waits until there are so many more records, committed or not. */
async function grown(gateway, count, table = 'items') {
  const reader = await readerOf(kafka, topicOf(table));
  const end = async () => (await reader.findEnds()).get(0) ?? 0;
  const goal = (await end()) + count;
  await gateway.until(`${count} more records`, async () => (await end()) >= goal);
}

async function forbidTransactionalId() {
  const acl = {
    resourceType: kafkajs.AclResourceTypes.TRANSACTIONAL_ID,
    resourceName: `tailrace-${prefix}`,
    resourcePatternType: kafkajs.ResourcePatternTypes.LITERAL,
    principal: 'User:another',
    host: '*',
    operation: kafkajs.AclOperationTypes.WRITE,
    permissionType: kafkajs.AclPermissionTypes.ALLOW,
  };
  await kafka.admin.createAcls({ acl: [acl] });
  await until('the ACL', async () => (await kafka.admin.describeAcls(acl)).resources.length);
}

async function killWhileSending(deployment, table?) {
  const gateway = deployment.start(SLOW);
  await grown(gateway, 1500, table);
  await gateway.kill('SIGKILL');
}

describe('exactly once', () => {
  test('through kills in a snapshot and in one large transaction, and a restart of the broker', async () => {
    const deployment = deploy(EXACTLY_ONCE);
    await mysql.shop(insertItems(1, 5000));
    await killWhileSending(deployment);
    await deployment.catchUp();
    await mysql.shop(insertItems(5001, 12_000));
    await killWhileSending(deployment);
    const gateway = deployment.start(SLOW);
    await grown(gateway, 500);
    await kafka.brokers[0].kill();
    await kafka.brokers[0].restart();
    await mysql.shop(insertItems(12_001, 12_001));
    await arrived(gateway, 12_001);
    expect(await ids()).toEqual(range(1, 12_001));
  }, 300_000);

  test('for a table without a key, through a kill and a lost connection', async () => {
    await mysql.shop(`CREATE TABLE log (id INT, pad TEXT);
      INSERT INTO log SELECT n, REPEAT('x', 2000) FROM ${series(1, 10_000)} ORDER BY n`);
    const proxy = await proxyTo(mysql);
    const deployment = deploy(EXACTLY_ONCE, proxy);
    const first = deployment.start(SLOW);
    await grown(first, 100, 'log');
    await first.kill('SIGKILL');
    const gateway = deployment.start({ 'tailrace.delivery.max.mb.per.second': 10 });
    await grown(gateway, 100, 'log');
    proxy.cut();
    await logged(gateway, 'Reading again from the last commit');
    await arrived(gateway, 10_000, 'log');
    expect(await ids('log')).toEqual(range(1, 10_000));
  });

  test('with a standby, when the leader is frozen inside a transaction', async () => {
    const properties = { ...EXACTLY_ONCE, ...kafkaStore() };
    const leader = await deploy(properties).stream(SLOW);
    const standby = deploy(properties).start();
    await logged(standby, 'Standing by');
    await Promise.all([grown(leader, 500), mysql.shop(insertItems(1, 5000))]);
    leader.signal('SIGSTOP');
    await arrived(standby, 5000);
    leader.signal('SIGCONT');
    await ended(leader);
    expect(errorOf(leader)).toContain('has taken over');
    await mysql.shop(insertItems(5001, 5001));
    await arrived(standby, 5001);
    expect(await ids()).toEqual(range(1, 5001));
  });

  test('a process that cannot reach the database does not take over', async () => {
    const gateway = await deploy(EXACTLY_ONCE).stream();
    expect(await deploy(EXACTLY_ONCE).refusal({ 'database.password': 'wrong-1' })).toContain(
      'password',
    );
    await mysql.shop(insertItems(1, 1));
    await arrived(gateway, 1);
    expect(gateway.stderr).not.toContain('Reading again');
  });

  test('`position set` moves the position that is in Kafka', async () => {
    const deployment = deploy({ ...EXACTLY_ONCE, ...kafkaStore() });
    await deployment.catchUp();
    await mysql.shop(insertItems(1, 1));
    const set = await deployment.attempt({}, { args: ['position', 'set', '--latest', '--yes'] });
    expect(set.lines.join('\n') + set.stderr).toContain('Saved in the Kafka topic __tailrace-');
    await mysql.shop(insertItems(2, 2));
    const gateway = deployment.start();
    await arrived(gateway, 2);
    expect(await ids()).toEqual([2]);
  });

  test('is refused with another sink, or without the right to the transactional id', async () => {
    const fanOut = await deploy(EXACTLY_ONCE).attempt({ 'debezium.sink.type': 'kafka,stdout' });
    expect(fanOut.stderr).toMatch(/only sink.*tailrace.delivery.id.header/);
    await forbidTransactionalId();
    const check = await deploy(EXACTLY_ONCE).attempt({}, { args: ['check'] });
    expect(check.exitCode).toBe(1);
    expect(check.lines.join()).toContain(`--transactional-id tailrace-${prefix}`);
  });
});

describe('at least once', () => {
  test("a frozen leader's record is refused after its successor's", async () => {
    const proxy = await startKafkaProxy(kafka.bootstrap);
    const properties = { ...kafkaStore(), 'bootstrap.servers': kafka.bootstrap };
    const leader = await deploy(properties).stream({
      [`${PRODUCER}bootstrap.servers`]: proxy.bootstrap,
    });
    const standby = deploy(properties).start();
    await logged(standby, 'Standing by');
    await mysql.shop("INSERT INTO items VALUES (1, 'first')");
    await arrived(leader, 1);
    // It has passed the lease check, and is on its way when the leader stops.
    proxy.faults.push(...Array(100).fill('delay'));
    await mysql.shop("UPDATE items SET pad = 'stale'");
    await until('the request', () => proxy.delayed.length > 0);
    leader.signal('SIGSTOP');
    proxy.faults.length = 0;
    await mysql.shop("UPDATE items SET pad = 'fresh'");
    const last = async () => JSON.parse((await committed()).at(-1).value).after.pad;
    await standby.until('the newest value', async () => (await last()) === 'fresh');

    const reply = await proxy.deliverDelayed();
    expect(reply.readInt16BE(22 + topicOf('items').length)).toBe(INVALID_PRODUCER_EPOCH);
    leader.signal('SIGCONT');
    await ended(leader);
    expect(errorOf(leader)).toContain('has taken over');
    expect(await last()).toBe('fresh');
  });

  test('a user without the right to the transactional id is warned, and gets every record', async () => {
    await forbidTransactionalId();
    await mysql.shop(insertItems(1, 3));
    const gateway = await deploy(kafkaStore()).attempt();
    expect(gateway.exitCode).toBe(0);
    expect(gateway.stderr).toMatch(/not fenced.*--transactional-id/);
    expect(await ids()).toEqual([1, 2, 3]);
  });

  test('a repeated change has the id that it had before, wherever the replay starts', async () => {
    const deployment = deploy({ 'tailrace.delivery.id.header': 'change' });
    const rarely = { ...SLOW, 'offset.flush.interval.ms': 600_000 };
    const crash = async (properties) => {
      const gateway = deployment.start(properties);
      await grown(gateway, 1500);
      await gateway.kill('SIGKILL');
    };
    await deployment.catchUp();
    await mysql.shop(insertItems(1, 6000));
    await crash({ ...SLOW, 'offset.flush.interval.ms': 0 });
    await crash(rarely);
    await deployment.catchUp();
    const records = await committed();
    const rowsById = new Map(records.map((r) => [String(r.headers[0].value), idOf(r)]));
    expect(records.length).toBeGreaterThan(7000);
    expect([...rowsById.values()]).toEqual(range(1, 6000));
  });
});
