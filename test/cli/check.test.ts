import { describe, expect, onTestFinished, test } from 'vitest';
import { kafkaProperties } from '../../tools/gateway.js';
import { startMysql } from '../../tools/servers/mysql.js';
import { freePort } from '../../tools/support/ports.js';
import { changesOf, createItems, Deployment, insertItems, useMysql } from '../e2e/harness.js';

async function check(deployment, properties) {
  const { exitCode, lines } = await deployment.attempt(properties, { args: ['check'] });
  const fixes = lines.filter((line) => /^ +(?:GRANT|SET) /.test(line));
  return { exitCode, text: lines.join('\n'), fixes };
}

describe.each(['8.4', 'mariadb-11.8'])('%s', (version) => {
  const mysql = useMysql({ version });

  test('a sound set-up is ready, lists its tables and topics, and saves nothing', async () => {
    await mysql.shop(`${createItems()} ${createItems('`a b`')} CREATE VIEW v AS SELECT 1`);
    const deployment = new Deployment(mysql);
    const { exitCode, text } = await check(deployment);
    expect(text).not.toMatch(/^(?:warning|error)/m);
    expect(text).toMatch(/Topic\nshop\.a b +t\.shop\.a_b\nshop\.items +t\.shop\.items\n\nReady/);
    expect(exitCode).toBe(0);
    expect(deployment.position).toBeUndefined();
  });

  test('the SQL that it prints mends every setting and grant, and run makes the same checks', async () => {
    await mysql.shop(`${createItems()} ${insertItems(1, 1)}
      CREATE USER 'o''brien' IDENTIFIED BY 'a-secret'; GRANT INSERT ON shop.* TO 'o''brien';
      SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_image = MINIMAL,
        GLOBAL binlog_expire_logs_seconds = 3600`);
    const deployment = new Deployment(mysql, {
      'database.user': "o'brien",
      'database.password': 'a-secret',
      'include.query': true,
    });
    const before = await check(deployment);
    const refusal = await deployment.refusal();
    expect(before.exitCode).toBe(1);
    expect(before.text).toContain('5 problems to fix');
    for (const problem of ['MIXED', 'MINIMAL', 'SLAVE', 'CLIENT', 'SELECT'])
      for (const output of [before.text, refusal]) expect(output).toContain(problem);

    for (const fix of before.fixes) await mysql.sql(fix);
    expect((await check(deployment)).text).not.toMatch(/^(?:warning|error)/m);
    expect(changesOf(await deployment.catchUp())).toEqual(['r1']);
  });

  test('what would go missing or leak without an error is a warning', async () => {
    await mysql.shop(`${createItems()}
      CREATE TABLE parts (id INT, CONSTRAINT owner FOREIGN KEY (id) REFERENCES items (id) ON DELETE CASCADE)`);
    const { exitCode, text } = await check(new Deployment(mysql), {
      'table.include.list': 'shop.items,shop.parts,shop.odrers',
      'column.exclude.list': 'shop.items.pad,shop.items.emial',
      'guardrail.collections.max': 1,
    });
    expect(text.match(/^warning.*/gm)).toEqual([
      expect.stringContaining('nothing is captured by shop.odrers.'),
      expect.stringContaining('2 tables are captured'),
      expect.stringContaining('shop.parts (owner)'),
      expect.stringContaining('no column is withheld by shop.items.emial.'),
    ]);
    expect(exitCode).toBe(0);
  });

  test('a user that does not exist names its property, whatever the server answers', async () => {
    // MySQL picks a login plugin for an unknown name at random, even one that is not loaded.
    const deployment = new Deployment(mysql);
    const names = version === '8.4' ? ['a', 'b', 'c', 'd', 'e'] : ['a'];
    for (const name of names) {
      const { text } = await check(deployment, { 'database.user': name });
      expect(text).toMatch(/^error.*does not let.*\n.*database\.user/m);
    }
  });

  test('a wrong password, statement or server id names its property', async () => {
    const textWith = async (properties) => (await check(new Deployment(mysql), properties)).text;
    expect(await textWith({ 'database.password': 'wrong' })).toMatch(/^error.*\n.*\.password/m);
    expect(await textWith({ 'database.initial.statements': 'SET wrong = 1' })).toMatch(
      /^error.*initial\.statements.*wrong/m,
    );
    expect(await textWith({ 'database.server.id': 1 })).toMatch(/^error.*\n.*server\.id/m);
  });
});

test('a database and a sink that are both down are both reported', async () => {
  const port = await freePort();
  const deployment = new Deployment({ port }, kafkaProperties({ bootstrap: `127.0.0.1:${port}` }));
  const { exitCode, text } = await check(deployment);
  expect(text).toMatch(/Cannot reach the database.*ECONNREFUSED[^]*kafka[^]*2 problems to fix/i);
  expect(exitCode).toBe(1);
});

test.each([
  ['--skip-log-bin', 'log_bin=binlog'],
  ['--binlog-ignore-db=shop', 'remove binlog_ignore_db=shop'],
])('a server with %s gets its my.cnf line, and can still be copied once', async (arg, line) => {
  const mysql = await startMysql({ version: 'mariadb-10.11', args: [arg] });
  onTestFinished(() => mysql.stop());
  await mysql.sql(
    `CREATE DATABASE shop; USE shop; ${createItems()} INSERT INTO items VALUES (1, '')`,
  );
  const deployment = new Deployment(mysql);
  const { exitCode, text } = await check(deployment);
  expect(text).toContain(`In my.cnf, then restart it: ${line}`);
  expect(exitCode).toBe(1);
  expect(changesOf(await deployment.catchUp({ 'snapshot.mode': 'initial_only' }))).toEqual(['r1']);
});
