import { beforeAll, expect, test } from 'vitest';
import { MOST_HELD_BYTES } from '../../../../src/source/mysql/binlog/transactions.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';

let mysql;
beforeAll(async () => {
  mysql = await startMysql({ version: 'mariadb-11.8' });
  return mysql.stop;
});

test('later DDL is seen even in a transaction that is too large to hold', async () => {
  await mysql.sql('CREATE DATABASE large; CREATE TABLE large.t (id INT)');
  const capture = await openCapture(mysql, { 'database.include.list': 'large' });
  await capture.read();
  await mysql.sql(
    `SET sql_log_bin = 0; ALTER TABLE t ADD mine LONGBLOB; SET sql_log_bin = 1;
     INSERT INTO t VALUES (1, 'a');
     CREATE OR REPLACE TABLE t (id INT, other LONGBLOB)
       SELECT seq AS id, REPEAT('x', ${MOST_HELD_BYTES / 16}) AS other FROM seq_1_to_17`,
    'large',
  );
  const firstRow = capture.read().then((records) => records.find(({ value }) => value.after).line);
  await expect(firstRow).rejects.toThrow(/rows of large\.t .* DDL changed the table at/);
});

test('a captured table that the account cannot see is named with the remedy, or dropped', async () => {
  await mysql.sql(`CREATE DATABASE seen; CREATE TABLE seen.t (id INT);
    CREATE DATABASE hidden; CREATE TABLE hidden.t (id INT);
    CREATE USER modest IDENTIFIED BY 'modest-secret'; GRANT SELECT ON seen.* TO modest;
    GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO modest`);
  const modest = { 'database.user': 'modest', 'database.password': 'modest-secret' };
  const strict = await openCapture(mysql, modest);
  const lax = await openCapture(mysql, { ...modest, 'inconsistent.schema.handling.mode': 'warn' });
  await strict.read();
  await lax.read();
  await mysql.sql('INSERT INTO hidden.t VALUES (1); INSERT INTO seen.t VALUES (2)');
  await expect(strict.read()).rejects.toThrow(/rows of hidden\.t .*\sGrant it SELECT/s);
  expect((await lax.read()).map(({ value }) => value.after)).toEqual([{ id: 2 }]);
});

test('a table that CREATE OR REPLACE makes temporary is not taken for the real one', async () => {
  await mysql.sql('CREATE DATABASE twin; CREATE TABLE twin.t (id INT)');
  const capture = await openCapture(mysql, { 'database.include.list': 'twin' });
  await capture.read();
  await mysql.sql(
    'SET binlog_format = STATEMENT; CREATE OR REPLACE TEMPORARY TABLE t (x INT); TRUNCATE t',
    'twin',
  );
  await mysql.sql('INSERT INTO twin.t VALUES (1)');
  expect((await capture.read()).map(({ value }) => value.op)).toEqual(['c']);
});
