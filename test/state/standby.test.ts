// Real gateways, whose state is in the server that they capture.
import { beforeEach, expect, test } from 'vitest';
import { freePort } from '../../tools/support/ports.js';
import { until } from '../../tools/support/until.js';
import {
  changesOf,
  createItems,
  Deployment,
  distinct,
  ended,
  errorOf,
  idsOf,
  insertItems,
  logged,
  printed,
  proxyTo,
  range,
  readers,
  useMysql,
} from '../e2e/harness.js';

const mysql = useMysql();
beforeEach(() => mysql.shop(createItems()));

const LEASE = 'tailrace.state.lease.ms';

function replicas(properties = {}, store = mysql) {
  const all = {
    'offset.storage': 'io.debezium.storage.jdbc.offset.JdbcOffsetBackingStore',
    'offset.storage.jdbc.connection.url': `jdbc:mysql://127.0.0.1:${store.port}/shop`,
    'offset.storage.jdbc.connection.user': 'root',
    'offset.storage.file.filename': undefined,
    'offset.flush.interval.ms': 0,
    'quarkus.http.port': 0,
    [LEASE]: 1000,
    ...properties,
  };
  // Each in a directory of its own, as on machines of their own.
  const another = () => new Deployment(mysql, all);
  return {
    another,
    lead: (more) => another().stream(more),
    async standBy(more) {
      const gateway = another().start(more);
      await logged(gateway, 'Standing by');
      return gateway;
    },
  };
}

const insert = (from, to = from) => mysql.shop(insertItems(from, to));
const lease = async () => (await mysql.shop('SELECT * FROM tailrace_lease'))[0];
const head = async () =>
  (await mysql.shop("SELECT * FROM tailrace_state WHERE name = 'checkpoint'"))[0];

const delivered = (gateway, id) =>
  gateway.until(`row ${id}`, () => idsOf(gateway.records()).includes(id));

async function beats(count) {
  const { beat } = await lease();
  await until('renewals', async () => (await lease()).beat >= beat + count);
}

test('a standby reads no binlog, stops at once, or takes over after SIGTERM with no repeat', async () => {
  // It could not run out within the test, so it is handed over.
  const pipeline = replicas({ [LEASE]: 600_000 });
  await insert(1, 3);
  const leader = await pipeline.lead();
  await insert(4);
  await printed(leader, 4);
  const streams = await readers(mysql);
  const [standby, spare] = await Promise.all([pipeline.standBy(), pipeline.standBy()]);
  expect(standby.stderr).toContain(`process ${leader.pid} on`);
  const url = await standby.url();
  expect((await fetch(`${url}/q/health`)).status).toBe(200);
  expect(await (await fetch(`${url}/q/metrics`)).text()).toMatch(/^tailrace_leader\S+ 0$/m);
  expect(await spare.kill()).toBe(0);
  expect(streams).toEqual(expect.arrayContaining(await readers(mysql)));

  await insert(5);
  await printed(leader, 5);
  expect(await leader.kill()).toBe(0);
  await insert(6);
  await printed(standby, 1);
  expect(idsOf([...leader.records(), ...standby.records()])).toEqual(range(1, 6));
});

test('a standby is not ready while it cannot reach the store', async () => {
  const proxy = await proxyTo(mysql);
  await replicas({ [LEASE]: 600_000 }).lead();
  const standby = await replicas({}, proxy).standBy({ 'tailrace.health.stall.ms': 1000 });
  const url = await standby.url();
  const code = async (path) => (await fetch(`${url}/q/health/${path}`)).status;
  proxy.cut({ refuse: true });
  await standby.until('it to notice', async () => (await code('ready')) === 503);
  expect(await code('live')).toBe(200);
  proxy.resume();
  await standby.until('it to be ready', async () => (await code('ready')) === 200);
});

test('after SIGKILL a standby takes over, and nothing is lost', async () => {
  const pipeline = replicas();
  const leader = await pipeline.lead();
  await insert(1, 100);
  await printed(leader, 100);
  const standby = pipeline.another().start();
  // On a busy machine, so short a lease may run out early.
  await standby.until('its start', () => /Standing by|Leading/.test(standby.stderr));
  await leader.kill('SIGKILL');
  await insert(101);
  await delivered(standby, 101);
  expect(distinct(idsOf([...leader.records(), ...standby.records()]))).toEqual(range(1, 101));
  expect(standby.stderr).not.toContain('snapshot');
});

test('a leader that was frozen sends nothing more, saves nothing, and leaves the binlog alone', async () => {
  const pipeline = replicas();
  const frozen = await pipeline.lead();
  await insert(0);
  await printed(frozen, 1);
  frozen.signal('SIGSTOP');
  // These wait in its socket.
  await insert(1, 10);
  const successor = await pipeline.lead({ [LEASE]: 600_000 });
  await delivered(successor, 10);
  await until('a save', async () => (await head()).writer.startsWith(`process ${successor.pid} `));
  frozen.signal('SIGCONT');
  await ended(frozen);
  expect([frozen.exitCode, idsOf(frozen.records())]).toEqual([1, [0]]);
  expect(errorOf(frozen)).toContain(`Another Tailrace (process ${successor.pid} on `);
  expect((await head()).writer).toContain(`process ${successor.pid} `);
  await insert(11);
  await delivered(successor, 11);
  expect(successor.stderr).not.toContain('Another reader');
});

test("a leader outlives a stray use of its server id, but not another pipeline's", async () => {
  const pipeline = replicas({ [LEASE]: 600_000 });
  const leader = await pipeline.lead();
  const stray = new Deployment(mysql, { 'quarkus.http.port': 0 }).start();
  await ended(stray);
  expect(errorOf(stray)).toContain('with our server id');
  await insert(1);
  await printed(leader, 1);

  const rival = pipeline.another().start({ 'topic.prefix': 'other' });
  const loser = await until('one to give up', () =>
    [leader, rival].find(({ running }) => !running),
  );
  expect(errorOf(loser)).toContain('with our server id');
});

test('a standby that could not take over says so when it starts', async () => {
  const pipeline = replicas({ [LEASE]: 600_000 });
  const leader = await pipeline.lead();
  const sink = {
    'debezium.sink.type': 'redis',
    'debezium.sink.redis.address': `127.0.0.1:${await freePort()}`,
  };
  const [noSource, noSink] = await Promise.all([
    pipeline.another().refusal({ 'database.password': 'wrong-secret-1' }),
    pipeline.another().refusal(sink),
  ]);
  expect(noSource).toContain('database.user');
  expect(noSink).toContain('Cannot open the redis sink');
  const check = await pipeline.another().attempt({}, { args: ['check'] });
  expect([check.exitCode, check.lines]).toEqual([
    0,
    expect.arrayContaining(['ok       The state can be written.']),
  ]);
  await insert(1);
  await printed(leader, 1);
});

test('an outage of the store pauses the leader, and does not hold up its shutdown', async () => {
  const proxy = await proxyTo(mysql);
  const leader = await replicas({}, proxy).lead();
  proxy.cut({ refuse: true });
  await logged(leader, 'Cannot reach the state');
  await insert(1);
  proxy.resume();
  await printed(leader, 1);
  await logged(leader, 'in reach again');
  expect(await leader.kill()).toBe(0);

  const patient = await replicas(
    { 'debezium.termination.wait': 1, [LEASE]: 600_000 },
    proxy,
  ).lead();
  proxy.cut({ refuse: true });
  await insert(2);
  await printed(patient, 1);
  expect(await patient.kill()).toBe(1);
  expect(errorOf(patient)).toContain('Stopped before the position could be saved');
});

test('the store is not captured, and its own writes call for no save', async () => {
  const pipeline = replicas({ 'include.schema.changes': true, [LEASE]: 500 });
  const leader = await pipeline.lead();
  const end = async () => (await mysql.sql('SHOW BINARY LOG STATUS'))[0];
  await mysql.shop('ALTER TABLE tailrace_lease COMMENT "ours"');
  await insert(1);
  await leader.until('the row', () => leader.lines.some((line) => line.includes('"op":"c"')));
  // Were there a save for each of the last, or for each renewal, this would never hold.
  await until('saving to stop', async () => {
    const before = await head();
    await beats(4);
    return (await head()).revision === before.revision;
  });
  expect(leader.lines.join()).not.toContain('tailrace_');

  const { revision } = await head();
  await mysql.shop(
    `INSERT INTO tailrace_state (pipeline, name, part, content) VALUES ('other', 'x', 0, REPEAT('x', 1 << 20))`,
  );
  await until('a save after much of it', async () => (await head()).revision > revision);

  await mysql.sql('FLUSH BINARY LOGS');
  const { File } = await end();
  await until('the new file to be saved', async () =>
    String((await head()).content).includes(File),
  );
});

test('an extended snapshot lock does not wait for a store that it blocks', async () => {
  const deployment = replicas({ 'snapshot.locking.mode': 'extended' }).another();
  await insert(1, 3);
  expect(await deployment.refusal()).toContain('Grant LOCK TABLES');
  const root = { 'database.user': 'root', 'database.password': undefined };
  expect(idsOf(await deployment.catchUp(root))).toEqual([1, 2, 3]);
});

test("Debezium's offset is taken over from its table, which stays as it was", async () => {
  await insert(1);
  const [{ File: file, Position: pos, Executed_Gtid_Set: gtids }] =
    await mysql.sql('SHOW BINARY LOG STATUS');
  await mysql.sql(`CREATE DATABASE IF NOT EXISTS meta; CREATE TABLE meta.offsets AS SELECT
    '["stdout",{"server":"t"}]' AS offset_key, '${JSON.stringify({ file, pos, gtids })}' AS offset_val,
    NOW() AS record_insert_ts, 1 AS record_insert_seq`);
  const before = await mysql.sql('SELECT * FROM meta.offsets');
  const deployment = replicas({ 'offset.storage.jdbc.table.name': 'meta.offsets' }).another();
  await insert(2);
  expect(idsOf(await deployment.catchUp({ 'snapshot.mode': 'recovery' }))).toEqual([2]);
  await insert(3);
  expect(idsOf(await deployment.catchUp())).toEqual([3]);
  expect(await mysql.sql('SELECT * FROM meta.offsets')).toEqual(before);
});

test('a pipeline that leaves the file store does not start afresh, and its position can be set', async () => {
  const deployment = new Deployment(mysql);
  await insert(1, 2);
  await deployment.catchUp();
  const [{ File, Position }] = await mysql.sql('SHOW BINARY LOG STATUS');
  await mysql.shop('DELETE FROM items WHERE id = 1');
  const shared = { ...replicas().another().properties, ...deployment.properties };
  expect(await deployment.refusal(shared)).toContain('`tailrace position set` with this one');
  expect((await deployment.attempt(shared, { args: ['check'] })).exitCode).toBe(1);
  const args = ['position', 'set', `${File}:${Position}`, '--yes'];
  expect((await deployment.attempt(shared, { args })).exitCode).toBe(0);
  expect(changesOf(await deployment.catchUp(shared))).toEqual(['d1', '-1']);
});
