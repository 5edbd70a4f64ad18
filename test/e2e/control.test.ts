// Asking a running gateway for backfills: by command, API, file and schedule.
import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { startGateway } from '../../tools/gateway.js';
import { createItems, crash, Deployment, distinct, idsOf, insertItems } from './harness.js';
import { logged, range, useMysql } from './harness.js';

const mysql = useMysql();
const SLOW = { 'tailrace.snapshot.max.rows.per.second': 5, 'incremental.snapshot.chunk.size': 1 };
const REQUEST = { id: 'r', type: 'execute-snapshot', data: { 'data-collections': ['shop.items'] } };
let deployment;

beforeEach(async () => {
  await mysql.shop(createItems() + insertItems(1, 500, { size: 1 }));
  deployment = new Deployment(mysql, { 'snapshot.mode': 'no_data' });
});

const command = (...words) => startGateway({ dir: deployment.dir, args: ['snapshot', ...words] });
const said = (child, text) => child.until(text, () => child.lines.join('\n').includes(text));

async function outcome(child) {
  return [await child.exited, [...child.lines, child.stderr].join('\n')];
}

const succeeded = (pattern) => [0, expect.stringMatching(pattern)];
const failed = (pattern) => [1, expect.stringMatching(pattern)];

function reads(gateway, table = 'items') {
  return gateway.records().filter(({ topic }) => topic === `t.shop.${table}`);
}

test('the command reads the named tables, and fails when they are not read', async () => {
  await mysql.shop(`${createItems('`a+b`')} ${createItems('aab')}
    INSERT INTO \`a+b\` VALUES (1, ''), (499, ''); INSERT INTO aab VALUES (499, '')`);
  const gateway = await deployment.stream();

  expect(await outcome(command('shop.items', 'shop.a+b', '--where', 'id > 497'))).toEqual(
    succeeded(/shop.items: done, 3 rows\n(.*\n)?shop.a\+b: done, 1 row\n/),
  );
  await gateway.until('the rows', () => gateway.lines.length === 4);
  expect(idsOf(gateway.records())).toEqual([498, 499, 500, 499]);

  const [blocking, absent, partly, wrong, twice] = await Promise.all(
    [
      ['shop.aab', '--blocking', '--where', 'id = 499'],
      ['shop.absent'],
      ['shop.aab', 'shop.absent', '--surrogate-key', 'id'],
      ['shop.items', '--where', 'nope = 1'],
      ['shop.items', '--where', '1); DROP TABLE items; --'],
    ].map((words) => outcome(command(...words))),
  );
  expect(blocking).toEqual(succeeded(/shop.aab: done, 1 row/));
  expect(absent).toEqual(failed(/No captured table matches shop\.absent/));
  expect(partly).toEqual(failed(/shop.aab: done.*Not read: shop.absent/s));
  expect(wrong).toEqual(failed(/shop.items: failed.*Unknown column 'nope'/));
  expect(twice).toEqual(failed(/filter cannot be used/));
  expect(await gateway.kill()).toBe(0);
  expect(await outcome(command('shop.items'))).toEqual(failed(/No gateway is running here/));
});

test('a backfill outlasts Ctrl-C and a crash, and can be paused, resumed and stopped', async () => {
  const first = await deployment.stream(SLOW);
  const detached = command('shop.items');
  await said(detached, 'shop.items');
  expect(await detached.kill('SIGINT')).toBe(130);
  expect(await outcome(command('--pause'))).toEqual(succeeded(/Backfills are paused/));
  const orphan = command('--watch');
  await said(orphan, 'shop.items: paused');
  await crash(first);
  expect(await outcome(orphan)).toEqual(failed(/no longer answers/));

  const second = await deployment.stream(SLOW);
  const watcher = command('--watch');
  await said(watcher, 'shop.items: paused');
  expect(await outcome(command('--resume'))).toEqual(succeeded(/Backfills go on/));
  await second.until('more rows', () => reads(second).length > 0);
  expect(await outcome(command('--stop', 'shop.items'))).toEqual(succeeded(/Stopped shop.items/));
  expect(await outcome(watcher)).toEqual(failed(/shop.items: stopped.*Not read to the end/s));
  expect(await outcome(command('shop.items', '--no-wait'))).toEqual(succeeded(/Started/));
});

test('the API takes a signal with its token, and notifications follow the rows', async () => {
  const token = 'a-token-of-some-length';
  const gateway = await deployment.stream({
    'debezium.api.enabled': true,
    'tailrace.api.token': token,
    'notification.enabled.channels': 'log,sink',
    'notification.sink.topic.name': 'notices',
  });
  const url = await gateway.url();
  const post = async (signal, headers = { authorization: `Bearer ${token}` }) => {
    const body = JSON.stringify(signal);
    const reply = await fetch(`${url}/api/signals`, { method: 'POST', headers, body });
    const answer = [reply.status, await reply.text()];
    return reply.headers.has('retry-after') ? post(signal, headers) : answer;
  };
  expect((await post(REQUEST, {}))[0]).toBe(401);
  expect(
    await post({ ...REQUEST, data: { ...REQUEST.data, 'additional-condition': 'a' } }),
  ).toEqual([400, expect.stringContaining('additional-conditions')]);
  expect(await post({ type: 'log', data: { message: 'Hello there' } })).toEqual([202, '']);
  expect(await post({ ...REQUEST, data: JSON.stringify(REQUEST.data) })).toEqual([202, '']);

  const isLast = ({ key, value }) => key.id === 'r' && value.type === 'COMPLETED';
  await gateway.until('the end', () => gateway.records().some(isLast));
  const steps = gateway
    .records()
    .filter(({ topic, key }) => topic !== 'notices' || key.id === 'r')
    .map(({ value }) => value.op ?? value.type);
  expect(distinct(steps)).toEqual([
    'STARTED',
    'r',
    'IN_PROGRESS',
    'TABLE_SCAN_COMPLETED',
    'COMPLETED',
  ]);
  expect(steps.lastIndexOf('r')).toBeLessThan(steps.indexOf('TABLE_SCAN_COMPLETED'));
  const report = async () => (await fetch(`${url}/api/snapshots`)).json();
  await gateway.until('the report', async () => (await report()).tables[0].state === 'done');
  expect(await report()).toMatchObject({ tables: [{ id: 'r', rows: 500 }] });
  await logged(gateway, "type='COMPLETED'");
  expect(gateway.stderr).toContain('Hello there');
  expect(gateway.stderr).not.toMatch(new RegExp(`${token}|_key=`));
});

test('during a first snapshot, no request is acknowledged that a crash would lose', async () => {
  const properties = { 'snapshot.mode': 'initial', 'debezium.api.enabled': true };
  const gateway = deployment.start({ ...properties, ...SLOW });
  await gateway.until('a row', () => gateway.lines.length > 0);
  const waiting = command('shop.items', '--no-wait');
  const request = { method: 'POST', body: JSON.stringify(REQUEST) };
  const reply = await fetch(`${await gateway.url()}/api/signals`, request);
  expect([reply.status, reply.headers.get('retry-after')]).toEqual([503, '5']);
  await said(waiting, 'Waiting for the gateway');
  await crash(gateway);
  expect(await outcome(waiting)).toEqual(failed(/no longer answers/));
});

test('a signal in the file is obeyed once, also by a run that only catches up', async () => {
  const file = path.join(deployment.dir, 'file-signals.txt');
  const properties = { 'signal.enabled.channels': 'file' };
  fs.writeFileSync(file, `${JSON.stringify(REQUEST)}\n`);
  expect(idsOf(await deployment.catchUp(properties))).toEqual(range(1, 500));
  expect(await deployment.catchUp(properties)).toEqual([]);
});

test('a schedule reloads its table again and again', async () => {
  const gateway = await deployment.stream({
    'tailrace.snapshot.schedule.often.cron': '* * * * * *',
    'tailrace.snapshot.schedule.often.tables': 'shop.it.*',
    'tailrace.snapshot.schedule.often.where': 'id < 3',
  });
  await gateway.until('two reloads', () => reads(gateway).length >= 4);
  expect(idsOf(reads(gateway)).slice(0, 4)).toEqual([1, 2, 1, 2]);
});
