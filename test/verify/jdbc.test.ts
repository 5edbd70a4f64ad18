import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { until } from '../../tools/support/until.js';
import { useMysql } from '../e2e/harness.js';
import { startPostgresqlTarget } from '../sinks/jdbc/targets.js';
import { Audited, DIFFERS, EQUAL, ITEMS, NOT_VERIFIED, unwrap } from './harness.js';
import { scenarios, unlogged } from './scenarios.js';

const damage = (table) => `DELETE FROM ${table} WHERE id = 3;
  UPDATE ${table} SET note = 'tampered' WHERE id = 5; INSERT INTO ${table} VALUES (900, 'tampered')`;

/** On the source's own server, whose binlog then has traffic that is not captured. */
function besideSource(mysql) {
  beforeAll(() =>
    mysql.sql(`CREATE DATABASE copy; CREATE USER copier@'127.0.0.1' IDENTIFIED BY 'copy-secret-1';
      GRANT ALL ON copy.* TO copier@'127.0.0.1'`),
  );
  return {
    properties: () => ({
      'debezium.sink.type': 'jdbc',
      'debezium.sink.jdbc.connection.url': `jdbc:mysql://127.0.0.1:${mysql.port}/copy`,
      'debezium.sink.jdbc.connection.username': 'copier',
      'debezium.sink.jdbc.connection.password': 'copy-secret-1',
    }),
    damage: (prefix) => mysql.sql(damage(`${prefix}_shop_items`), 'copy'),
  };
}

describe('from MariaDB to PostgreSQL', () => {
  const mysql = useMysql({ version: 'mariadb-11.8' });
  let postgresql;
  beforeAll(async () => void (postgresql = await startPostgresqlTarget()));
  afterAll(() => postgresql?.stop());
  scenarios(mysql, {
    properties: () => postgresql.properties(),
    damage: (prefix) => postgresql.sql(damage(`${prefix}_shop_items`)),
  });
});

describe('from MySQL without GTIDs to MySQL', () => {
  const mysql = useMysql({ gtids: false });
  const target = besideSource(mysql);
  scenarios(mysql, target);

  async function copied(sql, properties = {}) {
    await mysql.shop(sql);
    const deployment = new Audited(mysql, { ...target.properties(), ...properties });
    await deployment.catchUp();
    return deployment;
  }

  test('a stopped gateway matters only if it has changes to deliver, or is to repair', async () => {
    const deployment = await copied(ITEMS);
    await target.damage(deployment.prefix);
    expect(await deployment.verify()).toMatchObject({ code: DIFFERS });
    expect(await deployment.verify(['--repair'])).toMatchObject({
      code: NOT_VERIFIED,
      error: expect.stringContaining('No gateway is running'),
    });
    await mysql.shop('DELETE FROM items WHERE id = 1');
    expect(await deployment.verify(['--wait', '0'])).toMatchObject({
      code: NOT_VERIFIED,
      text: '',
      error: expect.stringContaining('The gateway is stopped or stuck'),
    });
  });

  test('a keyless table, or one whose key repeats, is never a pass', async () => {
    const deployment = await copied(
      `${ITEMS} CREATE TABLE bag (n INT); CREATE TABLE pairs (id INT PRIMARY KEY, n INT);
       INSERT INTO pairs VALUES (1, 1), (2, 1)`,
      { 'message.key.columns': 'shop.pairs:n' },
    );
    const { code, text } = await deployment.verify();
    expect(text).toMatch(/not verified shop.bag.*\nIt has no key/);
    expect(text).toMatch(/not verified shop.pairs.*\nTwo of its rows are sent under one key/);
    expect(text).toContain('Tables: 1 equal, 0 different, 2 not verified.');
    expect(code).toBe(NOT_VERIFIED);
    expect(await deployment.verify(['shop.items'])).toMatchObject({ code: EQUAL });
    expect(await deployment.verify(['shop.item'])).toMatchObject({
      code: NOT_VERIFIED,
      error: expect.stringMatching(/shop.item is not a captured table.*such as shop.items/),
    });
  });

  test('a row that is marked as deleted is no row, and added fields are not compared', async () => {
    const deployment = await copied(
      ITEMS,
      unwrap({ 'delete.tombstone.handling.mode': 'rewrite', 'add.fields': 'op,source.ts_ms' }),
    );
    await mysql.shop("DELETE FROM items WHERE id = 1; UPDATE items SET note = 'new' WHERE id = 2");
    await deployment.catchUp();
    await mysql.shop(unlogged('DELETE FROM items WHERE id = 3'));
    expect((await deployment.verify()).text).toContain('18 rows, 1 surplus\nsurplus {"id":3}');
  });

  test('a table that is altered while it is read is compared again', async () => {
    const deployment = await copied(ITEMS);
    // So that the saved position still has the old definition when the second attempt begins.
    await deployment.stream({ 'offset.flush.interval.ms': 1000 });
    const gate = path.join(deployment.dir, 'gate');
    const verifying = deployment.verify(
      [],
      deployment.transform(`
        if (plainKey(record).id === 7 && !globalThis.waited) {
          globalThis.waited = true;
          fs.writeFileSync(${JSON.stringify(gate)}, '');
          while (fs.existsSync(${JSON.stringify(gate)})) await new Promise((go) => setTimeout(go, 10));
        }
        return record;`),
    );
    await until('the reading', () => fs.existsSync(gate));
    await mysql.shop('ALTER TABLE items ADD stock INT DEFAULT 4');
    fs.rmSync(gate);
    expect((await verifying).text).toContain('20 rows, 20 stale');
  });
});
