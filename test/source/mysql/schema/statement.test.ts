import { expect, test } from 'vitest';
import { classify } from '../../../../src/source/mysql/schema/statement.js';

const traits = {
  flavour: 'mariadb',
  version: 110802,
  lowerCaseTableNames: 0,
  charset: 'latin1',
} as const;
const of = (sql) => classify({ sql, database: 'd', sqlMode: 0n }, traits);
const inD = (...names) => names.map((name) => ({ database: 'd', name }));

test.each([
  ['BEGIN', { kind: 'begin' }],
  ['/* c */ commit', { kind: 'commit' }],
  ['ROLLBACK', { kind: 'rollback' }],
  ['SAVEPOINT `Étape`', { kind: 'savepoint', name: 'etape' }],
  ['ROLLBACK TO `etape`', { kind: 'rollback-to', name: 'etape' }],
  ['rollback work to savepoint A', { kind: 'rollback-to', name: 'a' }],
  ["XA START X'6A',X'',1", { kind: 'xa-start', xid: "X'6a',X'',1" }],
  ["XA END X'6a',X'62',7", { kind: 'xa-end', xid: "X'6a',X'62',7" }],
  ["XA COMMIT 'j' ONE PHASE", { kind: 'xa-commit', xid: "X'6a',X'',1", onePhase: true }],
  ["XA ROLLBACK X'6a',X'',1", { kind: 'xa-rollback', xid: "X'6a',X'',1" }],
  ['DELETE FROM `x`.`memory`', { kind: 'truncate', table: { database: 'x', name: 'memory' } }],
  ['CALL dbms_ccl.flush_ccl_rule()', { kind: 'other' }],
  ['truncate x.`a``b`', { kind: 'truncate', table: { database: 'x', name: 'a`b' } }],
])('reads %s', (sql, expected) => expect(of(sql)).toEqual(expected));

test.each([
  ['INSERT LOW_PRIORITY IGNORE t SELECT * FROM u', inD('t')],
  ['SET STATEMENT a=1, b=(2) FOR REPLACE INTO t VALUES (1)', inD('t')],
  [
    'UPDATE t a USE INDEX FOR JOIN (i), u JOIN v USING (x) JOIN w SET a.x=1, b=2',
    inD('t', 'u', 'v', 'w'),
  ],
  ['DELETE a FROM t AS a JOIN u ON f(a, b) WHERE 1', inD('t', 'u')],
  ['DELETE FROM a USING t a, u', inD('t', 'u')],
  ['DELETE FROM history', inD('history')],
  ['UPDATE history SET a=1', inD('history')],
  ["LOAD DATA INFILE 'into table x' REPLACE INTO TABLE t", inD('t')],
  ['CREATE TABLE t (a INT) AS (SELECT 1)', inD('t')],
  ['UPDATE (t JOIN u) SET a=1', undefined],
  ['SELECT `d`.`f`(1)', undefined],
  ['WITH c AS (SELECT 1) DELETE FROM t', undefined],
])('finds the targets of %s', (sql, tables) => expect(of(sql)).toEqual({ kind: 'write', tables }));

test.each([
  'CREATE TABLE t (a INT) PARTITION BY LIST (a) (PARTITION p VALUES IN (1))',
  "CREATE TABLE t (a INT COMMENT 'select') START TRANSACTION",
  '/*!40000 ALTER TABLE t DISABLE KEYS */',
  'CREATE OR REPLACE UNIQUE INDEX i ON t (a)',
  'DROP SCHEMA d',
])('%s is DDL', (sql) => expect(of(sql).kind).toBe('ddl'));

test.each([
  "CREATE USER u IDENTIFIED BY 'never closed",
  'RENAME USER a TO b',
  'GRANT CREATE ON *.* TO u',
  'CREATE DEFINER=`a`@`b` PROCEDURE p() BEGIN DROP TABLE t; END',
  'CREATE OR REPLACE VIEW v AS SELECT 1',
  'DROP /*!40005 TEMPORARY */ TABLE IF EXISTS t',
  'CREATE TEMPORARY TABLE t (a INT)',
  'CREATE TABLESPACE s',
  'ANALYZE TABLE t',
  '# Dummy event',
  '',
])('"%s" shapes nothing', (sql) => expect(of(sql).kind).toBe('other'));
