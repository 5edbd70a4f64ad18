import fs from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { installOnlineSchemaChange } from '../../../../tools/install/percona-toolkit.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { run } from '../../../../tools/support/child.js';
import { changesOf, createReader } from './reader.js';

const TABLE = 'CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)';

let mysql;
beforeAll(async () => (mysql = await startMysql({ version: '8.0' })));
afterAll(() => mysql?.stop());

/** gh-ost's statements, and then those of Aliyun DMS. */
const SWAPS = `
  CREATE TABLE _t_ghc (id INT); INSERT INTO _t_ghc VALUES (0);
  CREATE TABLE _t_gho LIKE t; ALTER TABLE _t_gho ADD b INT DEFAULT 20;
  INSERT INTO _t_gho (id, a) SELECT id, a FROM t;
  RENAME TABLE t TO _t_del, _t_gho TO t; DROP TABLE _t_del, _t_ghc;
  INSERT INTO t (id) VALUES (3);
  CREATE TABLE tp_7_ogt_t LIKE t; ALTER TABLE tp_7_ogt_t DROP a;
  INSERT INTO tp_7_ogt_t SELECT id, b FROM t;
  RENAME TABLE t TO tp_7_del_t, tp_7_ogt_t TO t; DROP TABLE tp_7_del_t;
  INSERT INTO t (id) VALUES (4)`;

test.each([
  ['are captured', {}, ['_t_new', '_t_ghc', '_t_gho', 'tp_7_ogt_t']],
  ['do not match the filter', { 'table.include.list': '.*[.]t' }, []],
  [
    'are skipped',
    {
      'tailrace.online-ddl.skip': true,
      'schema.history.internal.store.only.captured.tables.ddl': true,
    },
    [],
  ],
])('online schema changes work when their shadow tables %s', async (_, properties, shadows) => {
  const reader = await createReader(mysql, TABLE, properties);
  await reader.drain();
  await run([
    ...(await installOnlineSchemaChange()),
    `h=127.0.0.1,P=${mysql.port},u=root,D=${reader.database},t=t`,
    '--alter=ADD a INT DEFAULT 10 FIRST',
    '--execute',
    '--no-version-check',
    '--recursion-method=none',
  ]);
  await reader.sql(`INSERT INTO t (id) VALUES (2); ${SWAPS}`);
  const gateway = await reader.drain();
  const tables = gateway.records().map(({ value }) => value.source.table);
  const own = changesOf(gateway).filter((_change, index) => tables[index] === 't');
  expect(own).toEqual(['c 10,2', 'c 10,3,20', 'c 4,20']);
  expect([...new Set(tables)].filter((table) => table !== 't')).toEqual(shadows);
});

test('with lower_case_table_names=0, names that differ only in letter case are two tables', async () => {
  const reader = await createReader(mysql, 'CREATE TABLE t (a INT); CREATE TABLE T (b CHAR(1))');
  await reader.drain();
  await reader.sql(
    "ALTER TABLE T ADD c INT; INSERT INTO t VALUES (1); INSERT INTO T VALUES ('b', 2); DROP TABLE t, T",
  );
  expect(changesOf(await reader.drain())).toEqual(['c 1', 'c b,2']);
});

test('the saved state grows with the tables, not with the DDL that made them', async () => {
  const forAll = (sql) =>
    Array.from({ length: 60 }, (_, n) => sql.replaceAll('#', `t${n}`)).join(';');
  const reader = await createReader(mysql, forAll('CREATE TABLE # (id INT) ENGINE=MEMORY'));
  const stateSize = () =>
    fs
      .readdirSync(reader.dir)
      .filter((file) => file.includes('.schemas-'))
      .map((file) => fs.statSync(path.join(reader.dir, file)).size);
  await reader.drain();
  const churn = async () => {
    await reader.sql(
      forAll('ALTER TABLE # ADD n INT; INSERT INTO # VALUES (1, 2); ALTER TABLE # DROP n'),
    );
    expect(changesOf(await reader.drain())).toEqual(Array(60).fill('c 1,2'));
    return stateSize();
  };
  expect(await churn()).toEqual(await churn());
});
