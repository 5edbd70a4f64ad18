import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { captureProperties, startGateway } from '../../../../tools/gateway.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';
import { COLUMNS, CONDITIONS, ROWS } from './conditions.js';

const STREAMED = 1000;
const MOVES = 'shop.moves';

describe.each(['8.4', 'mariadb-11.8'])('on %s', (version) => {
  // MariaDB's default collation is reproduced only for Latin script.
  const conditions =
    version === '8.4' ? [...CONDITIONS, "word IN ('й', '😀', '東京')"] : CONDITIONS;
  let mysql;
  let records;

  const runWith = async (properties) => {
    const gateway = startGateway({
      args: ['run', '--until-current'],
      properties: { ...captureProperties(mysql), ...properties },
    });
    await gateway.exited;
    return gateway;
  };

  beforeAll(async () => {
    mysql = await startMysql({ version });
    const fill = (base) =>
      `INSERT INTO @ VALUES ${ROWS.map((row) => `(${base} + ${row})`).join()};`;
    const inEach = (sql) => conditions.map((_, index) => sql.replaceAll('@', `t${index}`)).join('');
    const prelude = "SET sql_mode = '', time_zone = '+00:00'; USE shop;";
    await mysql.sql(`CREATE DATABASE shop; ${prelude} ${inEach(`CREATE TABLE @ ${COLUMNS}; ${fill(0)}`)}
      CREATE TABLE moves (id INT PRIMARY KEY, n INT, note TEXT);
      INSERT INTO moves VALUES (1, 0, ''), (2, 1, ''), (3, 1, ''), (4, 0, '')`);
    const properties = {
      'debezium.source.column.include.list': 'shop.*[.]id',
      [`tailrace.row.filter.${MOVES}`]: 'n = 1',
      ...Object.fromEntries(
        conditions.map((sql, index) => [`tailrace.row.filter.shop.t${index}`, sql]),
      ),
    };
    const gateway = startGateway({ properties: { ...captureProperties(mysql), ...properties } });
    const has = (text) => () => gateway.lines.some((line) => line.includes(text));
    await gateway.until('the snapshot', has('"snapshot":"last"'));
    await mysql.sql(`${prelude} ${inEach(fill(STREAMED))}
      UPDATE moves SET n = 1 - n WHERE id < 3; UPDATE moves SET note = 'x' WHERE id > 2;
      DELETE FROM moves WHERE id > 2; INSERT INTO moves VALUES (5, NULL, ''), (77777, 1, '')`);
    await gateway.until('the last row', has('{"id":77777}'));
    await gateway.kill();
    records = gateway.records();
  });

  afterAll(() => mysql?.stop());

  test.each(conditions.map((sql, index) => [sql, `t${index}`]))(
    '%s selects what the server selects, from snapshot and stream',
    async (condition, table) => {
      const connection = await mysql.connect('shop');
      await connection.query("SET time_zone = '+00:00'");
      const [rows] = await connection.query(
        `SELECT id FROM ${table} WHERE ${condition} ORDER BY id`,
      );
      await connection.end();
      const ids = records
        .filter(({ topic }) => topic === `t.shop.${table}`)
        .map(({ key }) => key.id);
      expect(ids).toEqual(rows.map(({ id }) => id));
      expect(ids.length).toBeGreaterThan(0);
      expect(ids.length).toBeLessThan(ROWS.length * 2);
    },
  );

  test('a row that moves in is created, and one that moves out is deleted', () => {
    const moves = records.filter(({ topic }) => topic === `t.${MOVES}`);
    expect(moves.map(({ key, value }) => `${value?.op ?? 'tombstone'} ${key.id}`).join(', ')).toBe(
      'r 2, r 3, c 1, d 2, tombstone 2, u 3, d 3, tombstone 3, c 77777',
    );
    expect(moves.slice(0, 2).map(({ value }) => value.source.snapshot)).toEqual([
      'first',
      'last_in_data_collection',
    ]);
  });

  if (version !== '8.4') return;

  test("DDL can go to its table's topic, in another letter case", async () => {
    const gateway = await runWith({
      'debezium.source.table.include.list': MOVES,
      'debezium.source.include.schema.changes': true,
      'tailrace.topic.case': 'upper',
      'tailrace.topic.ddl': 'other-ddl',
      'tailrace.topic.ddl.with.table': true,
    });
    const topicsOf = (matches) => [
      ...new Set(
        gateway
          .records()
          .filter(matches)
          .map(({ topic }) => topic),
      ),
    ];
    expect(topicsOf(({ value }) => value.source.table === 'moves' && value.ddl)).toEqual([
      'T.SHOP.MOVES',
    ]);
    expect(topicsOf(({ value }) => value.op)).toEqual(['T.SHOP.MOVES']);
    expect(topicsOf(({ value }) => value.source.table !== 'moves')).toEqual(['other-ddl']);
  });

  test('rows that are left out fill a batch too, so that a few sent ones pin little', async () => {
    await mysql.sql(`CREATE DATABASE sparse; CREATE TABLE sparse.t (id INT PRIMARY KEY, pad MEDIUMTEXT);
      INSERT INTO sparse.t WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < 50)
      SELECT n, REPEAT('x', IF(n % 10 = 0, 1, 50000)) FROM s`);
    const { source } = await openCapture(
      mysql,
      { 'database.include.list': 'sparse', 'snapshot.mode': 'initial_only' },
      { 'tailrace.row.filter.sparse.t': 'id IN (10, 20, 30, 40, 50)' },
    );
    const options = { signal: new AbortController().signal, onSnapshotProgress() {} };
    const sizes = [];
    for await (const batch of source.read(undefined, options))
      sizes.push(batch.records.filter(({ kind }) => kind === 'read').length);
    expect(sizes.filter(Boolean)).toEqual([1, 1, 1, 1, 1]);
  });

  test('filters that do not fit their tables stop start-up, each with its reason', async () => {
    const refusals = {
      'shop.absent': ['n = 1', 'no such table'],
      'shop.t0': ['nope = 1', 'no column nope'],
      'shop.t1': ["czech = 'a'", 'utf8mb4_czech_ci, cannot be reproduced'],
      'shop.t2': ["exact > 'a'", 'exact is text'],
      'shop.t3': ["n = '1'", 'a number, without quotes'],
      'shop.t4': ["day = '2024-02-30'", 'a date such as'],
      'shop.t5': ['doc = 1', 'only be tested with IS NULL'],
      'shop.t6': ["latin = '東'", 'cannot hold'],
      'shop.t7': ['n = day', 'another kind'],
      'shop.t8': ['n = 1', 'not captured'],
    };
    const gateway = await runWith({
      'debezium.source.table.exclude.list': 'shop.t8',
      ...Object.fromEntries(
        Object.entries(refusals).map(([table, [sql]]) => [`tailrace.row.filter.${table}`, sql]),
      ),
    });
    expect([gateway.exitCode, gateway.lines]).toEqual([1, []]);
    for (const [table, [, reason]] of Object.entries(refusals)) {
      expect(gateway.stderr).toMatch(new RegExp(`filter.${table}: [^\\\\\\n]*${reason}`));
    }
  });
});
