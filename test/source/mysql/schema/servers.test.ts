// The server is the judge. For a long run, set TAILRACE_DDL_RUNS, and
// TAILRACE_DDL_SEED for other statements.
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { exactLabels } from '../../../../src/source/mysql/schema/labels.js';
import { CAPTURE_PASSWORD, CAPTURE_USER, MYSQL_VERSIONS } from '../../../../tools/servers/mysql.js';
import { createConnection } from 'mysql2/promise';
import { statements } from './generators.js';
import { startJudge } from './judge.js';
import { EVERYWHERE, MARIADB, MYSQL } from './scenarios.js';

const numRuns = Number(process.env.TAILRACE_DDL_RUNS ?? 15);
const seed = Number(process.env.TAILRACE_DDL_SEED ?? 1);
/** Where the server's own result is erratic, the catalog gives the table up. */
const DOUBTS = /CONVERT TO|a label (of|is not valid)|sql_mode leaves/;

describe.each(MYSQL_VERSIONS)('%s', (version) => {
  const isMariadb = version.startsWith('mariadb');
  let judge;
  beforeAll(async () => {
    judge = await startJudge(version);
    await judge.run('CREATE DATABASE p; CREATE TABLE p.parent (id INT PRIMARY KEY)');
  });
  afterAll(() => judge.stop());

  const scenarios = Object.entries({ ...EVERYWHERE, ...(isMariadb ? MARIADB : MYSQL) });
  test.each(scenarios)('%s', async (_, steps) => {
    await judge.reset();
    for (const step of steps) {
      const [, mode, sql] = /^(?:\[(\w+)\] )?(.*)$/s.exec(step)!;
      await judge.run(sql, { mode });
      await expect(judge.expectAgreement(), `after ${sql}`).resolves.toBeUndefined();
    }
  });

  test('gives the first TIMESTAMP its implicit default', async () => {
    await judge.reset();
    const sql = 'CREATE TABLE t (a TIMESTAMP, b TIMESTAMP, c TIMESTAMP NULL)';
    await judge.run(sql, { explicitDefaults: false });
    await judge.expectAgreement();
    const stamped = { nullable: false, default: { kind: 'now' }, onUpdateNow: true };
    expect(judge.table('t').columns[0]).toMatchObject(stamped);
    expect((await judge.learn('t')).columns[0]).toMatchObject(stamped);
  });

  test.each(['ANSI', 'NO_BACKSLASH_ESCAPES'])(
    'gives up a copy that is logged unclearly under %s',
    async (mode) => {
      await judge.reset();
      await judge.run("CREATE TABLE t (e ENUM('a\\nb')) CHARSET latin1");
      await judge.run('CREATE TABLE u (x TEXT) CHARSET gbk SELECT * FROM t', { mode });
      await judge.expectAgreement(DOUBTS);
      expect(judge.whyUnknown('u')).toMatch(/sql_mode leaves/);
    },
  );

  test('tells exact labels to a read-only user', async () => {
    await judge.reset();
    await judge.run("CREATE TABLE t (e ENUM('😀', 'why?'))");
    const table = judge.table('t');
    const shown = { ...table, columns: [{ ...table.columns[0], labels: ['?', 'why?'] }] };
    const { port } = judge.server;
    const login = { host: '127.0.0.1', port, user: CAPTURE_USER, password: CAPTURE_PASSWORD };
    const connection = await createConnection({
      ...login,
      rowsAsArray: true,
      ...(!isMariadb && { ssl: { rejectUnauthorized: false } }),
    });
    await connection.query('START TRANSACTION READ ONLY');
    const exact = await exactLabels(shown, async (sql) => (await connection.query(sql))[0]);
    await connection.end();
    expect(exact).toEqual(table);
  });

  test('agrees after random DDL', { timeout: 120_000 + numRuns * 2000 }, async () => {
    let accepted = 0;
    const agrees = fc.asyncProperty(statements(isMariadb), async (steps) => {
      await judge.reset();
      for (const { text, session } of steps) {
        try {
          await judge.run(text, session);
        } catch (error) {
          if (error.sqlState) continue;
          throw error;
        }
        accepted++;
        await judge.expectAgreement(DOUBTS);
      }
    });
    await fc.assert(agrees, { numRuns, seed, endOnFailure: true });
    expect(accepted).toBeGreaterThan(numRuns);
  });
});

test('follows a server that keeps table names in lower case', async () => {
  const judge = await startJudge('mariadb-11.8', 1);
  try {
    await judge.reset();
    await judge.run('CREATE TABLE D.Orders (Id INT); ALTER TABLE ORDERS ADD b INT, RENAME Sales');
    await judge.expectAgreement();
    expect(judge.table('SALES').name).toBe('sales');
  } finally {
    await judge.stop();
  }
});
