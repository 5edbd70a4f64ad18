import path from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { tempDir } from '../../../../tools/support/cleanup.js';
import { changesOf, createReader, envelopesOf, FLAVOURS } from './reader.js';

const TABLE = "CREATE TABLE t (id INT PRIMARY KEY, state ENUM('a', 'b') DEFAULT 'b')";
const RECOVERY = { 'snapshot.mode': 'recovery' };
const unlogged = (sql) => `SET sql_log_bin = 0; ${sql}; SET sql_log_bin = 1;`;
const rowsOf = (gateway) => envelopesOf(gateway).map(({ after }) => after);

// These servers fold table names; all others in the suite do not.
describe.each(FLAVOURS)('on %s', (version) => {
  let mysql;
  beforeAll(async () => {
    mysql = await startMysql({ version, args: ['--lower-case-table-names=1'] });
  });
  afterAll(() => mysql?.stop());

  async function started(setUp = TABLE) {
    const reader = await createReader(mysql, setUp);
    await reader.drain();
    return reader;
  }

  test('with lower_case_table_names=1, DDL finds its table in any letter case', async () => {
    const reader = await started('CREATE TABLE Orders (id INT PRIMARY KEY)');
    await reader.sql(`
      ALTER TABLE ${reader.database.toUpperCase()}.ORDERS ADD n INT; INSERT INTO orders VALUES (1, 2);
      RENAME TABLE oRDERS TO Sales; INSERT INTO SALES VALUES (3, 4); TRUNCATE SaleS; DROP TABLE sALES`);
    const gateway = await reader.drain();
    expect(changesOf(gateway)).toEqual(['c 1,2', 'c 3,4', 't']);
    expect(gateway.records().map(({ topic }) => topic.split('.')[2])).toEqual([
      'orders',
      'sales',
      'sales',
    ]);
  });

  test('unlogged DDL is healed from the server if no later DDL touched the table', async () => {
    const reader = await started();
    await reader.sql(`
      INSERT INTO t VALUES (1, 'a');
      ${unlogged('ALTER TABLE t ADD n INT FIRST; CREATE TABLE unseen (id INT)')}
      INSERT INTO t VALUES (7, 2, 'b'); INSERT INTO unseen VALUES (3); CREATE TABLE unrelated (id INT)`);
    const gateway = await reader.drain();
    expect(rowsOf(gateway)).toEqual([
      { id: 1, state: 'a' },
      { n: 7, id: 2, state: 'b' },
      { id: 3 },
    ]);
    expect(gateway.stderr).toMatch(/Learned \w+\.t anew from the server/);
  });

  test('after later DDL it stops at the first doubtful row, and recovery refuses too', async () => {
    const reader = await started();
    await reader.sql(`
      INSERT INTO t VALUES (1, 'a'); ${unlogged('ALTER TABLE t ADD n INT')}
      INSERT INTO t VALUES (2, 'b', 7); ALTER TABLE t RENAME COLUMN n TO m`);
    const gateway = await reader.fail();
    expect(changesOf(gateway)).toEqual(['c 1,a']);
    expect(gateway.stderr).toMatch(
      /Cannot tell what the rows of \w+\.t .* DDL changed the table at/,
    );
    const recovery = await reader.fail(RECOVERY);
    expect(recovery.stderr).toMatch(/Cannot recover the definition of \w+\.t/);
    expect(recovery.lines).toEqual([]);
  });

  test('recovery repairs what no table map shows, and keeps the position and sound history', async () => {
    const reader = await started(`${TABLE}; CREATE TABLE sound (id INT)`);
    await reader.sql(`
      ${unlogged("ALTER TABLE t CHANGE state mood ENUM('z', 'a', 'b')")}
      INSERT INTO t VALUES (1, 'z'); INSERT INTO sound VALUES (2);
      ALTER TABLE sound RENAME COLUMN id TO n; INSERT INTO sound VALUES (3);
      CREATE TABLE words (w CHAR(1)); ALTER DATABASE CHARACTER SET latin1;
      INSERT INTO words VALUES ('é'); DROP TABLE words`);
    const rows = rowsOf(await reader.drain(RECOVERY));
    expect(rows).toEqual([{ id: 1, mood: 'z' }, { id: 2 }, { n: 3 }, { w: 'é' }]);
  });

  test('with binlog_row_metadata=FULL, rows describe themselves through any unlogged DDL', async () => {
    const reader = await started();
    await reader.sql(`
      SET GLOBAL binlog_row_metadata = FULL;
      ${unlogged("ALTER TABLE t CHANGE state mood ENUM('z', 'é') CHARACTER SET latin1")}
      INSERT INTO t VALUES (1, 'é');
      ${unlogged('ALTER TABLE t ADD n INT UNSIGNED, ADD w VARCHAR(2) CHARACTER SET cp1251')}
      INSERT INTO t VALUES (2, 'z', 4000000000, 'ж'); DROP TABLE t;
      SET GLOBAL binlog_row_metadata = DEFAULT`);
    const gateway = await reader.drain();
    expect(rowsOf(gateway)).toEqual([
      { id: 1, mood: 'é' },
      { id: 2, mood: 'z', n: 4_000_000_000, w: 'ж' },
    ]);
    expect(gateway.records().map(({ key }) => key)).toEqual([{ id: 1 }, { id: 2 }]);
  });
});

test('an encrypted binlog, whose files are longer than their offsets, is read to its end', async () => {
  const keyring = `--keyring-file-data=${path.join(tempDir(), 'keys')}`;
  const args = ['--early-plugin-load=keyring_file.so', keyring, '--binlog-encryption=ON'];
  const mysql = await startMysql({ version: '8.0', args });
  onTestFinished(() => mysql.stop());
  const reader = await createReader(mysql, TABLE);
  await reader.drain();
  await reader.sql(`${unlogged('ALTER TABLE t DROP state')} INSERT INTO t VALUES (1)`);
  expect(changesOf(await reader.drain())).toEqual(['c 1']);
});
