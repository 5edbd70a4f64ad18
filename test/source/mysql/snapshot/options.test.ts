import { expect, onTestFinished, test } from 'vitest';
import { changesOf, crash, createItems, Deployment, distinct } from '../../../e2e/harness.js';
import { idsOf, insertItems, PLAIN, purgeBinlog, range, series } from '../../../e2e/harness.js';
import { tapOnce, useMysql } from '../../../e2e/harness.js';

const mysql = useMysql();

const OVERRIDES = 'snapshot.select.statement.overrides';
const fill = (sizes) =>
  mysql.shop(
    Object.entries(sizes)
      .map(([table, rows]) => createItems(table) + (rows ? insertItems(1, rows, { table }) : ''))
      .join(''),
  );
const tablesOf = (records) => distinct(records.map(({ value }) => value.source.table));

test.each([
  ['initial', ['r1'], ['c2']],
  ['when_needed', ['r1'], ['c2']],
  ['no_data', [], ['c2']],
  ['always', ['r1'], ['r1', 'r2']],
])('snapshot.mode=%s, at the first start and the next', async (mode, first, second) => {
  await fill({ items: 1 });
  const deployment = new Deployment(mysql, { 'snapshot.mode': mode });
  expect(changesOf(await deployment.catchUp())).toEqual(first);
  await mysql.shop(insertItems(2, 2));
  expect(changesOf(await deployment.catchUp())).toEqual(second);
});

test('snapshot.mode=initial_only ends by itself, and leaves a position to stream from', async () => {
  await fill({ items: 1 });
  const deployment = new Deployment(mysql);
  const runOnce = () => deployment.attempt({ 'snapshot.mode': 'initial_only' }, { args: [] });
  const first = await runOnce();
  await mysql.shop(insertItems(2, 2));
  const second = await runOnce();
  expect([first.exitCode, second.exitCode]).toEqual([0, 0]);
  expect(changesOf([...first.records(), ...second.records()])).toEqual(['r1']);
  expect(changesOf(await deployment.catchUp())).toEqual(['c2']);
});

test('snapshot.mode=always starts over if an unfinished snapshot has lost its position', async () => {
  await fill({ items: 4000 });
  const deployment = new Deployment(mysql, { 'snapshot.mode': 'always' });
  await crash(await deployment.holdAt(1200));
  await mysql.shop('DELETE FROM items WHERE id = 1; FLUSH BINARY LOGS');
  await purgeBinlog(mysql);
  expect(idsOf(await deployment.catchUp())).toEqual(range(2, 4000));
});

test('rows are marked as first and last of the snapshot and of their table', async () => {
  await fill({ a: 0, b: 3, c: 1, d: 3, e: 0 });
  const records = await new Deployment(mysql).catchUp();
  expect(records.map(({ value }) => value.source.snapshot)).toEqual([
    'first',
    'true',
    'last_in_data_collection',
    'last_in_data_collection',
    'first_in_data_collection',
    'true',
    'last',
  ]);
});

test('with no rows to follow, the last DDL record is marked as the last', async () => {
  await fill({ items: 1 });
  const properties = { 'snapshot.mode': 'no_data', 'include.schema.changes': true };
  const records = await new Deployment(mysql, properties).catchUp();
  const markers = records.map(({ value }) => value.source.snapshot);
  expect(distinct(markers.slice(0, -1))).toEqual(['true']);
  expect(markers.at(-1)).toBe('last');
});

test('a killed snapshot reads a table without a key again from its start', async () => {
  await mysql.shop(`CREATE TABLE items (id INT, pad TEXT);
    INSERT INTO items SELECT n, REPEAT('x', 200) FROM ${series(1, 4000)} ORDER BY n DESC`);
  const deployment = new Deployment(mysql);
  await crash(await deployment.holdAt(1200));
  const ids = (await deployment.catchUp()).map(({ value }) => value.after.id);
  expect(ids).toEqual(range(1, 4000).reverse());
});

test('a killed snapshot reads a table again if its key has changed meanwhile', async () => {
  await fill({ items: 4000 });
  const deployment = new Deployment(mysql);
  await crash(await deployment.holdAt(1200));
  await mysql.shop('ALTER TABLE items DROP PRIMARY KEY, ADD PRIMARY KEY (id DESC)');
  expect(idsOf(await deployment.catchUp())).toEqual(range(1, 4000).reverse());
});

test('tables are read in the order of the include list, or by size', async () => {
  await fill({ a: 50, b: 500, c: 1 });
  await mysql.shop('ANALYZE TABLE a, b, c');
  const order = async (properties) => tablesOf(await new Deployment(mysql, properties).catchUp());
  expect(await order({ 'table.include.list': 'shop.b,shop.[ac]' })).toEqual(['b', 'a', 'c']);
  const bySize = 'snapshot.tables.order.by.row.count';
  expect(await order({ [bySize]: 'ascending' })).toEqual(['c', 'a', 'b']);
  expect(await order({ [bySize]: 'descending' })).toEqual(['b', 'a', 'c']);
});

test('a table that the snapshot leaves out is still streamed', async () => {
  await fill({ items: 1, other: 2 });
  const deployment = new Deployment(mysql, { 'snapshot.include.collection.list': 'shop.other' });
  expect(tablesOf(await deployment.catchUp())).toEqual(['other']);
  await mysql.shop(insertItems(2, 2));
  expect(changesOf(await deployment.catchUp())).toEqual(['c2']);
});

test('an override chooses the rows, and a wrong one is named', async () => {
  await fill({ items: 5 });
  const deployment = new Deployment(mysql, { [OVERRIDES]: 'shop.items' });
  const key = `${OVERRIDES}.shop.items`;
  for (const wrong of ['* FROM shop.itmes', '* FROM items', 'id FROM shop.items'])
    expect(await deployment.refusal({ [key]: `SELECT ${wrong}` })).toContain(key);
  expect(await deployment.refusal({ [key]: `SELECT 'a' AS id, pad FROM shop.items` })).toContain(
    'does not return id as INT',
  );
  const records = await deployment.catchUp({
    [key]: `SELECT _latin1 x'e9' AS pad, id FROM shop.items WHERE id > 3 ORDER BY id DESC;`,
  });
  expect(records.map(({ value }) => value.after)).toEqual([
    { id: 5, pad: 'é' },
    { id: 4, pad: 'é' },
  ]);
});

test('snapshot.locking.mode=extended holds up writes until the rows are read', async () => {
  await fill({ items: 1 });
  let outcome;
  const write = () => mysql.shop(`SET lock_wait_timeout = 1; INSERT INTO items VALUES (2, '')`);
  const proxy = await tapOnce(mysql, 'FROM `shop`.`items` LIMIT 0', () =>
    write().catch(({ code }) => (outcome = code)),
  );
  await new Deployment(proxy, PLAIN).stream({ 'snapshot.locking.mode': 'extended' });
  expect(outcome).toBe('ER_LOCK_WAIT_TIMEOUT');
  await write();
});

test('a lock that is not granted in time is an error, with nothing saved', async () => {
  await fill({ items: 1 });
  const holder = await mysql.connect('shop');
  onTestFinished(() => holder.end());
  await holder.query('LOCK TABLES items WRITE');
  const deployment = new Deployment(mysql, { 'snapshot.lock.timeout.ms': 1000 });
  expect(await deployment.refusal()).toMatch(/within 1 s.*snapshot\.lock\.timeout\.ms/);
  expect(deployment.position).toBeUndefined();
});
