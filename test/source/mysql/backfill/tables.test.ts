import { describe, expect, test } from 'vitest';
import { changesOf, createItems, distinct, idsOf, insertItems } from '../../../e2e/harness.js';
import { PLAIN, range, series, tap, useMysql } from '../../../e2e/harness.js';
import { openCapture } from '../capture.js';
import { fold, Pipeline, readsOf, where } from './harness.js';

const mysql = useMysql();
const table = (name = 'items') => mysql.shop(`SELECT * FROM ${name} ORDER BY id`);
const SMALL_CHUNKS = { 'incremental.snapshot.chunk.size': 10 };
/** A tap that writes at the start of a view would wait for the lock at our first start. */
const UNLOCKED = { ...PLAIN, 'snapshot.locking.mode': 'none' };

/** Runs `sql` after the first chunk has been selected, and before its window closes. */
async function backfillAcross(sql, properties = {}, more = {}) {
  let [hasSelected, done] = [false];
  const proxy = await tap(mysql, (query) => {
    hasSelected ||= /SELECT .*`pad`/.test(query);
    return hasSelected && query.includes('LOG STATUS') ? (done ??= mysql.shop(sql)) : undefined;
  });
  const pipeline = await new Pipeline(proxy, { ...PLAIN, ...properties }).start();
  return pipeline.backfill(undefined, more);
}

describe('keys', () => {
  test.for([
    ['VARCHAR(5)', `'a'`, `'B'`],
    ['CHAR(5) CHARSET latin1', `'é '`, `'ö'`],
    ['BINARY(4)', `x'ff00'`, `x'fe00'`],
    ['BIGINT UNSIGNED', '18446744073709551614', '18446744073709551615'],
    ['DECIMAL(30,2) ZEROFILL', '100000000000000000000.01', '100000000000000000000.02'],
    ['DATETIME(6)', `'2020-01-01 00:00:00.000001'`, `'2020-01-01 00:00:00.000002'`],
    ['DATE', `'2020-00-01'`, `'2020-00-02'`],
    ['TIMESTAMP(3)', `'2020-01-01 00:00:00.5'`, `'2020-01-01 00:00:01'`],
    ['TIME', `'00:00:01'`, `'01:00:00'`],
    [`ENUM('z', 'a')`, `'z'`, `'a'`],
    ['BIT(9)', '1', '257'],
    ['YEAR', '1999', '2000'],
  ])('a change evicts its own row and no other: %s', async ([type, changed, other]) => {
    await mysql.shop(`SET sql_mode = ''; CREATE TABLE items (k ${type}, n INT, id INT, pad TEXT, PRIMARY KEY (k, n));
      INSERT INTO items VALUES (${changed}, 0, 1, ''), (${other}, 0, 2, '')`);
    // Under these modes, different keys are sent alike.
    const rounding = { 'decimal.handling.mode': 'double', 'time.precision.mode': 'connect' };
    const records = await backfillAcross(`UPDATE items SET pad = 'new' WHERE id = 1`, rounding);
    expect(records.map(({ value }) => value.op + value.after.id)).toEqual(['u1', 'r2']);
  });

  test('a key that changes only in letter case leaves no row behind', async () => {
    await mysql.shop(
      `CREATE TABLE items (id CHAR(1) PRIMARY KEY, pad TEXT); INSERT INTO items VALUES ('a', '')`,
    );
    expect(changesOf(await backfillAcross(`UPDATE items SET id = 'A'`))).toEqual([
      'da',
      '-a',
      'cA',
    ]);
  });

  test.for([1, 3])(
    'a surrogate key with ties and NULLs reads each row once, on %i threads',
    async (threads) => {
      await mysql.shop(`CREATE TABLE items (id INT PRIMARY KEY, grp INT);
      INSERT INTO items SELECT n, NULLIF(n % 3, 0) FROM ${series(1, 100)}`);
      const properties = { ...SMALL_CHUNKS, 'snapshot.max.threads': threads };
      const pipeline = await new Pipeline(mysql, properties).start();
      const records = await pipeline.backfill(undefined, { 'surrogate-key': 'GRP' });
      expect(idsOf(records)).toEqual(
        idsOfRows(await mysql.shop('SELECT id FROM items ORDER BY grp, id')),
      );
    },
  );

  test('a table without a key is read whole, with no row both read and streamed', async () => {
    await mysql.shop(
      `CREATE TABLE items (id INT, pad TEXT); INSERT INTO items VALUES (1, ''), (1, '')`,
    );
    let views = 0;
    const proxy = await tap(mysql, (query) =>
      query.includes('START TRANSACTION') && ++views === 2
        ? mysql.shop(insertItems(2, 2))
        : undefined,
    );
    const pipeline = await new Pipeline(proxy, UNLOCKED).start();
    pipeline.afterFirstRows(() => mysql.shop(insertItems(3, 3)));
    await pipeline.backfill();
    await pipeline.catchUp();
    const changes = pipeline.records.map(({ value }) => value.op + value.after.id);
    expect(changes).toEqual(['c2', 'r1', 'r1', 'r2', 'c3']);
  });

  test('one that is never quiet is read all the same, and its later changes follow', async () => {
    await mysql.shop(`CREATE TABLE items (id INT, pad INT); INSERT INTO items VALUES (1, 0)`);
    const proxy = await tap(mysql, (query) =>
      query.includes('START TRANSACTION')
        ? mysql.shop('UPDATE items SET pad = pad + 1')
        : undefined,
    );
    const pipeline = await new Pipeline(proxy, UNLOCKED).start();
    expect(readsOf(await pipeline.backfill())).toHaveLength(1);
    await pipeline.catchUp();
    expect(fold(pipeline.records)).toEqual(await table());
  });
});

const idsOfRows = (rows) => rows.map(({ id }) => id);

describe('changes inside a window', () => {
  const fill = () =>
    mysql.shop(`CREATE TABLE items (id INT PRIMARY KEY, n INT, pad TEXT);
      INSERT INTO items VALUES (1, 0, 'a'), (2, 0, 'b'), (3, 0, 'c')`);

  test('an image without its BLOBs is completed from the chunk', async () => {
    await fill();
    const records = await backfillAcross(`SET binlog_row_image = NOBLOB;
      UPDATE items SET n = 1 WHERE id < 3; UPDATE items SET pad = 'new' WHERE id = 2; UPDATE items SET n = 2 WHERE id = 1`);
    expect(idsOf(readsOf(records))).toEqual([1, 3]);
    expect(fold(records)).toEqual(await table());
  });

  test('a skipped update still gives the newest row, and a skipped delete none', async () => {
    await fill();
    const records = await backfillAcross(
      `UPDATE items SET n = 1, pad = NULL WHERE id = 1; DELETE FROM items WHERE id = 2`,
      { 'skipped.operations': 'u,d' },
    );
    expect(changesOf(records)).toEqual(['r1', 'r3']);
    expect(fold(records)).toEqual(await table());
  });

  test('a row that leaves the row filter is not brought back', async () => {
    await fill();
    const records = await backfillAcross(`UPDATE items SET n = 1 WHERE id = 1`, {
      'tailrace.row.filter.shop.items': 'n = 0',
    });
    expect(changesOf(records)).toEqual(['d1', '-1', 'r2', 'r3']);
  });

  test.for([
    `TRUNCATE items; INSERT INTO items VALUES (2, 9, '')`,
    `ALTER TABLE items CHANGE n m INT FIRST, ADD added INT DEFAULT 7`,
    `CREATE TABLE next SELECT id, 5 AS n, pad FROM items; ALTER TABLE next ADD PRIMARY KEY (id);
      RENAME TABLE items TO old, next TO items`,
  ])('a chunk is read again after %s', async (sql) => {
    await fill();
    const records = await backfillAcross(sql, { 'table.include.list': 'shop.items' });
    expect(fold(records)).toEqual(await table());
  });

  test('a renamed table is read under its new name', async () => {
    await fill();
    const records = await backfillAcross('RENAME TABLE items TO renamed');
    expect(records).toHaveLength(3);
    expect(fold(records, 'renamed')).toEqual(await table('renamed'));
  });

  test('a bulk change too large to remember still evicts exactly its rows', async () => {
    await mysql.shop(`CREATE TABLE items (id VARCHAR(700) PRIMARY KEY, pad TEXT);
      INSERT INTO items VALUES ('1', ''), ('2', ''), ('3', '')`);
    const records = await backfillAcross(`DELETE FROM items WHERE id = '1';
      INSERT INTO items SELECT CONCAT(REPEAT('x', 690), n), '' FROM ${series(1, 6000)};
      DELETE FROM items WHERE id = '3'`);
    expect(idsOf(readsOf(records))).toEqual(['2']);
  });

  test('a change between two batches of one chunk evicts its row too', async () => {
    await mysql.shop(createItems() + insertItems(1, 20, { size: 150_000 }));
    const pipeline = await new Pipeline(mysql).start();
    pipeline.afterFirstRows(() => mysql.shop(`DELETE FROM items WHERE id = 20`));
    await pipeline.backfill();
    await pipeline.catchUp();
    expect(idsOfRows(fold(pipeline.records))).toEqual(range(1, 19));
  });
});

describe('chunks', () => {
  test.for([1, 2])(
    'rows far larger than the first are cut by bytes, on %i threads',
    async (threads) => {
      await mysql.shop(
        createItems() +
          insertItems(1, 5) +
          insertItems(6, 17, { size: 1_000_000 }) +
          insertItems(18, 40),
      );
      const selects = [];
      const proxy = await tap(mysql, (query) => selects.push(query));
      const properties = {
        ...PLAIN,
        'snapshot.max.threads': threads,
        'incremental.snapshot.chunk.size': 30,
      };
      const pipeline = await new Pipeline(proxy, properties).start();
      expect(idsOf(await pipeline.backfill())).toEqual(range(1, 40));
      expect(selects.join()).toContain('`id` > 10 ');
    },
  );

  test('each batch can be resumed from, with nothing repeated', async () => {
    await mysql.shop(createItems() + insertItems(1, 2000, { size: 1 }));
    const pipeline = await new Pipeline(mysql).start();
    pipeline.onBatch = (records) => records.length > 0 && pipeline.interrupt();
    await pipeline.request();
    await pipeline.until('rows', () => pipeline.isOver);
    let runs = 1;
    for (; pipeline.saved.position.backfill; runs++) await pipeline.catchUp();
    expect(runs).toBeGreaterThan(3);
    expect(idsOf(pipeline.records)).toEqual(range(1, 2000));
  });

  test('a rate limit makes chunks small', async () => {
    await mysql.shop(createItems() + insertItems(1, 60, { size: 1 }));
    for (const mode of ['initial', 'no_data']) {
      const properties = { 'tailrace.snapshot.max.rows.per.second': 100, 'snapshot.mode': mode };
      const pipeline = new Pipeline(mysql, properties);
      const sizes = [];
      pipeline.onBatch = ({ length }) => length > 0 && sizes.push(length);
      await pipeline.start();
      if (mode === 'no_data') await pipeline.backfill();
      await pipeline.kill();
      expect(sizes).toEqual([25, 25, 10]);
    }
  });

  test('a lost connection of a chunk is tried again, while the stream stays up', async () => {
    await mysql.shop(createItems() + insertItems(1, 30));
    let selects = 0;
    const proxy = await tap(mysql, (query, client) => {
      if (query.includes('`pad`') && ++selects === 2) client.destroy();
    });
    const pipeline = await new Pipeline(proxy, { ...PLAIN, ...SMALL_CHUNKS }).start();
    expect(idsOf(await pipeline.backfill())).toEqual(range(1, 30));
    expect(selects).toBeGreaterThan(4);
  });
});

describe('signals', () => {
  const typesOf = ({ notifications }) =>
    notifications.filter(({ type }) => !/SKIPPED|PROGRESS/.test(type)).map(({ type }) => type);
  const fill = () => mysql.shop(createItems() + insertItems(1, 30) + createItems('extra'));

  test('notifications follow each table', async () => {
    await fill();
    const pipeline = await new Pipeline(mysql, SMALL_CHUNKS).start();
    await pipeline.request(['shop.items', 'SHOP.e.*'], {}, 'mine');
    await pipeline.finished();
    const data_collections = 'shop.items,shop.extra';
    const scanned = (name, rows, status) => [
      'TABLE_SCAN_COMPLETED',
      { data_collections, scanned_collection: name, total_rows_scanned: rows, status },
    ];
    const mine = pipeline.notifications.filter(({ id }) => id === 'mine');
    expect(distinct(mine.map(({ aggregate }) => aggregate))).toEqual(['Incremental Snapshot']);
    const once = mine.filter(({ type }, index) => type !== 'IN_PROGRESS' || index === 1);
    expect(once.map(({ type, details }) => [type, details])).toEqual([
      ['STARTED', { data_collections }],
      [
        'IN_PROGRESS',
        {
          data_collections,
          current_collection_in_progress: 'shop.items',
          maximum_key: '30',
          last_processed_key: '10',
        },
      ],
      scanned('shop.items', '30', 'SUCCEEDED'),
      scanned('shop.extra', '0', 'EMPTY'),
      ['COMPLETED', {}],
    ]);
  });

  test('so do those of a first snapshot; and none shows a masked key', async () => {
    await mysql.shop(
      `CREATE TABLE items (id CHAR(6) PRIMARY KEY); INSERT INTO items VALUES ('secret')`,
    );
    const properties = {
      'snapshot.mode': 'initial',
      'column.mask.hash.SHA-256.with.salt.s': 'shop.items.id',
    };
    const pipeline = await new Pipeline(mysql, properties).start();
    expect(pipeline.notifications.map(({ type }) => type)).toEqual([
      'STARTED',
      'IN_PROGRESS',
      'TABLE_SCAN_COMPLETED',
      'COMPLETED',
    ]);
    await pipeline.backfill();
    expect(JSON.stringify(pipeline.notifications)).not.toContain('secret');
  });

  test('a pause survives a restart, a repeat is ignored, and a resume carries on', async () => {
    await fill();
    const pipeline = await new Pipeline(mysql, SMALL_CHUNKS).start();
    let paused;
    pipeline.afterFirstRows(() => void (paused = pipeline.signal('pause-snapshot')));
    await pipeline.request(undefined, {}, 'mine');
    await pipeline.until('the pause', () => paused?.then(() => true));
    await mysql.shop('DELETE FROM items WHERE id = 30');
    expect(readsOf(await pipeline.catchUp())).toEqual([]);
    expect(pipeline.progress).toMatchObject({ paused: true, tables: [{ id: 'mine', rows: 10 }] });

    await pipeline.start();
    await pipeline.request(undefined, {}, 'mine');
    await pipeline.signal('resume-snapshot');
    await pipeline.finished();
    expect(idsOf(readsOf(pipeline.records))).toEqual(range(1, 29));
    expect(typesOf(pipeline)).toEqual([
      'STARTED',
      'PAUSED',
      'RESUMED',
      'TABLE_SCAN_COMPLETED',
      'COMPLETED',
    ]);
  });

  test('a request that only shares the id of an unfinished one is obeyed too', async () => {
    await fill();
    await mysql.shop(insertItems(1, 1, { table: 'extra' }));
    const pipeline = await new Pipeline(mysql).start();
    await Promise.all(
      ['items', 'extra'].map((name) => pipeline.request([`shop.${name}`], {}, '1')),
    );
    await pipeline.finished();
    expect(idsOf(readsOf(pipeline.records))).toEqual([...range(1, 30), 1]);
    const started = pipeline.notifications.filter(({ id, type }) => id + type === '1STARTED');
    expect(started.map(({ details }) => details.data_collections)).toEqual([
      'shop.items',
      'shop.extra',
    ]);
  });

  test('a pattern that would never finish matching is refused', async () => {
    await mysql.shop(createItems('customer_order_line_items_by_warehouse_and_region'));
    const pipeline = await new Pipeline(mysql).start();
    expect(await pipeline.request(['shop.(\\w+_?)*log'])).toContain('takes too long');
  });

  test('a stop ends the named tables only', async () => {
    await fill();
    await mysql.shop(insertItems(1, 1, { table: 'extra' }));
    const pipeline = await new Pipeline(mysql, SMALL_CHUNKS).start();
    pipeline.afterFirstRows(
      () => void pipeline.signal('stop-snapshot', { 'data-collections': ['shop.items'] }),
    );
    expect(idsOf(await pipeline.backfill(['shop.items', 'shop.extra']))).toEqual([
      ...range(1, 10),
      1,
    ]);
    expect(pipeline.progress.tables.map(({ state }) => state)).toEqual(['stopped', 'done']);
  });

  test('a condition stays inside the key range, and a blocking request takes a whole SELECT', async () => {
    await fill();
    const pipeline = await new Pipeline(mysql, { 'incremental.snapshot.chunk.size': 2 }).start();
    const read = async (filter, type) => pipeline.backfill(undefined, { ...where(filter), type });
    expect(idsOf(await read(`id < 4 OR id > 27 OR pad = ');--'`))).toEqual([1, 2, 3, 28, 29, 30]);
    expect(idsOf(await read('id = 7', 'blocking'))).toEqual([7]);
    const records = await read(
      'SELECT * FROM shop.items WHERE id < 4 ORDER BY id DESC;',
      'blocking',
    );
    expect(records.map(({ key, value }) => [key.id, value.source.snapshot])).toEqual([
      [3, 'first'],
      [2, 'true'],
      [1, 'last'],
    ]);
  });

  test('a request that cannot be meant is refused with the cause', async () => {
    await fill();
    const pipeline = await new Pipeline(mysql, { 'table.include.list': 'shop.items' }).start();
    expect(await pipeline.request(['shop.extra'])).toContain(
      'No captured table matches shop.extra',
    );
    expect(await pipeline.request(undefined, where('id > 1', 'shop.itmes'))).toContain(
      'none of its tables',
    );
    for (const [filter, cause] of [
      ['1; DELETE FROM shop.items', 'second statement'],
      ['1) OR (1', 'parentheses'],
      ['(1', 'parentheses'],
      [`1 /*!) OR (1 */`, 'comment'],
      ['1 -- x', 'comment'],
      ['1 # x', 'comment'],
      [`pad = 'a\\'`, 'quote'],
      [`id IN (SELECT 1 INTO @a)`, 'INTO'],
      [`id IN (SELECT id FROM shop.items FOR UPDATE)`, 'UPDATE'],
      ['@a := 1', 'variable'],
      ['SELECT * FROM shop.items', 'only a blocking'],
    ])
      expect([filter, await pipeline.request(undefined, where(filter))]).toEqual([
        filter,
        expect.stringContaining(cause),
      ]);
    expect(pipeline.saved.position.backfill).toBeUndefined();
  });

  test('an SQL error fails its table, is never COMPLETED, and stops nothing else', async () => {
    await fill();
    await mysql.shop(`SET GLOBAL log_bin_trust_function_creators = 1;
      CREATE FUNCTION wipe() RETURNS INT BEGIN INSERT INTO extra VALUES (1, ''); RETURN 1; END;
      GRANT EXECUTE ON shop.* TO capture`);
    const pipeline = await new Pipeline(mysql).start();
    for (const [more, cause] of [
      [where('missing = 1'), `Unknown column 'missing'`],
      [where(`pad = 'xxx' 'a' oops 'xxx'`), 'syntax'],
      [where('shop.wipe()'), 'READ ONLY'],
      [{ ...where('shop.wipe()'), type: 'blocking' }, 'READ ONLY'],
      [where(`JSON_EXTRACT(pad, '$.a')`), 'Invalid JSON'],
      [{ 'surrogate-key': 'missing' }, 'not a column'],
      [{ 'surrogate-key': 'pad' }, 'no exact order'],
    ]) {
      pipeline.notifications.length = 0;
      expect(await pipeline.backfill(undefined, more)).toEqual([]);
      expect(pipeline.progress.tables.at(-1)).toMatchObject({
        state: 'failed',
        problem: expect.stringContaining(cause),
      });
      expect(typesOf(pipeline)).toEqual(['STARTED', 'TABLE_SCAN_COMPLETED', 'ABORTED']);
    }
    expect(JSON.stringify(pipeline.progress)).not.toContain('xxx');
    await mysql.shop(insertItems(31, 31));
    await pipeline.until('a change', () => pipeline.records.length > 0);
    expect(changesOf(pipeline.records)).toEqual(['c31']);
  });

  test.for(['incremental', 'blocking'])(
    'a table that may not be read fails a request that is %s',
    async (type) => {
      await fill();
      await mysql.sql(`DROP USER IF EXISTS modest; CREATE USER modest IDENTIFIED BY 'modest-secret';
      GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO modest; GRANT SELECT ON shop.extra TO modest`);
      const pipeline = new Pipeline(mysql);
      await pipeline.catchUp();
      await pipeline.start({ 'database.user': 'modest', 'database.password': 'modest-secret' });
      await pipeline.backfill(['shop.items', 'shop.extra'], { type });
      expect(pipeline.progress.tables.map(({ state }) => state)).toEqual(['failed', 'done']);
      expect(typesOf(pipeline).at(-1)).toBe('ABORTED');
    },
  );

  test('check warns of a signal table that is not there', async () => {
    await fill();
    const { check } = await openCapture(mysql, { 'signal.data.collection': 'shop.singals' });
    expect((await check()).findings).toContainEqual(
      expect.objectContaining({
        level: 'warning',
        problem: expect.stringContaining('shop.singals'),
      }),
    );
  });

  test.for([
    ['shop.signals', 'VARCHAR(99) CHARSET latin1', 'shop.items'],
    ['ops.signals', 'JSON', 'shop.items'],
    ['shop.signals', 'TEXT', 'shop.*'],
  ])('the signal table %s, with data of %s', async ([name, type, captured]) => {
    const topics = captured === 'shop.*' ? ['t.shop.signals'] : [];
    await fill();
    await mysql.sql(`DROP DATABASE IF EXISTS ops; CREATE DATABASE ops;
      CREATE TABLE ${name} (a VARCHAR(42) PRIMARY KEY, b VARCHAR(32), c ${type})`);
    const pipeline = new Pipeline(mysql, {
      'signal.data.collection': name,
      'table.include.list': captured,
      'schema.history.internal.store.only.captured.tables.ddl': true,
    });
    await pipeline.catchUp();
    await mysql.sql(`INSERT INTO ${name} VALUES ('w-open', 'snapshot-window-open', NULL), ('bad', 'execute-snapshot', '{}'),
        ('none', 'execute-snapshot', '{"data-collections":["x.y"]}'), ('s', 'execute-snapshot', '{"data-collections":["shop.*"]}');
      UPDATE ${name} SET a = 't' WHERE a = 's'`);
    const records = await pipeline.catchUp();
    expect(idsOf(readsOf(records))).toEqual(range(1, 30));
    expect(distinct(records.map(({ topic }) => topic))).toEqual([...topics, 't.shop.items']);

    await mysql.sql(
      `INSERT INTO ${name} VALUES ('u', 'execute-snapshot', '{"data-collections":["shop.*"]}')`,
    );
    expect(readsOf(await pipeline.catchUp({ 'signal.enabled.channels': 'file' }))).toEqual([]);
  });
});

describe('the include list', () => {
  const only = (list) => ({ 'table.include.list': list });
  const summary = (records) => records.map(({ value }) => `${value.op} ${value.source.table}`);
  async function deployed(properties = {}) {
    await mysql.shop(
      ['items', 'other']
        .map((name) => createItems(name) + insertItems(1, 1, { table: name }))
        .join(''),
    );
    const pipeline = new Pipeline(mysql, {
      'snapshot.mode': 'initial',
      ...only('shop.items,shop.new.*'),
      ...properties,
    });
    await pipeline.catchUp();
    return pipeline;
  }

  test('an added table is backfilled once; a removed one stops, and is read again when it returns', async () => {
    const pipeline = await deployed();
    await mysql.shop(createItems('new1') + insertItems(1, 1, { table: 'new1' }));
    expect(summary(await pipeline.catchUp())).toEqual(['c new1']);
    expect(summary(await pipeline.catchUp(only('shop.*')))).toEqual(['r other']);
    expect(await pipeline.catchUp(only('shop.*'))).toEqual([]);
    await mysql.shop(insertItems(2, 2, { table: 'other' }));
    expect(await pipeline.catchUp()).toEqual([]);
    expect(summary(await pipeline.catchUp(only('shop.*')))).toEqual(['r other', 'r other']);
  });

  test('one whose definition was never kept is learned, even with DDL in the backlog', async () => {
    const pipeline = await deployed({
      'schema.history.internal.store.only.captured.tables.ddl': true,
    });
    await mysql.shop(
      `${insertItems(2, 2, { table: 'other' })} ALTER TABLE other ADD n INT DEFAULT 7 FIRST`,
    );
    await pipeline.catchUp(only('shop.*'));
    await mysql.shop(
      `UPDATE other SET n = 8 WHERE id = 1; ALTER TABLE other ADD m INT; ALTER TABLE other DROP m`,
    );
    await pipeline.catchUp(only('shop.*'));
    expect(fold(pipeline.records, 'other')).toEqual(await table('other'));
  });

  test('once a row of it has been streamed, an unreadable delete is not passed over', async () => {
    const pipeline = await deployed();
    await mysql.shop(`${insertItems(2, 2, { table: 'other' })}
      SET sql_log_bin = 0; ALTER TABLE other ADD n INT; SET sql_log_bin = 1;
      DELETE FROM other WHERE id = 2; ALTER TABLE other ADD m INT`);
    for (const _ of ['at first', 'after a restart'])
      await expect(pipeline.catchUp(only('shop.*'))).rejects.toThrow('Cannot tell what the rows');
  });

  test('under no_data an added table is only streamed, and a signal can name it', async () => {
    await mysql.sql(
      `DROP DATABASE IF EXISTS ops; CREATE DATABASE ops; USE ops; ${createItems()} ${insertItems(1, 1)}`,
    );
    const pipeline = await deployed({
      'snapshot.mode': 'no_data',
      'schema.history.internal.store.only.captured.databases.ddl': true,
    });
    const wider = { 'database.include.list': 'shop,ops', ...only('.*') };
    expect(await pipeline.catchUp(wider)).toEqual([]);
    await pipeline.start(wider);
    expect(changesOf(await pipeline.backfill(['ops.items']))).toEqual(['r1']);
  });

  test('state that does not say what it captured causes no backfill, and says so from then on', async () => {
    const pipeline = await deployed();
    delete pipeline.saved.position.captured;
    expect(await pipeline.catchUp()).toEqual([]);
    expect(summary(await pipeline.catchUp(only('shop.*')))).toEqual(['r other']);
  });

  test('no_data gives up the rest of a first snapshot, which a bare stop does not', async () => {
    await mysql.shop(createItems() + insertItems(1, 30));
    const pipeline = new Pipeline(mysql, {
      ...UNLOCKED,
      ...SMALL_CHUNKS,
      'snapshot.mode': 'initial',
    });
    void pipeline.signal('stop-snapshot');
    pipeline.afterFirstRows(() => pipeline.interrupt());
    expect(await pipeline.catchUp()).toHaveLength(10);
    expect(await pipeline.catchUp({ 'snapshot.mode': 'no_data' })).toEqual([]);
    expect(pipeline.notifications.at(-1).type).toBe('ABORTED');
  });

  test('a table that is removed in mid-backfill is read no further', async () => {
    const pipeline = await deployed(SMALL_CHUNKS);
    await mysql.shop(insertItems(2, 30, { table: 'other' }));
    await pipeline.catchUp();
    pipeline.afterFirstRows(() => pipeline.interrupt());
    expect(await pipeline.catchUp(only('shop.*'))).toHaveLength(10);
    expect(await pipeline.catchUp()).toEqual([]);
    expect(await pipeline.catchUp(only('shop.*'))).toHaveLength(30);
  });
});
