import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'lossless-json';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startMysql } from '../../tools/servers/mysql.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { captureOf, createDatabase, F, TYPES_TABLE, typesRows } from './capture.js';

let mysql;
beforeAll(async () => void (mysql = await startMysql({ args: ['--sql-mode='] })));
afterAll(() => mysql?.stop());

const S = 'debezium.source.';
const WKT = 'GEOMETRYCOLLECTION (POLYGON ((0 0, 4 0, 4 4, 0 0)), MULTIPOINT ((1 2), (3 4)))';
const ITEMS =
  "CREATE TABLE items (id INT PRIMARY KEY, name TEXT, n INT); INSERT INTO items VALUES (1, 'a', 1), (2, 'b', NULL)";

/** The snapshot's records and then the stream's. Numbers that JS would change are `{ exactly }`. */
async function messagesOf(database, before, during, properties) {
  await createDatabase(mysql, database, before);
  const capture = captureOf(mysql, database, properties);
  const { lines } = await capture.read();
  await mysql.sql(during, database);
  const number = (text) => (String(Number(text)) === text ? Number(text) : { exactly: text });
  return [...lines, ...(await capture.read()).lines].map((line) => parse(line, null, number));
}

/** The rows of the types table, which must be the same from snapshot and stream. */
async function typesIn(format, rowsOf) {
  const messages = await messagesOf(`${format}_types`, TYPES_TABLE + typesRows(0), typesRows(10), {
    [`${F}value`]: format,
  });
  const rows = messages.flatMap(({ value }) => rowsOf(value)).map(({ id: _id, ...row }) => row);
  expect(rows.slice(3)).toEqual(rows.slice(0, 3));
  expect(new Set(Object.values(rows[2]))).toEqual(new Set([null]));
  return { extremes: rows[0], zeros: rows[1], last: messages.at(-1).value };
}

const SAME_IN_BOTH = {
  c: 'é"',
  v: '😀\n'.repeat(100),
  t: 'x'.repeat(20_000),
  l: 'café',
  da: '1000-01-01',
  tm: '23:59:59.999',
  dt: '1969-12-31 23:59:59',
  dt6: '9999-12-31 23:59:59.999999',
  ts: '2038-01-19 03:14:07.25',
  '1st-name': 'Ada',
};

describe('maxwell', () => {
  const maxwell = { [`${F}key`]: 'maxwell', [`${F}value`]: 'maxwell' };

  test('spells every type', async () => {
    const { extremes, zeros } = await typesIn('maxwell', ({ type, data }) =>
      type.endsWith('insert') ? data : [],
    );
    expect(extremes).toEqual({
      ...SAME_IN_BOTH,
      flag: 1,
      ti: -128,
      tu: 255,
      si: -32768,
      mi: -8388608,
      i: -2147483648,
      iu: 4294967295,
      bi: { exactly: '-9223372036854775808' },
      bu: { exactly: '9223372036854775807' },
      de: { exactly: '-123456789012345678901234.000001' },
      f: -1.5,
      d: { exactly: '1.0E10' },
      b1: 1,
      b64: { exactly: '18374686479671623681' },
      bin: 'AP8A',
      vb: 'gA==',
      bl: 'IgAK',
      e: 'b,c',
      s: ['x', 'z'],
      j: { a: [1, 2.5, null] },
      y: 2155,
      p: 'POINT (1 -2.5)',
      g: WKT,
    });
    expect(zeros).toMatchObject({ s: [], y: 0, de: { exactly: '0.000000' } });
  });

  test('sends bootstraps, transactions and old values, and no other record', async () => {
    const messages = await messagesOf(
      'flow',
      ITEMS,
      `BEGIN; UPDATE items SET n = 5; UPDATE items SET id = 3 WHERE id = 1; COMMIT;
       ALTER TABLE items ADD z INT; DELETE FROM items WHERE id = 2; TRUNCATE items`,
      {
        ...maxwell,
        [`${S}include.schema.changes`]: true,
        [`${S}provide.transaction.metadata`]: true,
      },
    );
    const values = messages.map(({ value }) => value);
    expect(values.map(({ type, commit, data, old }) => [type, commit, data, old])).toEqual(
      [
        ['bootstrap-start', undefined, {}],
        ['bootstrap-insert', undefined, { id: 1, name: 'a', n: 1 }],
        ['bootstrap-insert', undefined, { id: 2, name: 'b', n: null }],
        ['bootstrap-complete', undefined, {}],
        ['update', undefined, { id: 1, name: 'a', n: 5 }, { n: 1 }],
        ['update', undefined, { id: 2, name: 'b', n: 5 }, { n: null }],
        ['delete', undefined, { id: 1, name: 'a', n: 5 }],
        ['insert', true, { id: 3, name: 'a', n: 5 }],
        ['delete', true, { id: 2, name: 'b', n: 5, z: null }],
        ['truncate', undefined, {}],
      ].map(([type, commit, data, old]) => [type, commit, data, old]),
    );
    expect(Object.keys(values[4])).toEqual([
      'database',
      'table',
      'type',
      'ts',
      'xid',
      'data',
      'old',
    ]);
    const events = await mysql.sql('SHOW BINLOG EVENTS');
    const xids = [...JSON.stringify(events).matchAll(/xid=(\d+) \*\//g)].map(([, xid]) =>
      Number(xid),
    );
    const [first, second] = xids.filter((xid) => values.some((value) => value.xid === xid));
    expect(values.slice(3, 9).map(({ xid }) => xid)).toEqual([
      undefined,
      first,
      first,
      first,
      first,
      second,
    ]);
    expect(messages[1].key).toEqual({ database: 'flow', table: 'items', 'pk.id': 1 });
  });

  test('marks only the last row of a transaction that spans batches', async () => {
    const ids = Array.from({ length: 3000 }, (_, id) => `(${id})`);
    const messages = await messagesOf(
      'big',
      'CREATE TABLE t (id INT)',
      `INSERT INTO t VALUES ${ids.join()}`,
      maxwell,
    );
    expect(messages.flatMap(({ value }) => (value.commit ? value.data.id : []))).toEqual([2999]);
  });

  test("takes Maxwell's options, and keeps to masks", async () => {
    const on =
      'null_zerodates binlog_position gtid_position server_id thread_id primary_keys primary_key_columns ddl push_timestamp';
    const [create, insert, update] = await messagesOf(
      'more',
      'DO 0',
      `CREATE TABLE t (a INT UNSIGNED, B CHAR(1), d DATETIME(3), e ENUM('x'), pin TEXT, n INT, PRIMARY KEY (a, B));
       INSERT INTO t VALUES (1, 'b', 0, 'other', '1234', 7); UPDATE t SET n = NULL, pin = '9'`,
      {
        ...maxwell,
        ...Object.fromEntries(on.split(' ').map((name) => [`${F}output_${name}`, true])),
        [`${F}output_nulls`]: false,
        [`${F}kafka_key_format`]: 'array',
        [`${S}include.schema.changes`]: true,
        [`${S}column.mask.with.2.chars`]: 'more.t.pin',
      },
    );
    expect(create.value).toMatchObject({
      type: 'table-create',
      database: 'more',
      table: 't',
      def: { 'primary-key': ['a', 'B'] },
    });
    expect(create.value.def.columns.slice(0, 4)).toEqual([
      { type: 'int', name: 'a', signed: false },
      { type: 'char', name: 'B', charset: 'utf8mb4' },
      { type: 'datetime', name: 'd', 'column-length': 3 },
      { type: 'enum', name: 'e', 'enum-values': ['x'] },
    ]);
    expect(insert.key).toEqual(['more', 't', [{ a: 1 }, { b: 'b' }]]);
    expect(Object.keys(insert.value).join(' ')).toBe(
      'database table type ts xid commit position gtid server_id thread_id push_ts primary_key primary_key_columns data',
    );
    expect(insert.value).toMatchObject({ primary_key: [1, 'b'], primary_key_columns: ['a', 'B'] });
    expect([update.value.data, update.value.old]).toEqual([{ a: 1, B: 'b', pin: '**' }, { n: 7 }]);
  });
});

test('maxwell stays JSON when a transform rewrites a number or a document', async () => {
  const table = `CREATE TABLE t (d DECIMAL(3,1), j JSON); INSERT INTO t VALUES (1.5, '[1]')`;
  const file = path.join(tempDir('transform'), 'hide.mjs');
  fs.writeFileSync(
    file,
    `export default (_, { plainValue, withValue }) => ({ apply(record) {
      const value = plainValue(record);
      return withValue(record, { ...value, after: { ...value.after, j: 'hidden' } });
    } })`,
  );
  await createDatabase(mysql, 'rewritten', table);
  const properties = { 'debezium.transforms': 'hide', 'debezium.transforms.hide.type': file };
  const gateway = await captureOf(mysql, 'rewritten', {
    [`${F}value`]: 'maxwell',
    ...properties,
  }).read();
  expect(gateway.records()[1].value.data).toEqual({ d: 1.5, j: 'hidden' });
});

describe('canal', () => {
  test('spells every type', async () => {
    const { extremes, zeros, last } = await typesIn('canal', ({ data }) => data);
    expect(extremes).toEqual({
      ...SAME_IN_BOTH,
      flag: '1',
      ti: '-128',
      tu: '255',
      si: '-32768',
      mi: '-8388608',
      i: '-2147483648',
      iu: '4294967295',
      bi: '-9223372036854775808',
      bu: '9223372036854775807',
      de: '-123456789012345678901234.000001',
      f: '-1.5',
      d: '1.0E10',
      b1: '1',
      b64: '18374686479671623681',
      bin: '\0ÿ\0',
      vb: '\x80',
      bl: '"\0\n',
      e: '2',
      s: '5',
      j: '{"a": [1, 2.5, null]}',
      y: '2155',
      p: Buffer.from('000000000101000000000000000000f03f00000000000004c0', 'hex').toString(
        'latin1',
      ),
      g: expect.stringMatching(/^\W{5}.\W/s),
    });
    expect(zeros).toMatchObject({ s: '0', y: '0000', e: '1' });
    expect(last.mysqlType).toMatchObject({
      tu: 'tinyint unsigned',
      de: 'decimal(30,6)',
      e: "enum('a','b,c')",
      tm: 'time(3)',
    });
    expect(Object.values(last.sqlType).join(' ')).toBe(
      '4 -6 -6 5 5 4 4 -5 -5 3 3 7 8 -7 -7 1 12 2005 12 2004 2004 2004 4 -7 12 12 91 92 93 93 93 2004 2004 12',
    );
  });

  test("gathers an event's rows up to the limit, under the table's key", async () => {
    const messages = await messagesOf(
      'rows1',
      ITEMS,
      `INSERT INTO items (id) VALUES (3), (4), (5); INSERT INTO items (id) VALUES (6);
       UPDATE items SET n = 1, name = 'b' WHERE id < 3; DELETE FROM items WHERE id IN (3, 4);
       /* why */ CREATE INDEX i ON items (n); TRUNCATE items; DROP TABLE items`,
      { [`${F}value`]: 'canal', [`${F}value.max.rows`]: 2, [`${S}include.schema.changes`]: true },
    );
    const values = messages.map(({ value }) => value);
    expect(
      values.map(({ type, data }) => `${type} ${data?.map(({ id }) => id).join() ?? ''}`.trim()),
    ).toEqual([
      'INSERT 1',
      'INSERT 2',
      'INSERT 3,4',
      'INSERT 5',
      'INSERT 6',
      'UPDATE 1,2',
      'DELETE 3,4',
      'CINDEX',
      'TRUNCATE',
      'ERASE',
    ]);
    expect(values[5]).toMatchObject({
      isDdl: false,
      pkNames: ['id'],
      sql: '',
      database: 'rows1',
      table: 'items',
    });
    expect(values[5].old).toEqual([{ name: 'a' }, { n: null }]);
    expect(values[8]).toMatchObject({
      isDdl: true,
      sql: 'TRUNCATE TABLE `rows1`.`items`',
      pkNames: null,
    });
    const members =
      'data database es gtid id isDdl mysqlType old pkNames sql sqlType table ts type';
    expect(new Set(values.map((value) => Object.keys(value).join(' ')))).toEqual(
      new Set([members]),
    );
    expect(messages.map(({ key }) => key)).toEqual(
      messages.map(() => ({ database: 'rows1', table: 'items' })),
    );
  });

  test("keeps a row's own key when messages have one row", async () => {
    const properties = { [`${F}value`]: 'canal', [`${F}value.max.rows`]: 1 };
    const messages = await messagesOf('single', ITEMS, 'DELETE FROM items', properties);
    expect(messages.map(({ key }) => key.id)).toEqual([1, 2, 1, 2]);
  });
});
