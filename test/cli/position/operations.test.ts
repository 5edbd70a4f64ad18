import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { FileStore } from '../../../src/state/file-store.js';
import { startMysql } from '../../../tools/servers/mysql.js';
import { REDIS_PASSWORD, startRedis } from '../../../tools/servers/redis.js';
import { Child } from '../../../tools/support/child.js';
import { projectPath } from '../../../tools/support/project.js';
import { until } from '../../../tools/support/until.js';
import { EAGER, errorOf, failureOf, printed, replay, useMysql } from '../../e2e/harness.js';
import { recorded } from '../../state/debezium/harness.js';
import { forgetBinlog, here, Operator } from './harness.js';

const mysql = useMysql({ args: ['--binlog-expire-logs-seconds=172800'] });
const CREATE = 'CREATE TABLE t (id INT PRIMARY KEY, a INT);';
const insert = (id) => `INSERT INTO t VALUES (${id}, ${id});`;

/** It has run once, and the binlog begins after the table was created. */
async function started(ddl = CREATE) {
  await mysql.shop(ddl);
  await forgetBinlog(mysql);
  const operator = new Operator(mysql);
  await operator.catchUp();
  return operator;
}

test('it shows the position, its age and its distance from the purge, and then that it is gone', async () => {
  await mysql.shop(CREATE);
  await forgetBinlog(mysql);
  await mysql.sql('FLUSH BINARY LOGS');
  const operator = new Operator(mysql);
  expect(await operator.say()).toContain('the next run is a first run');
  await operator.catchUp();
  const saved = await here(mysql);
  // As a replica logs what was committed on its source an hour ago.
  const committed = Math.floor(Date.now() / 1000 - 3600) * 1000;
  await mysql.shop(`SET original_commit_timestamp = ${committed}000; ${insert(1)}`);
  const [oldest] = await mysql.sql('SHOW BINARY LOGS');

  const report = JSON.parse(await operator.say('--json'));
  expect(report).toMatchObject({
    origin: 'tailrace',
    position: saved.at,
    gtids: saved.gtids,
    pendingSince: new Date(committed).toISOString(),
    pendingBytes: (await here(mysql)).offset - saved.offset,
    marginBytes: Number(oldest.File_size),
    error: null,
  });
  expect(Date.parse(report.expiresAt) - 172_800_000).toBe(committed + report.ageSeconds * 1000);
  expect(await operator.say()).toMatch(/Age +1 h.*\nPurge +in 2 d at the earliest/);

  await mysql.shop('ALTER TABLE t CHANGE a b INT');
  await forgetBinlog(mysql);
  await mysql.shop(insert(2));
  const { code, output } = await operator.command();
  expect(code).toBe(1);
  expect(output).toMatch(/no longer reaches back[^]*position set --earliest/);
  // The saved definition is not believed across the gap.
  expect(await operator.set('--earliest')).toContain('cannot be told');
  expect(await operator.rows()).toEqual([{ id: 2, b: 2 }]);
});

test('beside a running gateway it only looks, and that gateway prunes past schemas', async () => {
  const operator = await started();
  const gateway = await operator.stream(EAGER);
  const first = await here(mysql);
  await mysql.shop('ALTER TABLE t CHANGE a b INT; FLUSH BINARY LOGS');
  const second = await here(mysql);
  await mysql.shop(`ALTER TABLE t CHANGE b c INT; ALTER TABLE t CHANGE c d INT; ${insert(1)}`);
  const end = await here(mysql);
  await until('the save', () => operator.position.binlog.gtids === end.gtids);
  expect(operator.pastFiles).toEqual([first.file, second.file]);

  expect(await operator.say()).toMatch(/Age +up to date/);
  expect(await operator.say('set', '--earliest', '--dry-run')).toMatch(/Repeats +4 transactions/);
  expect(await operator.refuse('--yes', '--earliest')).toMatch(
    /Another Tailrace.*stop the gateway and every standby/,
  );

  await mysql.sql(`PURGE BINARY LOGS TO '${second.file}'; FLUSH BINARY LOGS`);
  let id = 1;
  await until('the pruning', async () => {
    await mysql.shop(insert(++id));
    await printed(gateway, id);
    return operator.state('tailrace-t.schemas-').every((text) => !text.includes(first.file));
  });
  await gateway.kill('SIGTERM');
  expect(operator.pastFiles).toEqual([second.file]);
});

test('the backup outlasts a second try, restores exactly, and unknown fields are kept', async () => {
  const operator = await started();
  await mysql.shop(`${insert(1)} ALTER TABLE t CHANGE a b INT; ${insert(2)}`);
  await operator.catchUp();
  const store = new FileStore({
    offsetFile: path.join(operator.dir, 'offsets.dat'),
    pipeline: 't',
  });
  await store.acquire();
  const { position, schemas } = await store.load();
  const extras = { snapshot: { done: [] }, later: { kept: true } };
  await store.save({ position: { ...position, ...extras }, schemas });
  await store.close();
  const original = await store.load();

  expect(failureOf((await operator.command('restore', '--yes')).gateway)).toContain('no backup');
  expect(await operator.set('--earliest')).toContain('The unfinished snapshot carries on');
  expect(operator.position).toMatchObject(extras);
  await operator.set('--next');
  const moved = await store.load();
  expect(await operator.say('restore', '--yes')).toMatch(/Skips +2 transactions/);
  expect(await store.load()).toEqual(original);
  await operator.say('restore', '--yes');
  expect(await store.load()).toEqual(moved);
  expect(replay(await operator.catchUp(), 't')).toEqual([
    { id: 1, b: 1 },
    { id: 2, b: 2 },
  ]);
});

test('in a shared store it refuses while a gateway leads, and then moves and restores', async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  await mysql.shop(CREATE);
  await forgetBinlog(mysql);
  const operator = new Operator(mysql, {
    'offset.storage': 'io.debezium.storage.redis.offset.RedisOffsetBackingStore',
    'offset.storage.redis.address': `127.0.0.1:${redis.port}`,
    'offset.storage.redis.password': REDIS_PASSWORD,
  });
  const gateway = await operator.stream();
  await mysql.shop(`${insert(1)} ALTER TABLE t CHANGE a b INT; ${insert(2)}`);
  await printed(gateway, 2);
  expect(await operator.refuse('--yes', '--earliest')).toContain('stop the gateway');
  await gateway.kill('SIGTERM');

  await operator.set('--earliest');
  expect(await operator.rows()).toEqual([
    { id: 1, a: 1 },
    { id: 2, b: 2 },
  ]);
  expect(await operator.say('restore', '--yes')).toContain('No change to a captured table');
});

test('a definition that was learned from the server is kept through later DDL', async () => {
  const operator = await started();
  await mysql.shop('SET sql_log_bin = 0; ALTER TABLE t ADD b INT');
  const target = await here(mysql);
  await mysql.shop('INSERT INTO t VALUES (1, 1, 1)');
  await operator.catchUp();
  await mysql.shop('ALTER TABLE t CHANGE b c INT');
  await operator.catchUp();
  await operator.set(target.at);
  expect(await operator.rows()).toEqual([{ id: 1, a: 1, b: 1 }]);
});

test('it asks on a terminal, and needs --yes without one', async () => {
  const operator = await started();
  await mysql.shop(insert(1));
  const before = operator.position;
  const answer = (input) => {
    const command = `'${process.execPath}' '${projectPath('dist/src/cli/main.js')}' position set --latest`;
    return new Child(['script', '-qec', command, '/dev/null'], { cwd: operator.dir, input }).exited;
  };
  expect(await operator.refuse('--latest')).toContain('Add --yes');
  expect(await answer('\n')).toBe(1);
  expect(operator.position).toEqual(before);
  expect(await answer('y\n')).toBe(0);
  expect(operator.position.binlog.gtids).toBe((await here(mysql)).gtids);
});

test('--next gets past a write that was logged as a statement, and past an incident', async () => {
  const operator = await started(`${CREATE} CREATE TABLE m (pad TEXT) ENGINE=MyISAM`);
  await mysql.shop(`${insert(1)} SET binlog_format = STATEMENT; ${insert(2)}`);
  await mysql.shop(insert(3));
  await mysql.sql('SET GLOBAL max_binlog_stmt_cache_size = 4096, binlog_stmt_cache_size = 4096');
  await expect(mysql.shop("INSERT INTO m VALUES (REPEAT('x', 60000))")).rejects.toThrow(
    'max_binlog_stmt_cache_size',
  );
  await mysql.shop(insert(4));

  expect(await operator.refusal()).toMatch(/as a statement.*position set --next/);
  expect(await operator.set('--next')).toMatch(/Skips +1 transaction,/);
  const stopped = await operator.attempt();
  expect(stopped.records().map(({ key }) => key.id)).toEqual([3]);
  expect(errorOf(stopped)).toMatch(/an incident.*position set --next/);
  await operator.set('--next');
  expect(await operator.rows()).toEqual([{ id: 4, a: 4 }]);
  expect(await operator.say('set', '--earliest', '--dry-run')).toContain('Capture will stop at');
});

test("with only Debezium's state, it shows and moves that, and leaves its files alone", async () => {
  const ddl = 'CREATE TABLE t (id INT PRIMARY KEY, a BOOLEAN)';
  await mysql.shop(ddl);
  await forgetBinlog(mysql);
  await mysql.shop(insert(1));
  const { file, offset: pos, gtids, at } = await here(mysql);
  await mysql.shop('ALTER TABLE t CHANGE a b BOOLEAN; INSERT INTO t VALUES (2, 0)');
  const operator = new Operator(mysql);
  const template = recorded('offsets.dat');
  const value = Buffer.from(JSON.stringify({ file, pos, gtids }));
  const head = Buffer.from(template.subarray(0, template.indexOf('{"ts_sec"')));
  head.writeUInt32BE(value.length, head.length - 4);
  const offsets = Buffer.concat([head, value, template.subarray(-1)]);
  fs.writeFileSync(path.join(operator.dir, 'offsets.dat'), offsets);
  const history = ['CREATE DATABASE shop CHARSET utf8mb4', ddl].map((text) =>
    JSON.stringify({
      source: { server: 't' },
      position: { file, pos: 4, snapshot: 'INITIAL' },
      databaseName: 'shop',
      ddl: text,
      tableChanges: [],
    }),
  );
  fs.writeFileSync(path.join(operator.dir, 'history.dat'), history.join('\n'));

  expect(JSON.parse(await operator.say('--json'))).toMatchObject({
    origin: 'debezium',
    position: at,
  });
  expect(await operator.set('--earliest')).toMatch(/Repeats +1 transaction,/);
  expect(await operator.rows()).toEqual([
    { id: 1, a: true },
    { id: 2, b: false },
  ]);
  expect(fs.readFileSync(path.join(operator.dir, 'offsets.dat'))).toEqual(offsets);
});

test('files from before GTIDs were turned on are left out, as the server no longer sends them', async () => {
  const setModes = (...modes) =>
    mysql.sql(modes.map((mode) => `SET GLOBAL gtid_mode = ${mode}`).join(';'));
  await mysql.shop(CREATE);
  await forgetBinlog(mysql);
  await setModes('ON_PERMISSIVE', 'OFF_PERMISSIVE');
  const anonymous = await here(mysql);
  await mysql.shop(insert(1));
  await setModes('ON_PERMISSIVE', 'ON');
  await mysql.shop(insert(2));
  const operator = new Operator(mysql);
  expect(await operator.refuse('--yes', anonymous.at)).toContain('under another gtid_mode');
  expect(await operator.set('--earliest')).toMatch(/Delivers +1 transaction,[^]*\n\nSaved in/);
  expect(await operator.rows()).toEqual([{ id: 2, a: 2 }]);
});

test('after a failover, past schemas serve on a server with other files that began from a backup', async () => {
  const operator = await started();
  const backup = await here(mysql);
  const replica = await startMysql({ serverId: 2 });
  onTestFinished(() => replica.stop());
  await replica.sql(`SET sql_log_bin = 0; CREATE DATABASE shop; USE shop; ${CREATE}
    SET GLOBAL gtid_purged = '+${backup.gtids}'; FLUSH LOCAL BINARY LOGS;
    CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_USER='root', SOURCE_AUTO_POSITION=1, SOURCE_PORT=${mysql.port};
    START REPLICA`);
  await mysql.shop(
    `${insert(1)} ALTER TABLE t CHANGE a b INT; ${insert(2)} ALTER TABLE t CHANGE b c INT`,
  );
  const rows = await operator.rows();
  expect(rows).toEqual([
    { id: 1, a: 1 },
    { id: 2, b: 2 },
  ]);
  await replica.sql(`SELECT WAIT_FOR_EXECUTED_GTID_SET('${(await here(mysql)).gtids}')`);

  operator.properties['debezium.source.database.port'] = replica.port;
  await operator.set('--earliest');
  expect(await operator.rows()).toEqual(rows);
});
