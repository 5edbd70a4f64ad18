import { createHash } from 'node:crypto';
import { beforeAll, expect, test } from 'vitest';
import { hasher } from '../../../../src/source/mysql/records/hashes.js';
import { captureProperties, startGateway } from '../../../../tools/gateway.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';

const HASH = 'column.mask.hash.v2.SHA-256.with.salt.Pepper';
const MASK = 'column.mask.with.4.chars';
const CUT = 'column.truncate.to.2.chars';
const sha = (text) => createHash('sha256').update(`Pepper${text}`).digest('hex');
const rows = (records, image = 'after') => records.flatMap(({ value }) => value?.[image] ?? []);

let server;
let databases = 0;

beforeAll(async () => {
  server = await startMysql();
  return server.stop;
});

/** A database of its own with these tables. `run` gives the records of some statements. */
async function given(tables, properties) {
  const database = `d${++databases}`;
  await server.sql(`CREATE DATABASE ${database}; USE ${database}; ${tables}`);
  const capture = await openCapture(server, { 'database.include.list': database, ...properties });
  const run = async (sql) => {
    await server.sql(sql, database);
    return capture.read();
  };
  const findings = async (level) =>
    (await capture.check()).findings
      .filter((each) => each.level === level)
      .map(({ problem }) => problem);
  return { ...capture, database, run, findings };
}

test('a hashed key is whole, and its value is in no key, header, row or id', async () => {
  const { read, run } = await given(
    "CREATE TABLE t (email VARCHAR(12) PRIMARY KEY, note TEXT); INSERT INTO t VALUES ('secret-1', 'secret-2')",
    { [HASH]: '.*\\.email', [MASK]: '.*\\.note' },
  );
  const records = [
    ...(await read()),
    ...(await run("UPDATE t SET email = 'secret-3', note = NULL")),
  ];
  const [old, changed] = ['secret-1', 'secret-3'].map((text) => ({ email: sha(text) }));
  expect(records.map(({ key, headers }) => [key, headers])).toEqual([
    [old, {}],
    [old, { '__debezium.newkey': changed }],
    [old, { '__debezium.newkey': changed }],
    [changed, { '__debezium.oldkey': old }],
  ]);
  expect(rows(records)).toEqual(
    [old, changed].map(({ email }) => ({ email: email.slice(0, 12), note: '****' })),
  );
  expect(records.map(({ line, id }) => line + id).join()).not.toContain('secret');
  expect(records.map(({ origin }) => origin.hasSecretKey)).toEqual([true, true, true, true]);
});

test.each([
  [MASK, { id: 1, s: '****' }],
  [CUT, { id: 1, s: 'se' }],
  ['column.exclude.list', { id: 1 }],
])('%s tells apart tables that have the same columns', async (rule, hidden) => {
  const each = (sql) => ['a', 'b', 'c'].map((name) => sql.replace('#', name)).join(';');
  const fill = each("INSERT INTO # VALUES (1, 'secret')");
  const { read, run } = await given(
    `${each('CREATE TABLE # (id INT PRIMARY KEY, s TEXT)')}; ${fill}`,
    {
      [rule]: '.*\\.b\\.s',
    },
  );
  const shown = { id: 1, s: 'secret' };
  expect(rows(await read())).toEqual([shown, hidden, shown]);
  const streamed = await run(`${each('DELETE FROM #')}; ${fill}`);
  expect(rows(streamed)).toEqual([shown, hidden, shown]);
  expect(rows(streamed, 'before')).toEqual([shown, hidden, shown]);
});

test('tables with the same columns keep their own keys and sources', async () => {
  const { read, run } = await given(
    'CREATE TABLE a (x INT NOT NULL, y INT NOT NULL, PRIMARY KEY (x)); ' +
      'CREATE TABLE b (x INT NOT NULL, y INT NOT NULL, PRIMARY KEY (y))',
  );
  await read();
  const records = await run('INSERT INTO a VALUES (1, 2); INSERT INTO b VALUES (1, 2)');
  expect(records.map(({ key, value }) => [key, value.source.table])).toEqual([
    [{ x: 1 }, 'a'],
    [{ y: 2 }, 'b'],
  ]);
});

test('the id of a keyless row does not depend on its masked value', async () => {
  const ids = [];
  for (const secret of ['one', 'two']) {
    const { read } = await given(`CREATE TABLE t (s TEXT); INSERT INTO t VALUES ('${secret}')`, {
      [MASK]: '.*',
    });
    ids.push((await read())[0].id.split('/snapshot/')[1]);
  }
  expect(ids[0]).toMatch(/^[\w-]{22}\/1$/);
  expect(ids[1]).toBe(ids[0]);
});

test('no rule weakens another', async () => {
  const { read } = await given(
    "CREATE TABLE t (a TEXT, b TEXT, c TEXT, d TEXT); INSERT INTO t VALUES ('secret', 'secret', 'secret', 'secret')",
    {
      'column.propagate.source.type': '.*',
      'column.truncate.to.5.chars': '.*\\.(a|b|d)',
      [CUT]: '.*\\.d',
      [HASH]: '.*\\.(a|b|c)',
      [MASK]: '.*\\.a',
    },
  );
  expect(rows(await read())).toEqual([
    { a: '****', b: sha('secret').slice(0, 5), c: sha('secret'), d: 'se' },
  ]);
});

test('truncation leaves no half of a character, and NULL stays NULL', async () => {
  const { read } = await given(
    "CREATE TABLE t (a TEXT, b TEXT, c BLOB, d TEXT, e TEXT); INSERT INTO t VALUES ('a😀', '😀b', 'abc', NULL, NULL)",
    { [CUT]: '.*\\.[a-d]', [HASH]: '.*\\.e' },
  );
  expect(rows(await read())).toEqual([{ a: 'a', b: '😀', c: 'YWI=', d: null, e: null }]);
});

test('in a NOBLOB image a masked column is its mask, and any other the whole placeholder', async () => {
  const { read, run } = await given(
    "CREATE TABLE t (id INT PRIMARY KEY, n INT, a TEXT, b TEXT, c TEXT); INSERT INTO t VALUES (1, 1, 'x', 'y', 'z')",
    { [MASK]: '.*\\.a', [HASH]: '.*\\.b', [CUT]: '.*\\.c' },
  );
  await read();
  const unavailable = '__debezium_unavailable_value';
  expect(rows(await run('SET binlog_row_image = NOBLOB; UPDATE t SET n = 2'))).toEqual([
    { id: 1, n: 2, a: '****', b: unavailable, c: unavailable },
  ]);
});

test('an update that only changes what is hidden counts as no change', async () => {
  const { read, run } = await given(
    "CREATE TABLE t (id INT PRIMARY KEY, a TEXT, b TEXT); INSERT INTO t VALUES (1, 'x', 'abc')",
    { [MASK]: '.*\\.a', [CUT]: '.*\\.b', 'skip.messages.without.change': true },
  );
  await read();
  const records = await run(
    "UPDATE t SET a = NULL; UPDATE t SET b = 'abd'; UPDATE t SET b = 'xyz'",
  );
  expect(rows(records)).toEqual([{ id: 1, a: '****', b: 'xy' }]);
});

test('the shadow tables of an online schema change hide what their original hides', async () => {
  const { read, run } = await given('CREATE TABLE _t (id INT PRIMARY KEY, a TEXT, b TEXT)', {
    [MASK]: '.*\\._t\\.a',
    'column.exclude.list': '.*\\._t\\.b',
  });
  await read();
  const shadows = ['__t_gho', '__t_new', '___t_new', '__t_20240101120000_del', 'tp_42_ogt__t'];
  const copy = (name) =>
    `CREATE TABLE ${name} LIKE _t; INSERT INTO ${name} VALUES (1, 'secret', 'secret');`;
  expect(rows(await run(shadows.map(copy).join('')))).toEqual(
    shadows.map(() => ({ id: 1, a: '****' })),
  );
});

const JDBC_SINK = {
  converters: 'j',
  'j.type': 'io.debezium.connector.binlog.converters.JdbcSinkDataTypesConverter',
};

test.each([
  ['k VARCHAR(9) PRIMARY KEY', { [MASK]: '.*\\.k' }, /t\.k is part of the key, so masking/],
  ['k VARCHAR(9) PRIMARY KEY', { [CUT]: '.*\\.k' }, /t\.k is part of the key, so truncating/],
  ['k VARCHAR(9) PRIMARY KEY', { [HASH]: '.*\\.k', [CUT]: '.*\\.k' }, /truncating it would merge/],
  ['k CHAR(9) PRIMARY KEY', { [MASK]: '.*\\.k', 'column.exclude.list': '.*\\.k' }, /masking it/],
  ['k CHAR(9)', { [MASK]: '.*\\.k', 'message.key.columns': '.*:k' }, /masking it/],
  ['k INT PRIMARY KEY', { [HASH]: '.*\\.k' }, /t\.k is INT, which cannot be masked or hashed/],
  ['k BLOB', { [MASK]: '.*\\.k' }, /t\.k is BLOB, which cannot be masked/],
  ['k DATE', { [CUT]: '.*\\.k' }, /t\.k is DATE, which cannot be truncated/],
  ['k INT', { ...JDBC_SINK, 'j.selector.string': '.*\\.k' }, /t\.k is INT.*selector\.string/],
  [
    'k INT, `a b` INT, a_b INT',
    { 'field.name.adjustment.mode': 'avro' },
    /a b and a_b .* field a_b/,
  ],
])(
  '(%s) under %j is refused by the check, or else at its first row',
  async (columns, rules, problem) => {
    const { read, run, findings } = await given('DO 0', rules);
    await read();
    await run(`CREATE TABLE t (${columns})`);
    expect(await findings('error')).toEqual([expect.stringMatching(problem)]);
    await expect(run("INSERT INTO t (k) VALUES ('20200102')")).rejects.toThrow(problem);
  },
);

test('rules that do no harm are accepted, and one that matches nothing is a warning', async () => {
  const { read, findings } = await given(
    "CREATE TABLE t (k CHAR(2) PRIMARY KEY, gone INT); INSERT INTO t VALUES ('ab', 1)",
    { [CUT]: '.*\\.k', [MASK]: '.*\\.gone,shop.emial', 'column.exclude.list': '.*\\.gone' },
  );
  expect(await findings('error')).toEqual([]);
  expect(await findings('warning')).toEqual([
    'No column is masked, hashed or truncated by shop.emial.',
  ]);
  expect((await read()).map(({ key, value }) => [key, value.after])).toEqual([
    [{ k: 'ab' }, { k: 'ab' }],
  ]);
});

test.each([
  [MASK, 't.secret'],
  ['column.exclude.list', 't.secret'],
  ['column.exclude.list', 'secret'],
])('%s=%s lacks the start of a name, and is refused', async (key, pattern) => {
  const { findings } = await given('CREATE TABLE t (k INT PRIMARY KEY, secret TEXT)', {
    [key]: pattern,
  });
  expect(await findings('error')).toEqual([expect.stringContaining(` by ${pattern}.`)]);
});

test('a mask for a table that is not captured is a warning', async () => {
  const { findings } = await given(
    'CREATE TABLE t (k INT PRIMARY KEY); CREATE TABLE other (k INT PRIMARY KEY, secret TEXT)',
    { [MASK]: '.*\\.other\\.secret', 'table.exclude.list': '.*\\.other' },
  );
  expect(await findings('warning')).toEqual([expect.stringContaining('No column is masked')]);
});

test('the command names a masked key before it sends anything, and never logs a hashed one', async () => {
  const { database } = await given(
    "CREATE TABLE t (k VARCHAR(9) PRIMARY KEY, late TIME); INSERT INTO t VALUES ('secret', '25:00')",
  );
  const outputOf = async (command, rule) => {
    const gateway = startGateway({
      args: [command],
      properties: {
        ...captureProperties(server),
        'debezium.source.database.include.list': database,
        'debezium.source.time.precision.mode': 'connect',
        [`debezium.source.${rule}`]: '.*\\.k',
      },
    });
    expect(await gateway.exited).toBe(1);
    return gateway.lines.join() + gateway.stderr;
  };
  expect(await outputOf('check', MASK)).toContain('t.k is part of the key');
  expect(await outputOf('run', MASK)).toContain('t.k is part of the key');
  const failure = await outputOf('run', HASH);
  expect(failure).toContain('with key (withheld)');
  expect(failure).not.toMatch(/secret|Pepper/);
});

test('the first version of the hash follows Java through NUL, emoji and long text', () => {
  const md5 = (...parts) =>
    createHash('md5')
      .update(Buffer.from(`73aced0005${parts.join('')}`, 'hex'))
      .digest('hex');
  const hash = hasher(1, 'md5', 's');
  expect(hash('\0é😀')).toBe(md5('74000a', 'c080', 'c3a9', 'eda0bdedb880'));
  expect(hash('a'.repeat(65_536))).toBe(md5('7c0000000000010000', '61'.repeat(65_536)));
});

test('the statement is withheld for a table that has an excluded column', async () => {
  const { read, run } = await given('CREATE TABLE t (id INT, pin INT); CREATE TABLE u (id INT)', {
    'include.query': true,
    'column.exclude.list': '.*\\.pin',
  });
  await read();
  const records = await run(
    'SET binlog_rows_query_log_events = ON; INSERT INTO t VALUES (1, 4711); INSERT INTO u VALUES (2)',
  );
  expect(records.map(({ value }) => value.source.query)).toEqual([
    null,
    'INSERT INTO u VALUES (2)',
  ]);
});

test("a DDL record does not hold a remote table's password", async () => {
  const { read, run } = await given('CREATE TABLE t (id INT)', { 'include.schema.changes': true });
  await read();
  const records = await run(
    "ALTER TABLE t CONNECTION = 'mysql://reader:p@ss-secret@db.example/shop/t'",
  );
  expect(records.map(({ value }) => value.ddl)).toEqual([
    "ALTER TABLE t CONNECTION = 'mysql://reader:***@db.example/shop/t'",
  ]);
});

test.each([
  ['DECIMAL(20)', '10000000000000000001', '10000000000000000002'],
  ['DATETIME(6)', '2020-01-01 00:00:00.000001', '2020-01-01 00:00:00.000002'],
  ['DATE', '0000-00-00', '2020-00-00'],
])('snapshot rows whose %s keys are sent alike have different ids', async (type, one, other) => {
  const { read } = await given(
    `SET sql_mode = ''; CREATE TABLE t (k ${type} PRIMARY KEY); INSERT INTO t VALUES ('${one}'), ('${other}')`,
    { 'decimal.handling.mode': 'double', 'time.precision.mode': 'connect' },
  );
  const [first, second] = await read();
  expect(first.key).toEqual(second.key);
  expect(first.id).not.toBe(second.id);
});
