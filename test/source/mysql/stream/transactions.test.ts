import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { MOST_HELD_BYTES } from '../../../../src/source/mysql/binlog/transactions.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import {
  changesOf,
  createReader,
  envelopesOf,
  FLAVOURS,
  peakMegabytes,
  purgeBinlog,
  untilChange,
} from './reader.js';

const TABLE = 'CREATE TABLE t (id INT PRIMARY KEY, pad LONGBLOB);';
const WITHOUT_PAD = { 'column.exclude.list': '.*pad' };
/** Two of them are more than is held in memory. */
const HALF = `REPEAT('x', ${MOST_HELD_BYTES / 2 + 1})`;

const insert = (id, pad = 'NULL') => `INSERT INTO t VALUES (${id}, ${pad});`;
const prepare = (xid, work) => `XA START '${xid}'; ${work} XA END '${xid}'; XA PREPARE '${xid}';`;

describe.each(FLAVOURS)('on %s', (version) => {
  const isMariaDb = version.startsWith('mariadb');
  let mysql;
  beforeAll(
    async () => (mysql = await startMysql({ version, args: ['--max-allowed-packet=64M'] })),
  );
  afterAll(() => mysql?.stop());

  const compressed = (sql) =>
    isMariaDb
      ? `SET GLOBAL log_bin_compress = ON; ${sql}; SET GLOBAL log_bin_compress = OFF`
      : `SET binlog_transaction_compression = ON; ${sql}`;

  /** MariaDB lets another session decide only once the first has quite gone. */
  const decide = (verb, xid) =>
    expect.poll(() => mysql.sql(`XA ${verb} '${xid}'`), { timeout: 60_000 }).toBeTruthy();

  test('XA rows wait for their commit, across restarts, and even if prepared before our start', async () => {
    const reader = await createReader(mysql, TABLE);
    await reader.sql(prepare('earlier file', insert(1)));
    await reader.sql('FLUSH BINARY LOGS');
    await reader.sql(prepare('same file', insert(2)));
    const live = await reader.follow();
    for (const [index, xid] of ['live', 'undone', 'late', 'late undone'].entries()) {
      await reader.sql(prepare(xid, insert(10 + index)));
    }
    await reader.sql(insert(20));
    await decide('ROLLBACK', 'undone');
    for (const xid of ['same file', 'live', 'earlier file']) await decide('COMMIT', xid);
    await reader.sql(prepare('live', insert(21)));
    await decide('COMMIT', 'live');
    await untilChange(live, 'c 21,');
    expect(await live.kill()).toBe(0);
    expect(changesOf(live)).toEqual(['c 20,', 'c 2,', 'c 10,', 'c 1,', 'c 21,']);

    await decide('ROLLBACK', 'late undone');
    await decide('COMMIT', 'late');
    expect(changesOf(await reader.drain())).toEqual(['c 12,']);
  });

  test('an XA commit whose rows have been purged stops capture', async () => {
    const seen = await createReader(mysql, TABLE);
    await seen.drain();
    await seen.sql(prepare('purged', insert(1)));
    await seen.drain();
    await purgeBinlog(mysql);
    const unseen = await createReader(mysql, TABLE);
    await unseen.drain();
    await decide('COMMIT', 'purged');
    for (const reader of [seen, unseen]) {
      expect((await reader.fail()).stderr).toMatch(
        /XA transaction X'707572676564'.* has been purged/,
      );
    }
  });

  test('transactions too large to hold arrive whole, once, and without what they undid', async () => {
    const reader = await createReader(mysql, TABLE, WITHOUT_PAD);
    await reader.drain();
    const large = (id) => insert(id, HALF) + insert(id + 1, HALF) + insert(id + 2);
    const undone = 'CREATE TEMPORARY TABLE x (n INT); DROP TEMPORARY TABLE x; ROLLBACK TO s;';
    await reader.sql(`BEGIN; ${large(1)} SAVEPOINT s; ${insert(4)} ${undone} ${insert(5)} COMMIT`);
    await reader.sql(prepare('large', large(10)));
    await reader.sql(insert(20, `REPEAT('y', ${2 ** 24 + 1000})`));
    await decide('COMMIT', 'large');
    await reader.sql(compressed(`BEGIN; ${large(30)} COMMIT`));
    const ids = envelopesOf(await reader.drain()).map(({ after }) => after.id);
    expect(ids).toEqual([1, 2, 3, 5, 20, 10, 11, 12, 30, 31, 32]);
    await purgeBinlog(mysql);
  });

  test('memory does not grow with a transaction of large rows', async () => {
    // A virtual column is logged and never stored, which spares the server 300 MB of writes.
    const table = "CREATE TABLE t (id INT PRIMARY KEY, pad LONGBLOB AS (REPEAT('x', 1000000)))";
    const reader = await createReader(mysql, table, WITHOUT_PAD);
    await reader.drain();
    const rows = Array.from({ length: 300 }, (_, id) => `(${id})`).join();
    await reader.sql(compressed(`INSERT INTO t (id) VALUES ${rows}`));
    const gateway = await reader.drain();
    expect(gateway.lines).toHaveLength(300);
    expect(peakMegabytes(gateway)).toBeLessThan(300);
  });

  test('a column that NOBLOB leaves out is marked, never null; MINIMAL stops with the remedy', async () => {
    const reader = await createReader(
      mysql,
      "CREATE TABLE t (id INT PRIMARY KEY, n INT, body TEXT, doc JSON, spot POINT); INSERT INTO t VALUES (1, 0, 'old', '1', NULL)",
    );
    await reader.drain();
    await reader.sql(
      "SET binlog_row_image = NOBLOB; UPDATE t SET n = 1; UPDATE t SET body = 'new'",
    );
    await reader.sql('SET binlog_row_image = MINIMAL; DELETE FROM t');
    const gateway = await reader.fail();
    expect(envelopesOf(gateway).map(({ before, after }) => [before.body, after.body])).toEqual([
      ['__debezium_unavailable_value', '__debezium_unavailable_value'],
      ['__debezium_unavailable_value', 'new'],
    ]);
    expect(gateway.stderr).toMatch(/lack the column n: .*MINIMAL\. Set it to FULL/);
  });

  test('statement-format writes stop capture only if their table is captured', async () => {
    const reader = await createReader(
      mysql,
      `${TABLE} CREATE TABLE sums (n INT); CREATE TABLE mysql.rds_heartbeat2 (n INT)`,
      { 'table.ignore.builtin': false, 'snapshot.mode': 'no_data' },
    );
    const lists = {
      'database.include.list': `${reader.database},mysql`,
      'table.include.list': '.*[.]t,mysql.rds.*',
    };
    await reader.drain(lists);
    const asStatement = (sql) => reader.sql(`SET binlog_format = STATEMENT; ${sql}`);
    await asStatement('INSERT INTO mysql.rds_heartbeat2 VALUES (1)');
    await asStatement('REPLACE INTO sums SELECT COUNT(*) FROM t; UPDATE sums SET n = 5');
    await reader.sql(insert(1));
    await asStatement(insert(2, "'private'"));
    const gateway = await reader.fail(lists);
    expect(changesOf(gateway)).toEqual(['c 1,']);
    expect(gateway.stderr).toMatch(/\.t is logged as a statement .* Set binlog_format=ROW/);
    expect(gateway.stderr).not.toContain('private');
  });

  test('TRUNCATE is delivered, and rows that go unlogged are warned of', async () => {
    const reader = await createReader(
      mysql,
      `CREATE TABLE t (id INT PRIMARY KEY) PARTITION BY LIST (id) (PARTITION a VALUES IN (1), PARTITION b VALUES IN (2));
       CREATE TABLE parent (id INT PRIMARY KEY);
       CREATE TABLE child (id INT, FOREIGN KEY (id) REFERENCES parent (id) ON DELETE CASCADE)`,
    );
    await reader.drain();
    await reader.sql('INSERT INTO t VALUES (1); ALTER TABLE t DROP PARTITION a; TRUNCATE t');
    const gateway = await reader.drain();
    expect(changesOf(gateway)).toEqual(['c 1', 't']);
    expect(gateway.stderr).toMatch(/\.t changed with no row events.*DROP PARTITION/);
    expect(gateway.stderr).toMatch(/foreign keys cascade.*\.child/);
  });

  test('generated columns are exact where they are logged, and left out where not', async () => {
    const reader = await createReader(
      mysql,
      'CREATE TABLE t (id INT PRIMARY KEY, n INT, twice INT AS (n * 2))',
    );
    await reader.drain();
    await reader.sql('INSERT INTO t (id, n) VALUES (1, 1); UPDATE t SET n = 2; DELETE FROM t');
    const gateway = await reader.drain();
    const row = isMariaDb ? '1,2' : '1,2,4';
    expect(changesOf(gateway)).toEqual(['c 1,1,2', `u ${row}`, `d ${row}`]);
    expect(gateway.stderr.includes('lack these fields: twice')).toBe(isMariaDb);
  });

  test('a reader that is evicted by another with its server id says so', async () => {
    const [first, second] = [await createReader(mysql, TABLE), await createReader(mysql, TABLE)];
    const evicted = await first.follow();
    await first.sql(insert(1));
    await untilChange(evicted, 'c 1,');
    const winner = await second.follow();
    expect(await evicted.exited).toBe(1);
    expect(evicted.stderr).toContain('with our server id, 77');
    await winner.kill();
  });
});
