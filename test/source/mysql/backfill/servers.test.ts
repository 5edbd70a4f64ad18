import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { changesOf, createItems, idsOf, insertItems, killReaders } from '../../../e2e/harness.js';
import { PLAIN, range, series, SERVERS, tap, tapOnce, useMysql } from '../../../e2e/harness.js';
import { openCapture } from '../capture.js';
import { fold, Pipeline, readsOf } from './harness.js';

const HIGH_WATERMARK = /SHOW (BINARY LOG|MASTER) STATUS/;
const CHUNK = 'SELECT `id`,`pad`';

describe.each(SERVERS)('%s', (_, options) => {
  const isMariaDb = options.version !== undefined;
  const mysql = useMysql({ ...options, args: isMariaDb ? [] : ['--performance-schema=ON'] });
  const table = () => mysql.shop('SELECT * FROM items ORDER BY id');

  test('an idle server is backfilled in key order, also after a rotation and a restart of ours', async () => {
    await mysql.shop(createItems() + insertItems(1, 3000, { size: 5 }));
    const pipeline = await new Pipeline(mysql).start();
    const first = await pipeline.backfill();
    expect(idsOf(first)).toEqual(range(1, 3000));
    expect(new Set(first.map(({ value }) => value.source.snapshot))).toEqual(
      new Set(['incremental']),
    );
    const second = await pipeline.backfill();
    expect(new Set([...first, ...second].map(({ id }) => id)).size).toBe(6000);

    await mysql.sql('FLUSH BINARY LOGS');
    expect(await pipeline.backfill()).toHaveLength(3000);
    await pipeline.kill();
    await mysql.sql('FLUSH BINARY LOGS');
    await pipeline.start({ 'snapshot.max.threads': 3 });
    expect(idsOf(await pipeline.backfill())).toEqual(range(1, 3000));
  });

  test('what changes between a SELECT and its watermark is not overwritten', async () => {
    await mysql.shop(createItems() + insertItems(1, 8, { size: 1 }));
    await mysql.shop(
      `XA START 'x'; UPDATE items SET pad = 'xa' WHERE id = 5; XA END 'x'; XA PREPARE 'x'`,
    );
    let hasSelected = false;
    let done;
    const change = () =>
      mysql.shop(`UPDATE items SET pad = 'new' WHERE id = 1; DELETE FROM items WHERE id = 2;
        UPDATE items SET id = 30 WHERE id = 3; BEGIN; DELETE FROM items WHERE id = 4; ROLLBACK;
        ${locks ? '' : `XA COMMIT 'x'`}`);
    // A locking read would wait for it.
    const locks = options.gtids === false;
    if (locks) await mysql.shop(`XA COMMIT 'x'`);
    const proxy = await tap(mysql, (query) => {
      hasSelected ||= query.includes(CHUNK);
      return hasSelected && HIGH_WATERMARK.test(query) ? (done ??= change()) : undefined;
    });
    const pipeline = await new Pipeline(proxy, PLAIN).start();
    const records = await pipeline.backfill();
    expect(idsOf(readsOf(records))).toEqual(locks ? [4, 5, 6, 7, 8] : [4, 6, 7, 8]);
    expect(fold(records)).toEqual(await table());
  });

  const waitsForLock = async () =>
    (await mysql.sql(`SELECT 1 FROM performance_schema.data_lock_waits`)).length > 0;

  /** Holds a commit between the binlog and the engine, as a semi-synchronous primary does. */
  async function holdCommit(sql) {
    const prefix = `rpl_semi_sync_${isMariaDb ? 'master' : 'source'}`;
    if (!isMariaDb)
      await mysql.sql(`INSTALL PLUGIN ${prefix} SONAME 'semisync_source.so'`).catch(() => {});
    await mysql.sql(`SET GLOBAL ${prefix}_wait_point = AFTER_SYNC, GLOBAL ${prefix}_timeout = 600000;
      SET GLOBAL ${prefix}_enabled = ON`);
    const committed = mysql.shop(sql);
    const release = async () => {
      await mysql.sql(`SET GLOBAL ${prefix}_enabled = OFF`);
      await committed;
    };
    onTestFinished(release);
    return release;
  }

  test.for([
    ['incremental', {}],
    ['by a surrogate key', { 'surrogate-key': 'rank' }],
    ['blocking', { type: 'blocking' }],
  ])('a change that is streamed but not yet visible is not overwritten: %s', async ([, more]) => {
    await mysql.shop(`CREATE TABLE items (id INT PRIMARY KEY, pad TEXT, \`rank\` INT, KEY (\`rank\`));
      INSERT INTO items SELECT n, 'old', n FROM ${series(1, 200)}`);
    let polls = 0;
    const proxy = await tap(mysql, (query) => {
      if (/WAIT_FOR_EXECUTED|binlog\\_snapshot/.test(query)) polls++;
    });
    const pipeline = await new Pipeline(proxy, PLAIN).start();
    const release = await holdCommit(`UPDATE items SET pad = 'new' WHERE id = 1`);
    await pipeline.until('the update', () => pipeline.records.length > 0);
    expect(await mysql.shop('SELECT pad FROM items WHERE id = 1')).toEqual([{ pad: 'old' }]);

    polls = 0;
    await pipeline.request(['shop.items'], more);
    await pipeline.until(
      'it waits, or has read',
      () =>
        readsOf(pipeline.records).length > 0 ||
        (options.gtids === false ? waitsForLock() : polls > 1),
    );
    await release();
    await pipeline.finished();
    expect(fold(pipeline.records)).toEqual(await table());
  });

  test('a row that is streamed but not yet visible is missed by neither a restart nor verify', async () => {
    await mysql.shop(createItems() + insertItems(1, 2, { size: 1 }));
    let polls = 0;
    const proxy = await tap(mysql, (query) => {
      if (/WAIT_FOR_EXECUTED|binlog\\_snapshot/.test(query)) polls++;
    });
    const pipeline = await new Pipeline(mysql).start();
    const release = await holdCommit(`INSERT INTO items VALUES (3, '')`);
    await pipeline.until('the insert', () => pipeline.records.length > 0);
    await pipeline.kill();
    await pipeline.start();
    const { source } = await openCapture(proxy, { ...PLAIN, 'database.include.list': 'shop' });
    const audit = await (await source.auditing()).connect(pipeline.saved);
    onTestFinished(() => audit.close());
    await audit.tables(pipeline.saved);
    const rows = [];
    const read = async () => {
      for await (const { records } of audit.rows(pipeline.saved, ['shop.items']))
        rows.push(...records);
    };
    const reading = read();
    await pipeline.until(
      'it waits, or has read',
      () => rows.length > 0 || (options.gtids === false ? waitsForLock() : polls > 1),
    );
    await release();
    await reading;
    expect(rows).toHaveLength(3);
    await mysql.shop(`INSERT INTO items VALUES (4, '')`);
    await pipeline.until('the next insert', () => pipeline.records.length > 1);
    expect(changesOf(pipeline.records)).toEqual(['c3', 'c4']);
  });

  test('the stream does not wait for a slow chunk', async () => {
    await mysql.shop(createItems() + insertItems(1, 3, { size: 1 }));
    const proxy = await tapOnce(mysql, CHUNK, async () => {
      await mysql.shop(`UPDATE items SET pad = 'new' WHERE id = 2`);
      await pipeline.until('the update', () => pipeline.records.length > 0);
    });
    const pipeline = await new Pipeline(proxy, PLAIN).start();
    expect(changesOf(await pipeline.backfill())).toEqual(['u2', 'r1', 'r3']);
  });

  test('with no right to lock, the first snapshot is read beside the stream', async () => {
    await mysql.shop(`${createItems()} ${insertItems(1, 2000, { size: 1 })}
      CREATE TABLE keyless (id INT); INSERT INTO keyless VALUES (1), (1);
      DROP USER IF EXISTS modest; CREATE USER modest IDENTIFIED BY 'modest-secret';
      GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO modest; GRANT SELECT, LOCK TABLES ON shop.* TO modest`);
    const queries = [];
    const pipeline = new Pipeline(await tap(mysql, (query) => void queries.push(query)), {
      ...PLAIN,
      'snapshot.mode': 'initial',
      'database.user': 'modest',
      'database.password': 'modest-secret',
    });
    pipeline.afterFirstRows(() =>
      mysql.shop(`SET lock_wait_timeout = 1; UPDATE items SET pad = 'new' WHERE id IN (1, 2000)`),
    );
    await pipeline.catchUp();
    await pipeline.catchUp();
    expect(fold(pipeline.records)).toEqual(await table());
    expect(pipeline.records.filter(({ topic }) => topic.endsWith('keyless'))).toHaveLength(2);
    expect(queries.join()).not.toContain('LOCK TABLES');
    const types = pipeline.notifications.map(({ aggregate, type }) => `${aggregate} ${type}`);
    expect([types[0], types.at(-1)]).toEqual([
      'Initial Snapshot STARTED',
      'Initial Snapshot COMPLETED',
    ]);
  });

  test.for([1, 2, 3])(
    'random writes, DDL, signals and kills end in the table: seed %i',
    async (seed) => {
      const dice = fc.sample(fc.noBias(fc.nat(1_000_000)), { seed, numRuns: 4000 });
      const random = (below) => dice.pop() % below;
      await mysql.shop(`CREATE TABLE items (shelf VARCHAR(3), id INT, version INT NOT NULL, grp INT, PRIMARY KEY (shelf, id));
      INSERT INTO items SELECT ELT(n % 3 + 1, 'a', 'B', 'c'), n, 0, NULLIF(n % 7, 0) FROM ${series(1, 1500)};
      CREATE TABLE signals (id VARCHAR(42) PRIMARY KEY, type VARCHAR(32), data VARCHAR(2048))`);
      const pipeline = new Pipeline(mysql, {
        'snapshot.mode': seed === 1 ? 'initial' : 'no_data',
        'snapshot.max.threads': seed,
        'incremental.snapshot.chunk.size': 40,
        'signal.data.collection': 'shop.signals',
        'table.include.list': 'shop.items',
        'errors.max.retries': -1,
      });
      const checkpoints = [];
      pipeline.onBatch = (records, { mustSave }) => {
        if (mustSave) checkpoints.length = 0;
        checkpoints.push(pipeline.saved);
        if (records[0]?.value?.source.snapshot === 'first') pipeline.interrupt();
      };
      await pipeline.start();
      const writer = await mysql.connect('shop');
      onTestFinished(() => writer.end());
      let [ids, columns, sent] = [1500, 0, 0];
      const signal = (type, data) =>
        writer.query('INSERT INTO signals VALUES (?, ?, ?)', [++sent, type, JSON.stringify(data)]);
      const request = (more) =>
        signal('execute-snapshot', { 'data-collections': ['shop.items'], ...more });
      const some = () => `id % 97 = ${random(97)}`;
      const change = (set) => writer.query(`UPDATE items SET version = version + 1${set}`);
      const restart = async () => {
        await pipeline.kill();
        // Exactly once resumes at the last batch; otherwise at any since the last that had to be saved.
        if (seed === 3) pipeline.saved = checkpoints[random(checkpoints.length)] ?? pipeline.saved;
        checkpoints.length = 0;
        await pipeline.start();
      };
      const actions = [
        [30, () => change(` WHERE ${some()}`)],
        [10, () => change(`, grp = ${random(7)} WHERE ${some()}`)],
        [10, () => change(`, id = ${++ids} WHERE id = ${random(ids)}`)],
        [10, () => change(`, shelf = '${'aAbBcC'[random(6)]}' WHERE ${some()}`)],
        [10, () => writer.query(`DELETE FROM items WHERE id = ${random(ids)}`)],
        [
          10,
          () => writer.query(`INSERT INTO items (shelf, id, version) VALUES ('a', ${++ids}, 0)`),
        ],
        [2, () => writer.query(`ALTER TABLE items ADD extra${++columns} INT FIRST`)],
        [2, () => request(random(2) ? { 'surrogate-key': 'grp' } : {})],
        [1, () => signal('pause-snapshot')],
        [4, () => signal('resume-snapshot')],
        [4, restart],
        [1, () => killReaders(mysql)],
      ].flatMap(([weight, action]) => Array.from({ length: weight }, () => action));

      if (seed === 1) await restart();
      else await request(seed === 2 ? { 'surrogate-key': 'grp' } : {});
      for (let step = 0; step < 150; step++) await actions[random(actions.length)]();
      await signal('resume-snapshot');
      await pipeline.catchUp();

      const essence = (rows) =>
        rows.map(({ shelf, id, version, grp }) => [shelf, id, version, grp]);
      expect(essence(fold(pipeline.records))).toEqual(essence(await table()));
      if (seed === 3) return;
      const highest = new Map();
      const backwards = pipeline.records.filter(({ value }) => {
        if (!value?.after) return false;
        const { id, version } = value.after;
        const known = highest.get(id) ?? -1;
        highest.set(id, Math.max(known, version));
        return value.op === 'r' ? version < known : version <= known;
      });
      expect(backwards).toEqual([]);
    },
  );
});
