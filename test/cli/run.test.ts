import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CAPTURE_PASSWORD } from '../../tools/servers/mysql.js';
import { startGateway } from '../../tools/gateway.js';
import { changesOf, createItems, Deployment, distinct, ended, errorOf } from '../e2e/harness.js';
import { idsOf, insertItems, logged, logOf, printed, proxyTo, range } from '../e2e/harness.js';
import { useMysql } from '../e2e/harness.js';

const mysql = useMysql();

const NEVER_SAVING = { 'offset.flush.interval.ms': 3_600_000 };

test.each([
  ['snapshot', 'SIGTERM'],
  ['transaction', 'SIGTERM'],
  ['transaction', 'SIGINT'],
])('in mid-%s, %s drains, saves and exits 0, so that nothing repeats', async (phase, signal) => {
  await mysql.shop(createItems());
  const deployment = new Deployment(mysql);
  if (phase === 'transaction') await deployment.catchUp();
  await mysql.shop(insertItems(1, 6000));
  const gateway = await deployment.holdAt(1200, NEVER_SAVING);
  gateway.signal(signal);
  await logged(gateway, `Stopping on ${signal}`);
  gateway.stdout.resume();
  expect(await gateway.exited).toBe(0);
  expect(gateway.lines.length).toBeLessThan(6000);
  expect(idsOf([...gateway.records(), ...(await deployment.catchUp())])).toEqual(range(1, 6000));
});

test('SIGTERM with the sink down exits 1 after termination.wait, and loses nothing', async () => {
  await mysql.shop(createItems() + insertItems(1, 4000));
  const deployment = new Deployment(mysql);
  const gateway = await deployment.holdAt(1200, { 'debezium.termination.wait': 1 });
  gateway.signal('SIGTERM');
  await ended(gateway);
  expect(gateway.exitCode).toBe(1);
  expect(errorOf(gateway)).toContain('sent again at the next start');
  gateway.lines.pop();
  const ids = idsOf([...gateway.records(), ...(await deployment.catchUp())]);
  expect(distinct(ids)).toEqual(range(1, 4000));
});

test('SIGTERM exits 0 while the database is away', async () => {
  const proxy = await proxyTo(mysql);
  const gateway = await new Deployment(proxy).stream();
  proxy.cut({ refuse: true });
  await logged(gateway, 'Reconnecting');
  expect(await gateway.kill()).toBe(0);
});

test('a second process on the same state is refused, and the first is not disturbed', async () => {
  await mysql.shop(createItems());
  const deployment = new Deployment(mysql);
  const first = await deployment.stream();
  expect(await deployment.refusal()).toContain(`process ${first.pid}`);
  expect((await deployment.attempt({}, { args: ['check'] })).exitCode).toBe(0);
  await mysql.shop(insertItems(1, 1));
  await printed(first, 1);
  expect(first.stderr).not.toContain('Reconnecting');
});

test('plain `tailrace` runs on environment variables alone, with its state under data/', async () => {
  await mysql.shop(createItems() + insertItems(1, 1));
  const env = Object.fromEntries(
    Object.entries(new Deployment(mysql).properties)
      .filter(([key]) => !/offset|history/.test(key))
      .map(([key, value]) => [key.toUpperCase().replaceAll('.', '_'), String(value)]),
  );
  const gateway = startGateway({ args: ['--until-current'], env });
  expect(await gateway.exited).toBe(0);
  expect(changesOf(gateway.records())).toEqual(['r1']);
  expect(fs.readdirSync(gateway.dir)).toEqual(['data']);
});

test('no password and no row value is in the log, the report or the state', async () => {
  await mysql.shop(`${createItems()} INSERT INTO items VALUES (1, 'private-value')`);
  const deployment = new Deployment(mysql, { 'quarkus.log.level': 'DEBUG' });
  const wrong = { 'database.password': 'wrong-secret-2' };
  const runs = [
    await deployment.attempt(),
    await deployment.attempt(wrong),
    await deployment.attempt({ 'database.user': CAPTURE_PASSWORD }),
    await deployment.attempt({ 'database.pasword': CAPTURE_PASSWORD }),
  ];
  const check = await deployment.attempt(wrong, { args: ['check'] });
  expect([...runs, check].map(({ exitCode }) => exitCode)).toEqual([0, 1, 1, 1, 1]);
  const state = fs.readdirSync(deployment.dir).filter((name) => name !== 'config');
  const texts = [
    ...runs.map(({ stderr }) => stderr),
    ...check.lines,
    ...state.map((name) => fs.readFileSync(path.join(deployment.dir, name), 'utf8')),
  ];
  expect(texts.join('\n')).not.toMatch(/secret-\d|private-value/);
});

test.each([
  [{ 'database.include.list': 'SHOP|other' }, ['other.items', 'shop.items', 'shop.items2']],
  [{ 'database.exclude.list': 'fixtures,sho,other' }, ['shop.items', 'shop.items2']],
  [{ 'table.include.list': '.*\\.items' }, ['other.items', 'shop.items']],
  [{ 'table.exclude.list': 'fixtures.*, shop.items' }, ['other.items', 'shop.items2']],
])('the filter %j holds in snapshot and stream alike', async (filter, tables) => {
  const all = ['other.items', 'shop.items', 'shop.items2'];
  const insert = (id) => all.map((table) => insertItems(id, id, { table })).join('');
  await mysql.sql(`CREATE DATABASE other; ${all.map(createItems).join('')} ${insert(1)}`);
  onTestFinished(() => mysql.sql('DROP DATABASE other'));
  const deployment = new Deployment(mysql, { 'database.include.list': undefined, ...filter });
  const records = await deployment.catchUp();
  await mysql.sql(insert(2));
  records.push(...(await deployment.catchUp()));
  expect(records.map(({ topic }) => topic.slice('t.'.length))).toEqual([...tables, ...tables]);
});

test.each([
  ['column.exclude.list', 'shop.items.(id|SECRET)'],
  ['column.include.list', 'shop.items.name'],
])('%s withholds columns from values, and leaves keys whole', async (key, patterns) => {
  await mysql.shop(`CREATE TABLE items (id INT PRIMARY KEY, secret TEXT, name TEXT);
    INSERT INTO items VALUES (1, 's', 'a')`);
  const deployment = new Deployment(mysql, { [key]: patterns });
  const records = await deployment.catchUp();
  await mysql.shop(`UPDATE items SET name = 'b'`);
  records.push(...(await deployment.catchUp()));
  expect(records.map(({ key, value }) => [key, value.before, value.after])).toEqual([
    [{ id: 1 }, null, { name: 'a' }],
    [{ id: 1 }, { name: 'a' }, { name: 'b' }],
  ]);
});

test('heartbeats come from an idle server, and each runs heartbeat.action.query', async () => {
  await mysql.shop('CREATE TABLE beats (id INT PRIMARY KEY AUTO_INCREMENT)');
  const gateway = await new Deployment(mysql).stream({
    'heartbeat.interval.ms': 50,
    'heartbeat.action.query': 'INSERT INTO shop.beats VALUES ()',
  });
  await logged(gateway, 'heartbeat.action.query failed');
  expect(logOf(gateway).at(-1).message).toContain('INSERT command denied');
  await printed(gateway, 2);
  expect(gateway.records()[1]).toMatchObject({
    topic: '__debezium-heartbeat.t',
    key: { serverName: 't' },
    value: { ts_ms: expect.any(Number) },
  });
  await mysql.sql('GRANT INSERT ON shop.* TO capture');
  await gateway.until('two beats in the table', () => changesOf(gateway.records()).includes('c2'));
});
