import { afterEach, expect, test } from 'vitest';
import { parseGtidSet } from '../../../../src/source/mysql/binlog/gtid-set.js';
import { verifyPosition } from '../../../../src/source/mysql/server/verify-position.js';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { startProxy } from '../../../../tools/servers/proxy.js';
import { until } from '../../../../tools/support/until.js';
import { fold, Pipeline, readsOf } from '../backfill/harness.js';
import {
  changesOf,
  createReader,
  envelopesOf,
  FLAVOURS,
  purgeBinlog,
  untilChange,
} from './reader.js';

const TABLE = 'CREATE TABLE t (id INT PRIMARY KEY)';
const insert = (id) => `INSERT INTO t (id) VALUES (${id});`;
const hosts = (...list) => ({
  'database.hostname': list.map(({ port }) => `127.0.0.1:${port}`).join(),
});

const servers = [];
afterEach(() => Promise.all(servers.splice(0).map((server) => server.stop())));

async function start(options) {
  const server = await startMysql(options);
  servers.push(server);
  return server;
}

async function startReplica(source, serverId) {
  const { version, port } = source;
  const isMariaDb = version.startsWith('mariadb');
  const replica = await start({
    version,
    serverId,
    args: isMariaDb ? ['--log-slave-updates'] : [],
  });
  const link = isMariaDb
    ? "CHANGE MASTER TO MASTER_HOST='127.0.0.1', MASTER_USER='root', MASTER_USE_GTID=slave_pos, MASTER_PORT="
    : "CHANGE REPLICATION SOURCE TO SOURCE_HOST='127.0.0.1', SOURCE_USER='root', SOURCE_AUTO_POSITION=1, SOURCE_PORT=";
  // With a rotation, so that no file name or offset is the same on both.
  await replica.sql(`FLUSH LOCAL BINARY LOGS; ${link}${port}; START REPLICA`);
  return replica;
}

function untilReplicated(replica, { database }, id) {
  const sql = `SELECT 1 FROM ${database}.t WHERE id = ${id}`;
  return until(`row ${id} on the replica`, () =>
    replica.sql(sql).then(
      (rows) => rows.length,
      () => 0,
    ),
  );
}

test.each(FLAVOURS)(
  'on %s, a backfill carries on from an idle replica, and under its writes',
  async (version) => {
    const primary = await start({ version });
    const replica = await startReplica(primary, 2);
    const rows = Array.from({ length: 50 }, (_, index) => `(${index + 1}, 0)`);
    await primary.sql(`CREATE DATABASE shop; USE shop; CREATE TABLE t (id INT PRIMARY KEY, n INT);
    INSERT INTO t VALUES ${rows.join()}`);
    const pipeline = await new Pipeline(primary, { 'incremental.snapshot.chunk.size': 10 }).start();
    pipeline.afterFirstRows(() => pipeline.interrupt());
    await pipeline.request(['shop.t']);
    await pipeline.until('the first chunk', () => pipeline.isOver);
    await untilReplicated(replica, { database: 'shop' }, 50);

    pipeline.afterFirstRows(async () => {
      await primary.sql(
        'UPDATE t SET n = 1 WHERE id % 5 = 0; INSERT INTO t VALUES (51, 0)',
        'shop',
      );
      await untilReplicated(replica, { database: 'shop' }, 51);
    });
    await pipeline.catchUp(hosts(replica));
    await pipeline.catchUp(hosts(replica));
    expect(fold(pipeline.records, 't')).toEqual(await primary.sql('SELECT * FROM shop.t'));
    const read = readsOf(pipeline.records).map(({ key }) => key.id);
    expect(new Set(read).size).toBe(read.length);
  },
);

test.each(FLAVOURS)(
  'on %s, a promoted replica carries on with nothing lost, and one that fell behind is refused',
  async (version) => {
    const primary = await start({ version });
    const [stale, heir] = await Promise.all([startReplica(primary, 2), startReplica(primary, 3)]);
    const reader = await createReader(primary, TABLE);
    const idle = await createReader(primary, TABLE, { 'database.server.id': 78 });
    const onReplica = { ...hosts(heir), 'database.server.id': 79 };
    await reader.sql(insert(1));
    await Promise.all([stale, heir].map((replica) => untilReplicated(replica, reader, 1)));
    await stale.sql('STOP REPLICA');
    await idle.drain(onReplica);

    // Cut off from all but the stale one, the gateway misses the primary's last transactions.
    const [toPrimary, toHeir] = await Promise.all(
      [primary, heir].map(({ port }) => startProxy(port)),
    );
    servers.push(toPrimary, toHeir);
    const gateway = await reader.follow(hosts(toPrimary, stale, toHeir));
    await reader.sql(`XA START 'x'; ${insert(9)} XA END 'x'; XA PREPARE 'x'`);
    await reader.sql(insert(2));
    await untilChange(gateway, 'c 2');
    // Its own transactions take the stale one past our sequence numbers.
    await stale.sql([101, 102, 103, 104, 105, 106].map(insert).join(''), reader.database);
    for (const proxy of [toHeir, toPrimary]) proxy.cut({ refuse: true });
    await idle.sql(insert(7));
    await reader.sql(insert(3));
    await untilReplicated(heir, reader, 3);
    await primary.kill();
    await heir.sql(
      `STOP REPLICA; XA COMMIT 'x'; ALTER TABLE t ADD n INT DEFAULT 5; ${insert(4)}`,
      reader.database,
    );
    toHeir.resume();
    await untilChange(gateway, 'c 4,5');
    expect(await gateway.kill()).toBe(0);
    expect(changesOf(gateway)).toEqual(['r 1', 'c 2', 'c 3', 'c 9', 'c 4,5']);

    expect(changesOf(await idle.drain(onReplica))).toEqual(['c 7']);
    const refused = await reader.fail(hosts(stale));
    expect(refused.stderr).toContain('lacks transactions that have been delivered');
    expect(refused.lines).toEqual([]);
  },
);

test('gaps, tags and purged GTIDs are kept, and a new UUID is read from its start', async () => {
  const mysql = await start({ version: '9' });
  const [a, b] = ['a', 'b'].map((digit) => `${digit.repeat(8)}-0000-0000-0000-${digit.repeat(12)}`);
  const as = (gtid, id) => `SET gtid_next = '${gtid}'; ${insert(id)}`;
  const reader = await createReader(mysql, TABLE, { 'snapshot.mode': 'no_data' });
  await reader.sql(as(`${a}:1`, 1) + as(`${a}:5`, 2) + as(`${a}:job:7`, 3));
  await purgeBinlog(mysql);
  await reader.drain();
  const gtids = [`${a}:3`, `${b}:1`, `${a}:job:1`, `${b}:z_9:9223372036854775806`];
  await reader.sql(gtids.map((gtid, index) => as(gtid, 10 + index)).join(''));
  expect(envelopesOf(await reader.drain()).map(({ source }) => source.gtid)).toEqual(gtids);
  await reader.sql(as(`${a}:2`, 20));
  expect(changesOf(await reader.drain())).toEqual(['c 20']);
});

test("MariaDB's domains are each resumed from their own place", async () => {
  const reader = await createReader(await start({ version: 'mariadb-10.11' }), TABLE);
  const inDomain = (domain, id) => `SET gtid_domain_id = ${domain}; ${insert(id)}`;
  await reader.sql(inDomain(7, 1) + inDomain(7, 2));
  await reader.drain();
  await reader.sql(inDomain(4294967295, 3) + inDomain(7, 4) + inDomain(0, 5));
  expect(changesOf(await reader.drain())).toEqual(['c 3', 'c 4', 'c 5']);
  await reader.sql(inDomain(4294967295, 6));
  expect(changesOf(await reader.drain())).toEqual(['c 6']);
});

test('without GTIDs, files are followed past 999999, a new name and reused table ids, on one server only', async () => {
  const mysql = await start({ version: '8.0', gtids: false, args: ['--log-bin-index=files'] });
  await mysql.sql('RESET MASTER TO 999999');
  const others = 'CREATE TABLE u (a CHAR(1), b CHAR(1)); CREATE TABLE m (id INT) ENGINE=MEMORY';
  const reader = await createReader(mysql, `${TABLE}; ${others}`);
  await reader.drain();
  await reader.sql(`${insert(1)} FLUSH BINARY LOGS; ${insert(2)} INSERT INTO m VALUES (5)`);
  await mysql.restart(['--log-bin=another']);
  await reader.sql(`INSERT INTO u VALUES ('a', 'b'); ${insert(3)} SELECT * FROM m`);
  const gateway = await reader.drain();
  expect(changesOf(gateway)).toEqual(['c 1', 'c 2', 'c 5', 'c a,b', 'c 3', 't']);
  const files = envelopesOf(gateway).map(({ source }) => source.file);
  expect([...new Set(files)]).toEqual(['binlog.999999', 'binlog.1000000', 'another.000001']);

  const other = await start({ version: 'mariadb-10.11' });
  expect((await reader.fail(hosts(other))).stderr).toContain(
    'Without GTIDs a position means nothing',
  );
  await reader.sql(insert(4));
  expect(changesOf(await reader.drain(hosts(other, mysql)))).toEqual(['c 4']);
});

test.each([
  ['mysql', 'aaaaaaaa-0000-0000-0000-000000000001:1-4', 'aaaaaaaa-0000-0000-0000-000000000001:5'],
  ['mariadb', '0-1-4', '0-1-5'],
])(
  'a %s server that lacks a half-delivered transaction is refused',
  async (flavour, gtids, gtid) => {
    const server = {
      connector: { address: 'db:3306' },
      usesGtids: true,
      isMariaDb: flavour === 'mariadb',
      gtidSet: (text) => parseGtidSet(flavour, text),
    };
    const verifying = verifyPosition(
      server,
      { value: async () => gtids },
      { byGtid: true, gtids, partial: { gtid } },
    );
    await expect(verifying).rejects.toThrow(`that have been delivered: ${gtid}.`);
  },
);
