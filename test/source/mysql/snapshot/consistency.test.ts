import { describe, expect, onTestFinished, test } from 'vitest';
import { until } from '../../../../tools/support/until.js';
import { changesOf, createItems, Deployment, idsOf, insertItems } from '../../../e2e/harness.js';
import { PLAIN, range, replay, SERVERS, tap, tapOnce, useMysql } from '../../../e2e/harness.js';

const UNLOCKED = { 'snapshot.locking.mode': 'none' };
const FIRST_READ = 'SELECT 1 FROM `shop`.`first` LIMIT 0';

describe.each(SERVERS)('%s', (_, options) => {
  const mysql = useMysql(options);
  const isMariaDb = options.version !== undefined;
  const hasGtids = options.gtids !== false;

  async function account(privileges) {
    await mysql.sql(`DROP USER IF EXISTS modest; CREATE USER modest IDENTIFIED BY 'modest-secret';
      GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO modest; GRANT ${privileges} ON shop.* TO modest`);
    return { 'database.user': 'modest', 'database.password': 'modest-secret' };
  }

  /** Commits a row before each of the gateway's queries, unless the gateway's lock forbids it. */
  async function snapshotAmidWrites(properties, atFirst) {
    await mysql.shop(createItems());
    const writer = await mysql.connect('shop');
    onTestFinished(() => writer.end());
    await writer.query('SET lock_wait_timeout = 1');
    let rows = 0;
    let turn = Promise.resolve();
    const blocked = [];
    const write = (query) =>
      writer.query(`INSERT INTO items VALUES (${rows + 1}, '')`).then(
        () => rows++,
        () => blocked.push(query),
      );
    // Each refusal takes a second, so only the queries that fix position and view are tried.
    const proxy = await tap(mysql, (query) =>
      /FLUSH|LOCK TABLES|(LOG|MASTER) STATUS|SHOW STATUS|START TRANS|SHOW CREATE|ORDER BY/.test(
        query,
      )
        ? (turn = turn.then(() => write(query)))
        : undefined,
    );
    const deployment = new Deployment(proxy, { ...PLAIN, ...properties });
    const records = await deployment.catchUp(atFirst);
    records.push(...(await deployment.catchUp({ 'database.port': mysql.port })));
    expect(new Set(records.map(({ value }) => value.op))).toEqual(new Set(['r', 'c']));
    return { ids: idsOf(records), all: range(1, rows), blocked };
  }

  test('a row that commits as the snapshot starts is in it or in the stream, never both', async () => {
    const { ids, all, blocked } = await snapshotAmidWrites({});
    expect(ids).toEqual(all);
    // Only while the position is noted and the view opened.
    expect(blocked).toHaveLength(isMariaDb ? 0 : 2);
  });

  test.for(['the account', 'snapshot.locking.mode'])(
    'where %s allows no global lock, no write is held up and no row is missed',
    async (cause) => {
      const properties = cause === 'the account' ? await account('SELECT, LOCK TABLES') : UNLOCKED;
      const { ids, all, blocked } = await snapshotAmidWrites(properties);
      expect([...new Set(ids)].sort((a, b) => a - b)).toEqual(all);
      expect(blocked).toEqual([]);
    },
  );

  test('without RELOAD, table locks give initial_only the same exact start', async () => {
    const properties = await account('SELECT, LOCK TABLES');
    const { ids, all } = await snapshotAmidWrites(properties, { 'snapshot.mode': 'initial_only' });
    expect(ids).toEqual(all);
  });

  test.for(hasGtids ? [] : ['run', 'check'])(
    '%s refuses initial_only with no lock, and gives the remedy',
    async (command) => {
      await mysql.shop(createItems());
      const refusal = async (properties) => {
        const deployment = new Deployment(mysql, { 'snapshot.mode': 'initial_only' });
        const gateway = await deployment.attempt(properties, { args: [command] });
        expect(gateway.exitCode).toBe(1);
        return gateway.stderr + gateway.lines.join();
      };
      expect(await refusal(await account('SELECT'))).toContain('GRANT RELOAD');
      expect(await refusal(UNLOCKED)).toContain('gtid_mode=ON');
    },
  );

  test('DDL between the position and the reading of definitions is applied once', async () => {
    await mysql.shop(`CREATE TABLE items (id INT PRIMARY KEY, a INT, b INT);
      INSERT INTO items VALUES (1, 1, 2)`);
    const proxy = await tapOnce(mysql, 'information_schema.SCHEMATA', () =>
      mysql.shop(`INSERT INTO items VALUES (2, 1, 2);
        ALTER TABLE items CHANGE a b INT, CHANGE b a INT; INSERT INTO items VALUES (3, 1, 2);
        ${createItems('late')} ${insertItems(4, 4, { table: 'late' })}`),
    );
    const deployment = new Deployment(proxy, PLAIN);
    const records = await deployment.catchUp();
    await mysql.shop('INSERT INTO items VALUES (5, 1, 2)');
    records.push(...(await deployment.catchUp()));
    expect(changesOf(records)).toEqual(['r1', 'r2', 'r3', 'r4', 'c5']);
    expect(replay(records)).toEqual(await mysql.shop('SELECT * FROM items'));
  });

  /** Runs `sql` once the view is open, and before `items` has been read. */
  async function snapshotAcross(sql) {
    const proxy = await tapOnce(mysql, FIRST_READ, () => mysql.shop(sql));
    const deployment = new Deployment(proxy, {
      ...PLAIN,
      'table.exclude.list': 'shop._.*',
      'errors.max.retries': 0,
    });
    return [...(await deployment.catchUp()), ...(await deployment.catchUp())];
  }

  test('tables that are rebuilt, dropped or renamed in mid-snapshot still arrive', async () => {
    const tables = ['first', 'items', 'dropped', 'old'];
    await mysql.shop(
      tables.map((table) => createItems(table) + insertItems(1, 3, { table })).join(''),
    );
    const records = await snapshotAcross(`DELETE FROM first WHERE id = 1;
      ALTER TABLE items ADD n INT NOT NULL DEFAULT 7 FIRST, ALGORITHM = COPY;
      UPDATE items SET n = 8 WHERE id = 2; DROP TABLE dropped; RENAME TABLE old TO renamed`);
    for (const table of ['first', 'items', 'renamed'])
      expect(replay(records, table)).toEqual(await mysql.shop(`SELECT * FROM ${table}`));
  });

  test('DDL does not wait for a snapshot that is held up in its table', async () => {
    await mysql.shop(createItems() + insertItems(1, 4000));
    const deployment = new Deployment(mysql);
    const gateway = await deployment.holdAt(600, {}, { args: ['--until-current'] });
    await mysql.shop(`SET lock_wait_timeout = 60; ALTER TABLE items ADD n INT DEFAULT 7`);
    gateway.stdout.resume();
    expect(await gateway.exited).toBe(0);
    expect(gateway.stderr).toContain('gave way');
    expect(idsOf(gateway.records())).toEqual(range(1, 4000));
  });

  test('a table that an online schema change swaps in is not read as it was, half filled', async () => {
    await mysql.shop(createItems('first') + createItems() + insertItems(1, 10));
    // The server tells the age of a table in whole seconds.
    const now = async () => (await mysql.sql('SELECT UNIX_TIMESTAMP() AS now'))[0].now;
    const created = await now();
    await until('the next second', async () => (await now()) > created);
    await mysql.shop(createItems('_items_new') + insertItems(1, 4, { table: '_items_new' }));
    const records = await snapshotAcross(`${insertItems(5, 10, { table: '_items_new' })}
      RENAME TABLE items TO _items_old, _items_new TO items`);
    expect(replay(records)).toEqual(await mysql.shop('SELECT * FROM items'));
  });
});
