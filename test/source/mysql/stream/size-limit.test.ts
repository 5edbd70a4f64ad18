import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { startGateway } from '../../../../tools/gateway.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { createReader, envelopesOf, FLAVOURS, peakMegabytes } from './reader.js';

const TABLES = 'CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT); CREATE TABLE other LIKE t;';
const KEY = 'tailrace.max.event.bytes';
const LOW = { [KEY]: 1 << 20, 'table.exclude.list': '.*other' };
const RAISED = { [KEY]: 2 << 20 };
const [UNDER, OVER] = [1_040_000, 1_050_000];
const REMEDY = `over the limit of 1048576 bytes. Raise ${KEY}`;

const insert = (id, size, table = 't') =>
  `INSERT INTO ${table} VALUES (${id}, REPEAT('x', ${size}));`;
const sizesOf = (gateway) => envelopesOf(gateway).map(({ after }) => after.v.length);

const COMPRESSION = {
  '8.4': 'binlog_transaction_compression',
  'mariadb-11.8': 'GLOBAL log_bin_compress',
};

const servers = {};
beforeAll(async () => {
  for (const version of FLAVOURS)
    servers[version] = await startMysql({ version, args: ['--max-allowed-packet=256M'] });
});
afterAll(() => Promise.all(Object.values(servers).map((server) => server.stop())));

function on(version) {
  const server = {
    compress: (isOn) => `SET ${COMPRESSION[version]} = ${isOn};`,
    streaming: async (setUp = '', properties = {}) => {
      const sql = server.compress(false) + TABLES + setUp;
      const reader = await createReader(servers[version], sql, { ...LOW, ...properties });
      await reader.drain();
      return reader;
    },
  };
  return server;
}

describe.each(FLAVOURS)('on %s', (version) => {
  const { compress, streaming } = on(version);

  test.each([false, true])(
    'only a row that is needed stops capture, and none is lost (compressed: %s)',
    async (isCompressed) => {
      const reader = await streaming();
      await reader.sql(`${compress(isCompressed)} ${insert(1, UNDER)}
        BEGIN; ${insert(1, OVER, 'other')} ${insert(2, 2)} COMMIT;
        BEGIN; ${insert(3, 3)} ${insert(4, OVER)} COMMIT; ${insert(5, 5)}`);
      const stopped = await reader.fail();
      expect(stopped.stderr).toMatch(
        /The change to shop\d+\.t at binlog\.\d+:\d+ has 1050\d+ bytes/,
      );
      expect(stopped.stderr).toContain(`${REMEDY} to 2097152 or more`);
      expect(sizesOf(stopped)).toEqual([UNDER, 2]);
      expect(sizesOf(await reader.drain(RAISED))).toEqual([3, OVER, 5]);
    },
  );

  test('a statement past the limit is refused, and followed once the limit is raised', async () => {
    const reader = await streaming();
    await reader.sql(`${compress(true)} ALTER TABLE t /* ${'x'.repeat(OVER)} */ ADD w INT FIRST;
      INSERT INTO t VALUES (0, 1, 'x')`);
    expect((await reader.fail()).stderr).toMatch(
      /The statement at binlog\.\d+:\d+ has 1050\d+ bytes/,
    );
    expect(envelopesOf(await reader.drain(RAISED))).toMatchObject([{ after: { w: 0, v: 'x' } }]);
  });
});

describe('on MariaDB', () => {
  const { streaming } = on('mariadb-11.8');

  test('the statement behind a change counts only if records show it', async () => {
    const reader = await streaming();
    await reader.sql(`INSERT INTO t VALUES (1, LEFT('${'x'.repeat(OVER)}', 1))`);
    const { stderr } = await reader.fail({ 'include.query': true });
    expect(stderr).toMatch(/The statement behind the change to shop\d+\.t at/);
    expect(sizesOf(await reader.drain())).toEqual([1]);
  });

  test('a row past the limit is not held, and can be skipped', async () => {
    const reader = await streaming();
    await reader.sql(insert(1, 128 << 20) + insert(2, 2));
    expect(peakMegabytes(await reader.fail())).toBeLessThan(200);
    const args = ['position', 'set', '--next', '--yes'];
    const move = startGateway({ dir: reader.dir, args });
    await move.exited;
    expect(move.exitCode).toBe(0);
    expect(sizesOf(await reader.drain())).toEqual([2]);
  });
});

describe('on MySQL', () => {
  const { compress, streaming } = on('8.4');

  test('a transaction that is past the limit even when compressed is refused', async () => {
    const reader = await streaming();
    const noise = Array.from({ length: 1500 }, (_, id) => `(${id}, HEX(RANDOM_BYTES(1000)))`);
    await reader.sql(`${compress(true)} INSERT INTO t VALUES ${noise.join()}`);
    expect((await reader.fail()).stderr).toMatch(
      /The compressed transaction at binlog\.\d+:\d+ has/,
    );
    expect(sizesOf(await reader.drain(RAISED))).toHaveLength(1500);
  });

  test('a snapshot stops at the row, and is completed once the limit is raised', async () => {
    const reader = await createReader(
      servers['8.4'],
      TABLES + insert(1, UNDER) + insert(2, OVER),
      LOW,
    );
    expect((await reader.fail()).stderr).toContain(`A row of ${reader.database}.t is ${REMEDY}`);
    const narrow = { 'column.exclude.list': '.*v', 'tailrace.pipeline.name': 'narrow' };
    expect(envelopesOf(await reader.drain(narrow))).toHaveLength(2);
    expect(sizesOf(await reader.drain(RAISED))).toEqual([UNDER, OVER]);
  });

  test('so does the backfill of an added table', async () => {
    const reader = await streaming(insert(1, OVER, 'other'));
    const added = { 'table.exclude.list': 'none' };
    const { stderr } = await reader.fail(added);
    expect(stderr).toContain(`A row of ${reader.database}.other is ${REMEDY}`);
    expect(stderr).not.toContain('tried again');
    expect(sizesOf(await reader.drain({ ...added, ...RAISED }))).toEqual([OVER]);
  });

  test('neither a requested backfill nor a signal past the limit stops the stream', async () => {
    const signals = `CREATE DATABASE ops; CREATE TABLE ops.s (id TEXT, type TEXT, data LONGTEXT);`;
    const properties = { 'snapshot.mode': 'no_data', 'signal.data.collection': 'ops.s' };
    const reader = await streaming(signals + insert(1, OVER), properties);
    await reader.sql(`INSERT INTO ops.s VALUES ('a', 'log', REPEAT('x', ${OVER})),
      ('b', 'log', REPEAT('x', 300000)), ('c', 'execute-snapshot', '{"data-collections":["shop.*"]}');
      ${insert(2, 2)}`);
    const gateway = await reader.drain();
    expect(gateway.stderr).toMatch(/A signal is refused. The change at .* over the limit/);
    expect(gateway.stderr).toContain('A signal is refused. Its data is larger than 256 KiB');
    expect(gateway.stderr).toContain(`A row of ${reader.database}.t is ${REMEDY}`);
    expect(sizesOf(gateway)).toEqual([2]);
  });
});
