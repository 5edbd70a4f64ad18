// Small tables are held in groups, which must show only in the number of round trips.
import { describe, expect, onTestFinished, test } from 'vitest';
import { createItems, Deployment, insertItems, PLAIN, range } from '../../../e2e/harness.js';
import { tap, tapOnce, useMysql } from '../../../e2e/harness.js';

const markersOf = (records) => records.map(({ value }) => value.source.snapshot);

describe.each(['8.4', 'mariadb-11.8'])('%s', (version) => {
  const mysql = useMysql({ version });
  const fill = (tables) =>
    mysql.shop(tables.map((table) => createItems(table) + insertItems(1, 1, { table })).join(''));

  test('all arrive in order, with few requests for each', async () => {
    const tables = range(100, 169).map((n) => `t${n}`);
    await fill(tables);
    const requests = [];
    const proxy = await tap(mysql, (bytes) => void requests.push(bytes));
    const records = await new Deployment(proxy, PLAIN).catchUp();
    expect(records.map(({ value }) => value.source.table)).toEqual(tables);
    expect(markersOf(records).at(-1)).toBe('last');
    expect(requests.filter((bytes) => bytes.includes('ROLLBACK TO'))).toHaveLength(3);
    expect(
      requests.filter((bytes) => bytes.includes('SELECT 1 FROM `shop`.`t169` LIMIT 0')),
    ).toHaveLength(1);
  });

  test('each is read with the definition that it has by then', async () => {
    await fill(['a', 'b']);
    const proxy = await tapOnce(mysql, '`a` LIMIT 0', () =>
      mysql.shop('ALTER TABLE b RENAME COLUMN pad TO note'),
    );
    const records = await new Deployment(proxy, PLAIN).catchUp();
    expect(Object.keys(records.at(-1).value.after)).toEqual(['id', 'note']);
  });

  test('one that is locked holds up neither those before it nor the view', async () => {
    await fill(['a', 'b']);
    const holder = await mysql.connect('shop');
    onTestFinished(() => holder.end());
    const proxy = await tap(mysql, (query) => {
      if (query.includes('`a` LIMIT 0) UNION')) return holder.query('LOCK TABLES b WRITE');
      return /`pad` FROM `shop`.`a`/.test(query) && holder.query('UNLOCK TABLES');
    });
    expect(markersOf(await new Deployment(proxy, PLAIN).catchUp())).toEqual(['first', 'last']);
  });

  test('DDL on one does not wait for a snapshot that is held up in another', async () => {
    await fill(['a', 'b']);
    const proxy = await tapOnce(mysql, '`pad` FROM `shop`.`a`', () =>
      mysql.shop('SET lock_wait_timeout = 60; ALTER TABLE b ADD n INT'),
    );
    const gateway = await new Deployment(proxy, PLAIN).attempt();
    expect(gateway.stderr).toContain('gave way');
    expect(gateway.records().map(({ value }) => value.source.table)).toEqual(['a', 'b']);
  });

  test('one that is larger than its estimate is held by itself', async () => {
    await fill(['a', 'b', 'c', 'd']);
    await mysql.shop(
      `ALTER TABLE b STATS_AUTO_RECALC = 0; ${insertItems(2, 2500, { table: 'b' })}`,
    );
    // The estimate falls at once, although the rows are still there for everyone else.
    const deleter = await mysql.connect('shop');
    onTestFinished(() => deleter.end());
    await deleter.query('BEGIN');
    await deleter.query('DELETE FROM b');
    const requests = [];
    const proxy = await tap(mysql, (query) => {
      requests.push(String(query));
      if (!query.includes('`pad` FROM `shop`.`b`')) return undefined;
      // It waits as DDL would, but leaves the table as the view has it.
      return mysql.shop('SET lock_wait_timeout = 60; LOCK TABLES d WRITE; UNLOCK TABLES');
    });
    const gateway = await new Deployment(proxy, PLAIN).attempt();
    expect(gateway.stderr).not.toContain('gave way');
    expect(gateway.records()).toHaveLength(2503);
    expect(markersOf(gateway.records()).at(-1)).toBe('last');
    expect(requests.join()).toContain('`c` LIMIT 0) UNION');
  });

  test('the last row is marked even if a filter leaves nothing of the tables after it', async () => {
    await fill(['a', 'b']);
    const deployment = new Deployment(mysql, { 'tailrace.row.filter.shop.b': 'id > 1' });
    expect(markersOf(await deployment.catchUp())).toEqual(['last']);
  });
});
