// Health, metrics and `tailrace status` of the built command, between a real server and sink.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { captureProperties, startGateway } from '../../tools/gateway.js';
import { CAPTURE_PASSWORD, startMysql } from '../../tools/servers/mysql.js';
import { startProxy } from '../../tools/servers/proxy.js';
import { startReceiver } from '../sinks/http/receiver.js';
import { metric } from './harness.js';

let mysql, proxy, receiver, gateway, url;
let sinkStatus = 200;

beforeAll(async () => {
  mysql = await startMysql();
  proxy = await startProxy(mysql.port);
  receiver = await startReceiver(() => sinkStatus);
  await mysql.sql(`CREATE DATABASE shop; USE shop;
    CREATE TABLE people (email VARCHAR(80) PRIMARY KEY, n INT);
    CREATE TABLE quiet (id INT PRIMARY KEY);
    INSERT INTO people VALUES ('private-1', 0), ('private-2', 0)`);
  gateway = startGateway({
    properties: {
      ...captureProperties(proxy),
      'debezium.source.table.exclude.list': 'shop.ignored',
      'debezium.source.column.mask.hash.v2.SHA-256.with.salt.private-salt': 'shop.none.none',
      'debezium.source.retriable.restart.connector.wait.ms': 200,
      'debezium.sink.type': 'http',
      'debezium.sink.http.url': `${receiver.url}/private-path`,
      'debezium.sink.http.retries': 10_000,
    },
  });
  url = await gateway.url();
});

afterAll(async () => {
  await gateway?.kill('SIGKILL');
  await Promise.all([mysql?.stop(), proxy?.stop(), receiver?.stop()]);
});

const text = async (path) => (await fetch(url + path)).text();
const status = async () => JSON.parse(await text('/q/status'));
const untilStatus = (what, holds) =>
  gateway.until(what, () => status().then((now) => holds(now) && now), { intervalMs: 100 });

function healthCodes() {
  const paths = ['', '/live', '/ready', '/started'];
  return Promise.all(paths.map(async (path) => (await fetch(`${url}/q/health${path}`)).status));
}

async function command(...args) {
  const child = startGateway({ dir: gateway.dir, args: ['status', ...args] });
  return { code: await child.exited, out: child.lines.join('\n'), err: child.stderr };
}

test('an idle gateway is healthy and has no lag, and it counts what it delivered', async () => {
  await untilStatus('the snapshot', ({ state, changes }) => state === 'streaming' && changes.read);
  await mysql.sql(
    `INSERT INTO people VALUES ('private-3', 0); UPDATE people SET n = 1;
     DELETE FROM people WHERE email = 'private-1'; TRUNCATE people`,
    'shop',
  );
  const { tables } = await untilStatus(
    'no lag',
    ({ changes, lag }) => changes.truncate && lag.seconds === 0 && lag.bytes === 0,
  );
  expect(tables).toMatchObject([
    {
      table: 'shop.people',
      topic: 't.shop.people',
      changes: { read: 2, create: 1, update: 3, delete: 1, truncate: 1 },
      snapshot: { state: 'done', rows: 2 },
    },
    { table: 'shop.quiet', topic: 't.shop.quiet', lastChangeAt: null },
  ]);
  expect(await healthCodes()).toEqual([200, 200, 200, 200]);
  expect(await text('/q/health/live')).toBe(
    '{"status":"UP","checks":[{"name":"debezium","status":"UP"}]}',
  );
  for (const path of ['/q/metrics', '/metrics']) {
    const labels = { pipeline: 't', table: 'shop.people', op: 'update' };
    expect(metric(await text(path), 'tailrace_changes_total', labels)).toBe(3);
  }
});

test('while the sink is down it is live but not ready, and the lag grows', async () => {
  sinkStatus = 503;
  const before = Date.now();
  await mysql.sql("INSERT INTO shop.people VALUES ('private-4', 0)");
  const down = await untilStatus('lag', ({ lag }) => lag.seconds > 2 && lag.bytes > 0);
  expect(down.lag.seconds).toBeLessThanOrEqual((down.now - before) / 1000 + 0.1);
  expect(down).toMatchObject({ state: 'sink-down', changes: { create: 1 } });
  expect(await healthCodes()).toEqual([503, 200, 503, 200]);
  expect(JSON.parse(await text('/q/health/ready')).checks).toContainEqual({
    name: 'sink http',
    status: 'DOWN',
    data: { reason: 'The http sink is not taking records: it answered with HTTP status 503.' },
  });
  expect(metric(await text('/metrics'), 'tailrace_sink_retries_total')).toBeGreaterThan(0);
  expect(await command()).toMatchObject({ code: 2, out: expect.stringMatching(/^t: Sink down/) });

  sinkStatus = 200;
  const up = await untilStatus('recovery', ({ lag, isReady }) => isReady && lag.seconds === 0);
  expect(up).toMatchObject({ changes: { create: 2 }, lastError: { text: down.detail } });
});

test('while the database is down it is live but not ready, and a backlog keeps its age', async () => {
  proxy.cut({ refuse: true });
  await mysql.sql("INSERT INTO shop.people VALUES ('private-5', 0)");
  const committedBy = Date.now();
  const down = await untilStatus(
    'the outage',
    ({ now, lag }) => now > committedBy + 1500 && lag.seconds > 1.5,
  );
  expect(down).toMatchObject({ state: 'source-down', lag: { bytes: null } });
  expect(await healthCodes()).toEqual([503, 200, 503, 200]);

  sinkStatus = 503;
  proxy.resume();
  const behind = await untilStatus('the backlog', ({ state }) => state === 'sink-down');
  expect(behind.lag.seconds).toBeGreaterThanOrEqual((behind.now - committedBy) / 1000 - 0.1);
  sinkStatus = 200;
  const up = await untilStatus('recovery', ({ lag, isReady }) => isReady && lag.seconds === 0);
  expect(up).toMatchObject({ changes: { create: 3 }, source: { disconnects: 1 } });
});

test('DDL on captured tables is listed, and tables come and go with it', async () => {
  await mysql.sql(
    `CREATE USER visitor IDENTIFIED BY 'private-login'; CREATE TABLE ignored (id INT);
     CREATE TABLE \`new\u001b[2J\` (id INT DEFAULT 4711) COMMENT 'private-comment';
     RENAME TABLE quiet TO calm`,
    'shop',
  );
  const { ddl, tables } = await untilStatus('the DDL', (now) => now.ddl.length === 2);
  expect(ddl.map(({ statement }) => statement)).toEqual([
    'RENAME TABLE quiet TO calm',
    'CREATE TABLE `new\u001b[2J` (id INT DEFAULT …) COMMENT …',
  ]);
  expect(tables.filter(({ dropped }) => !dropped).map(({ table }) => table)).toEqual([
    'shop.people',
    'shop.new\u001b[2J',
    'shop.calm',
  ]);
});

test('`tailrace status` shows the same, as text or JSON, and nothing shows a secret or a row', async () => {
  const [all, json] = await Promise.all([command('--all'), command('--json')]);
  expect([all.code, json.code]).toEqual([0, 0]);
  expect(all.out).toMatch(/^t: Streaming\nConnected to MySQL 8\.4/);
  expect(all.out).toMatch(/^shop\.people +t\.shop\.people +3 +3 +1 +1 +2 +done$/m);
  expect(all.out).toMatch(/^debezium\.source\.database\.password +\(hidden\)$/m);
  expect(all.out).toMatch(/^debezium\.source\.snapshot\.mode +initial \(default\)$/m);
  expect(all.out).not.toContain('\u001b');
  expect(JSON.parse(json.out).tables).toEqual((await status()).tables);

  const pages = await Promise.all(['/q/status', '/q/health', '/q/metrics'].map(text));
  const everything = [all.out, ...pages].join();
  for (const hidden of ['private', CAPTURE_PASSWORD]) expect(everything).not.toContain(hidden);
});

test('`tailrace status` says so when no gateway runs', async () => {
  expect(await gateway.kill()).toBe(0);
  expect(await command()).toMatchObject({ code: 1, err: expect.stringMatching(/No gateway/) });
});
