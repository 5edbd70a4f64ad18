// The real command, from a real source into each kind of target.
import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { captureProperties, startGateway } from '../../../tools/gateway.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { startMysqlTarget, startPostgresqlTarget } from './targets.js';

const targets = {};
let source;

beforeAll(async () => {
  targets.MySQL = await startMysqlTarget();
  targets.MariaDB = await startMysqlTarget('mariadb-11.8');
  targets.PostgreSQL = await startPostgresqlTarget();
  source = targets.MySQL.server;
});
afterAll(() => Promise.all(Object.values(targets).map((target) => target.stop())));

/** Shows the log if it did not succeed. */
const failureOf = ({ exitCode, stderr }) => (exitCode === 0 ? undefined : stderr);

/** A source database, and a function that runs statements in it and brings the copy up to date. */
async function copying(target, database, more = {}) {
  await source.sql(`CREATE DATABASE ${database}`);
  const dir = tempDir('gateway');
  const properties = {
    ...captureProperties(source),
    ...target.properties(),
    'debezium.source.database.include.list': database,
  };
  return async (sql, extra = {}) => {
    if (sql) await source.sql(sql, database);
    const gateway = startGateway({
      dir,
      properties: { ...properties, ...more, ...extra },
      args: ['run', '--until-current'],
    });
    await gateway.exited;
    return gateway;
  };
}

const texts = (rows) =>
  rows.map((row) =>
    Object.values<string | null>(row).map((value) => (value === null ? null : String(value))),
  );

const EVERY_TYPE = `CREATE TABLE every (id BIGINT PRIMARY KEY, price DECIMAL(65,30), f FLOAT, d DOUBLE, note TEXT,
    raw VARBINARY(9), bits BIT(64), day DATE, span TIME(6), at DATETIME(6), stamp TIMESTAMP(3) NULL, doc JSON, place POINT);
  INSERT INTO every VALUES (9007199254740993, -12345678901234567890123456789012345.000000000000000000000000000001, 19.99, 0.1,
    'it''s "é" 🐟\\\\', x'00FF', x'8000000000000001', '0001-01-01', '-838:59:58.000001', '9999-12-31 23:59:59.999999',
    '2038-01-19 03:14:07.125', '{"a": [1, 2.5]}', ST_SRID(POINT(1, 2), 3857));
  INSERT INTO every (id, at) VALUES (9007199254740992, '1969-12-31 23:59:59.000001')`;

describe.each(['MySQL', 'MariaDB', 'PostgreSQL'])('into %s', (name) => {
  const database = (purpose) => `${purpose}_${name.toLowerCase()}`;

  test('every value arrives as it is', async () => {
    const target = targets[name];
    expect(failureOf(await (await copying(target, database('types')))(EVERY_TYPE))).toBeUndefined();
    const shown =
      name === 'PostgreSQL'
        ? `id, price, f, d, note, upper(encode(raw, 'hex')), upper(to_hex(bits::bit(64)::bigint)) b, day, span, at,
           to_char(stamp, 'YYYY-MM-DD HH24:MI:SS.US'), doc, encode(place, 'hex') p`
        : `CONCAT(id), price, CONCAT(f), d, note, HEX(raw), HEX(bits), CONCAT(day), span, CONCAT(at), CONCAT(stamp),
           CAST(doc AS BINARY), CONCAT(ST_SRID(place), ST_AsText(place))`;
    const [sparse, full] = texts(
      await target.sql(`SELECT ${shown} FROM t_${database('types')}_every ORDER BY id`),
    );
    expect(full).toEqual([
      '9007199254740993',
      '-12345678901234567890123456789012345.000000000000000000000000000001',
      '19.99',
      '0.1',
      'it\'s "é" 🐟\\',
      '00FF',
      '8000000000000001',
      '0001-01-01',
      '-838:59:58.000001',
      '9999-12-31 23:59:59.999999',
      '2038-01-19 03:14:07.125000',
      '{"a": [1, 2.5]}',
      name === 'PostgreSQL'
        ? '0101000020110f0000000000000000f03f0000000000000040'
        : '3857POINT(1 2)',
    ]);
    expect(sparse.filter(Boolean)).toEqual(['9007199254740992', '1969-12-31 23:59:59.000001']);
  });

  test('follows updates, deletes, key changes, truncates, new columns and wider numbers', async () => {
    const target = targets[name];
    const sync = await copying(target, database('flow'));
    const copy = async (columns, table) =>
      texts(
        await target.sql(`SELECT ${columns} FROM "t_${database('flow')}_${table}" ORDER BY 1, 2`),
      );
    const odd = '`x"; DROP``x`';
    const first = await sync(`
      CREATE TABLE keyed (code VARCHAR(9) COLLATE utf8mb4_0900_bin, id BIGINT, ${odd} INT, cost DECIMAL(4,1), body TEXT, PRIMARY KEY (code, id));
      INSERT INTO keyed VALUES ('a', 1, 1, 1.5, 'kept'), ('A', 1, 2, 1.5, ''), ('a ', 1, 3, 1.5, ''),
        ('z', 9007199254740992, 4, 0, ''), ('z', 9007199254740993, 5, 0, '');
      CREATE TABLE bag (n INT, f FLOAT, doc JSON); INSERT INTO bag VALUES (1, 0.1, '[1]'), (1, 0.1, '[1]'), (2, NULL, NULL);
      CREATE TABLE scratch (id INT PRIMARY KEY, n INT); INSERT INTO scratch VALUES (1, 1), (2, 2)`);
    expect(failureOf(first)).toBeUndefined();
    const second = await sync(`
      DELETE FROM keyed WHERE id = 9007199254740993; UPDATE keyed SET code = 'b' WHERE code = 'A';
      ALTER TABLE keyed MODIFY ${odd} BIGINT, MODIFY cost DECIMAL(8,4), ADD extra INT;
      SET binlog_row_image = NOBLOB; UPDATE keyed SET ${odd} = 5000000000, cost = 1.2345, extra = 7 WHERE code = 'a';
      SET binlog_row_image = FULL; DELETE FROM bag WHERE n = 1 LIMIT 1; UPDATE bag SET n = 3 WHERE n = 2;
      INSERT INTO scratch VALUES (3, 3); TRUNCATE scratch; INSERT INTO scratch VALUES (1, 9)`);
    expect(failureOf(second)).toBeUndefined();
    const keyed = await copy('code, CONCAT(id), "x""; DROP`x", cost, body, extra', 'keyed');
    expect(keyed.map((row) => row.with(3, Number(row[3])))).toEqual([
      ['a', '1', '5000000000', 1.2345, 'kept', '7'],
      ['a ', '1', '3', 1.5, '', null],
      ['b', '1', '2', 1.5, '', null],
      ['z', '9007199254740992', '4', 0, '', null],
    ]);
    expect((await copy('n, f', 'bag')).map(([n]) => n)).toEqual(['1', '3']);
    expect(await copy('id, n', 'scratch')).toEqual([['1', '9']]);
  });

  test("loses no row to the target's other unique keys", async () => {
    const target = targets[name];
    const table = `t_${database('uniq')}_users`;
    const columns = '(id INT PRIMARY KEY, email VARCHAR(9) UNIQUE, n INT)';
    await target.sql(`CREATE TABLE ${table} ${columns}`);
    const sync = await copying(target, database('uniq'));
    await sync(`CREATE TABLE users ${columns}; INSERT INTO users VALUES (1, 'a', 0)`);
    const handedOver = await sync(`BEGIN; UPDATE users SET email = 'b';
      INSERT INTO users VALUES (2, 'a', 0); UPDATE users SET n = 1 WHERE id = 1; COMMIT`);
    expect(failureOf(handedOver)).toBeUndefined();
    expect(texts(await target.sql(`SELECT * FROM ${table} ORDER BY id`))).toEqual([
      ['1', 'b', '1'],
      ['2', 'a', '0'],
    ]);
  });

  test('follows a date that gains a time, and an integer that becomes text', async () => {
    const target = targets[name];
    const sync = await copying(target, database('retype'));
    await sync(`CREATE TABLE t (id INT PRIMARY KEY, day DATE);
      INSERT INTO t VALUES (7, '2020-01-01')`);
    const altered = await sync(`ALTER TABLE t MODIFY id VARCHAR(9), MODIFY day DATETIME;
      INSERT INTO t VALUES ('007', '2020-01-01 10:30:00')`);
    expect(failureOf(altered)).toBeUndefined();
    const shown = `id, SUBSTRING(CONCAT(day), 12, 5) FROM t_${database('retype')}_t`;
    expect(texts(await target.sql(`SELECT ${shown} ORDER BY id`))).toEqual([
      ['007', '10:30'],
      ['7', '00:00'],
    ]);
  });

  test('a value that does not fit stops capture without being shown, or is set aside', async () => {
    const target = targets[name];
    const table = `t_${database('tight')}_notes`;
    await target.sql(`CREATE TABLE ${table} (id INT PRIMARY KEY, note VARCHAR(5))`);
    const sync = await copying(target, database('tight'));
    const stopped = await sync(`CREATE TABLE notes (id INT PRIMARY KEY, note TEXT);
      INSERT INTO notes VALUES (1, 'one'), (2, 'two'), (3, 'a long secret'), (4, 'four')`);
    expect(stopped.exitCode).toBe(1);
    expect(stopped.stderr).toMatch(/cannot accept .*notes with key \{\\"id\\":3\}/);
    expect(stopped.stderr).not.toContain('long secret');

    const resumed = await sync('', {
      'tailrace.dead.letter.type': 'file',
      'tailrace.dead.letter.file.path': 'letters',
    });
    expect(resumed.exitCode).toBe(0);
    expect(texts(await target.sql(`SELECT id FROM ${table} ORDER BY 1`)).flat()).toEqual([
      '1',
      '2',
      '4',
    ]);
    expect(JSON.parse(fs.readFileSync(path.join(resumed.dir, 'letters'), 'utf8')).key).toBe(
      '{"id":3}',
    );
  });
});

test("keeps the order between tables where the target's foreign keys need it", async () => {
  const { PostgreSQL: target } = targets;
  await target.sql(
    'CREATE TABLE parents (id INT PRIMARY KEY); CREATE TABLE children (id INT PRIMARY KEY, parent INT REFERENCES parents)',
  );
  const sync = await copying(target, 'family', {
    'debezium.sink.jdbc.collection.name.format': '$${source.table}',
  });
  await sync(
    'CREATE TABLE parents (id INT PRIMARY KEY); CREATE TABLE children (id INT PRIMARY KEY, parent INT); INSERT INTO parents VALUES (1)',
  );
  const moved =
    await sync(`BEGIN; INSERT INTO children VALUES (1, 1); INSERT INTO parents VALUES (2);
    UPDATE children SET parent = 2; DELETE FROM parents WHERE id = 1; COMMIT`);
  expect(failureOf(moved)).toBeUndefined();
  expect(texts(await target.sql('SELECT parent, parents.id FROM children, parents'))).toEqual([
    ['2', '2'],
  ]);
});

test('prints the DDL that is needed if evolution is off, and refuses a target with another key', async () => {
  const { PostgreSQL: target } = targets;
  const sync = await copying(target, 'frozen', { 'debezium.sink.jdbc.schema.evolution': 'none' });
  const missing = await sync(
    'CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1)',
  );
  expect(missing.stderr).toContain(
    String.raw`Run: CREATE TABLE \"t_frozen_t\" (\"id\" integer, \"n\" integer, PRIMARY KEY (\"id\"));`,
  );
  await target.sql('CREATE TABLE t_frozen_t (id INT, n INT PRIMARY KEY)');
  expect((await sync('')).stderr).toContain('have the key (id), but its primary key is (n)');
});

test('does not empty a table that shards share when one of them is truncated', async () => {
  const { PostgreSQL: target } = targets;
  const sync = await copying(target, 'shards', {
    'debezium.transforms': 'merge',
    'debezium.transforms.merge.type': 'ByLogicalTableRouter',
    'debezium.transforms.merge.topic.regex': '.*[.]orders_[12]',
    'debezium.transforms.merge.topic.replacement': 'merged',
  });
  await sync(`CREATE TABLE orders_1 (id INT PRIMARY KEY); CREATE TABLE orders_2 LIKE orders_1;
    INSERT INTO orders_2 VALUES (2)`);
  const stopped = await sync('TRUNCATE orders_1');
  expect(texts(await target.sql('SELECT id FROM merged'))).toEqual([['2']]);
  expect(stopped.stderr).toMatch(/truncate of shards\.orders_1 .*would empty merged/);
  expect(
    failureOf(await sync('', { 'debezium.sink.jdbc.truncate.enabled': true })),
  ).toBeUndefined();
  expect(await target.sql('SELECT id FROM merged')).toEqual([]);
});

test('applies an unwrapped delete by its key, and stops at a change that has none', async () => {
  const { PostgreSQL: target } = targets;
  const unwrap = {
    'debezium.transforms': 'unwrap',
    'debezium.transforms.unwrap.type': 'ExtractNewRecordState',
  };
  const keyed = await copying(target, 'flat', {
    ...unwrap,
    'debezium.sink.jdbc.primary.key.mode': 'record_value',
    'debezium.sink.jdbc.primary.key.fields': 'id',
  });
  await keyed('CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)');
  expect(failureOf(await keyed('DELETE FROM t WHERE id = 1'))).toBeUndefined();
  expect.soft(texts(await target.sql('SELECT id FROM t_flat_t'))).toEqual([['2']]);

  const keyless = await copying(target, 'loose', unwrap);
  await keyless('CREATE TABLE t (n INT); INSERT INTO t VALUES (1)');
  const stopped = await keyless('UPDATE t SET n = 2');
  expect(texts(await target.sql('SELECT n FROM t_loose_t'))).toEqual([['1']]);
  expect(stopped.stderr).toMatch(/update of loose\.t .*neither a key nor the old row/);
});

test('keeps what NOBLOB left out, however its placeholder is spelt', async () => {
  const { PostgreSQL: target } = targets;
  const sync = await copying(target, 'spelt', {
    'debezium.source.unavailable.value.placeholder': 'absent',
    'debezium.source.binary.handling.mode': 'hex',
  });
  await sync(`CREATE TABLE t (id INT PRIMARY KEY, n INT, body TEXT, raw BLOB);
    INSERT INTO t VALUES (1, 1, 'kept', x'0102')`);
  await sync('SET binlog_row_image = NOBLOB; UPDATE t SET n = 2; SET binlog_row_image = FULL');
  expect(texts(await target.sql('SELECT n, body, raw FROM t_spelt_t'))).toEqual([
    ['2', 'kept', '0102'],
  ]);
});
