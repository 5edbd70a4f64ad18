import { describe, expect, test } from 'vitest';
import { purgeBinlog, SERVERS, useMysql } from '../../e2e/harness.js';
import { forgetBinlog, here, nextSecond, Operator } from './harness.js';

// No table map shows any of these changes, so only the definition of the day gives the right row.
const CREATE = "CREATE TABLE t (id INT PRIMARY KEY, a ENUM('x', 'y'));";
const RENAME = 'ALTER TABLE t RENAME COLUMN a TO b;';
const REPLACE = "DROP TABLE t; CREATE TABLE t (id INT PRIMARY KEY, c ENUM('p', 'q'));";
const insert = (id) => `INSERT INTO t VALUES (${id}, 1);`;
const ROWS = [
  { id: 1, a: 'x' },
  { id: 2, b: 'x' },
  { id: 3, b: 'x' },
  { id: 4, c: 'p' },
];

describe.each(SERVERS)('%s', (_, options) => {
  const mysql = useMysql(options);
  const usesGtids = options.gtids !== false;

  test('moves back and forth across DDL, and each row has the schema of its day', async () => {
    await mysql.shop(CREATE);
    await forgetBinlog(mysql);
    const operator = new Operator(mysql);
    await operator.catchUp();
    await mysql.shop(insert(1) + RENAME);
    const beforeTwo = await here(mysql);
    await mysql.shop(`${insert(2)} FLUSH BINARY LOGS`);
    const beforeThree = await nextSecond(mysql);
    await mysql.shop(insert(3) + REPLACE);
    const beforeFour = await here(mysql);
    await mysql.shop(insert(4));
    expect(await operator.rows()).toEqual(ROWS);

    const said = await operator.set('--earliest');
    expect(said).toMatch(/Repeats +7 transactions, with 3 schema changes.*\n +in shop\.t\n/);
    expect(said).toContain('drops duplicates by id');
    const forward = usesGtids ? ['--gtids', beforeFour.gtids] : [beforeFour.at];
    expect(await operator.set(...forward)).toMatch(/Skips +6 transactions, with 3 schema changes/);
    expect(await operator.rows()).toEqual(ROWS.slice(3));

    // What the move forward skipped is known too.
    await operator.set(beforeTwo.at);
    expect(await operator.rows()).toEqual(ROWS.slice(1));
    await operator.set('--time', beforeThree);
    expect(await operator.rows()).toEqual(ROWS.slice(2));
  });

  test('before a first run, a definition comes from the server or its CREATE, or is refused', async () => {
    await mysql.shop(
      'CREATE TABLE still (id INT PRIMARY KEY); CREATE TABLE old (id INT PRIMARY KEY, a INT)',
    );
    await forgetBinlog(mysql);
    await mysql.shop(`${CREATE} CREATE TABLE IF NOT EXISTS old (id INT PRIMARY KEY, untrue INT);
      ALTER TABLE old ADD INDEX (id); FLUSH BINARY LOGS`);
    const tooEarly = await here(mysql);
    await mysql.shop('INSERT INTO old VALUES (7, 7); INSERT INTO old VALUES (8, 8)');
    const earliest = await here(mysql);
    await mysql.shop(`INSERT INTO still VALUES (5); CREATE TABLE IF NOT EXISTS still (untrue INT);
      ${insert(1) + RENAME + insert(2)} ALTER TABLE old CHANGE a b INT; INSERT INTO old VALUES (9, 9)`);

    const operator = new Operator(mysql);
    const refusal = await operator.refuse('--yes', tooEarly.at);
    expect(refusal).toContain('Cannot tell what the rows of shop.old');
    expect(refusal).toContain(`after all such rows is ${earliest.at}.`);
    expect(await operator.set(earliest.at)).toContain('No first snapshot');
    expect(await operator.rows()).toEqual([{ id: 5 }, ...ROWS.slice(0, 2), { id: 9, b: 9 }]);
  });

  test('an XA transaction that is prepared before the target is delivered at its commit', async () => {
    await mysql.shop(CREATE);
    const operator = new Operator(mysql);
    const session = await mysql.connect('shop');
    await session.query(`XA START 'a'; ${insert(1)} XA END 'a'; XA PREPARE 'a'`);
    await mysql.sql('FLUSH BINARY LOGS');
    const target = await here(mysql);
    await session.query("XA COMMIT 'a'");
    await session.end();

    expect(await operator.set(target.at)).toContain('undecided there: 1');
    expect(await operator.rows()).toEqual([ROWS[0]]);
    await purgeBinlog(mysql);
    expect(await operator.refuse('--yes', '--earliest')).toMatch(/rows of the XA .* purged/);
  });

  test('a target that is no point of this binlog is refused, with the remedy', async () => {
    await mysql.shop(CREATE);
    await forgetBinlog(mysql);
    const start = await here(mysql);
    await mysql.shop(insert(1));
    const middle = await here(mysql);
    await mysql.shop(insert(2) + insert(3));
    const end = await here(mysql);
    const last = Number(/\d+$/.exec(end.gtids)?.[0]);
    const endingAt = (sequence) => end.gtids.replace(/\d+$/, sequence);
    const noPrefix = options.version ? `0-2-${last - 2}` : `${middle.gtids}:${last}`;
    const refusals = usesGtids
      ? [
          ['--gtids', endingAt(last + 1), 'has not logged all of'],
          ['--gtids', endingAt(last - 4), 'the set lacks some of those'],
          ['--gtids', noPrefix, `fits up to ${middle.at}`],
          ['--gtids', 'binlog.000001:4', 'is not a GTID set'],
        ]
      : [
          ['--gtids', '0-1-1', 'gtid_mode=OFF'],
          [`${middle.file}:${middle.offset - 1}`, `or ${middle.at} to start after it`],
          [`${end.file}:${end.offset + 1}`, 'beyond the end'],
          ['binlog.000001:4', `it has ${start.file} to`],
          ['--time', '2 days ago', 'does not reach back'],
          ['--time', '2999-01-01 00:00Z', 'in the future'],
        ];
    const errors = await Promise.all(
      refusals.map((row) => new Operator(mysql).refuse('--yes', ...row.slice(0, -1))),
    );
    expect(errors).toEqual(refusals.map((row) => expect.stringContaining(row.at(-1))));
  });
});
