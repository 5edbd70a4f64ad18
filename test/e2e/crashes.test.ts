import { describe, expect, test } from 'vitest';
import { until } from '../../tools/support/until.js';
import { changesOf, crash, createItems, Deployment, distinct, EAGER } from './harness.js';
import { idsOf, insertItems, printed, purgeBinlog } from './harness.js';
import { range, replay, series, SERVERS, useMysql } from './harness.js';

/** With a position saved from before anything else that the test does. */
async function deployed(mysql, sql = createItems()) {
  await mysql.shop(sql);
  const deployment = new Deployment(mysql);
  await deployment.catchUp();
  return deployment;
}

describe('any server', () => {
  const mysql = useMysql();

  test('records that were sent but not confirmed are sent again after a kill', async () => {
    const deployment = await deployed(mysql);
    const transactions = range(0, 39).map((n) => insertItems(n * 100 + 1, n * 100 + 100));
    await mysql.shop(transactions.join(''));
    const before = idsOf(await crash(await deployment.holdAt(1200)));
    const after = idsOf(await deployment.catchUp());
    expect(before.length).toBeLessThan(4000);
    expect(after[0]).toBeGreaterThan(1);
    expect(distinct([...before, ...after])).toEqual(range(1, 4000));
  });

  test('a kill between the records of a key change loses none of them', async () => {
    const deployment = await deployed(
      mysql,
      createItems() + insertItems(1, 1, { size: 2_000_000 }),
    );
    await mysql.shop('UPDATE items SET id = 2');
    expect(changesOf(await crash(await deployment.holdAt(1)))).toEqual(['d1', '-1']);
    expect(changesOf(await deployment.catchUp())).toEqual(['d1', '-1', 'c2']);
  });

  test('DDL is applied once, whether a kill comes before its delivery, before its saving or after', async () => {
    const deployment = await deployed(
      mysql,
      `${createItems()} CREATE TABLE pairs (id INT PRIMARY KEY, a INT, b INT)`,
    );
    // Applied twice, this would undo itself, and no table map would show it.
    await mysql.shop(`${insertItems(1, 1, { size: 2_000_000 })}
      INSERT INTO pairs (id, a, b) VALUES (1, 1, 2);
      ALTER TABLE pairs CHANGE a b INT, CHANGE b a INT;
      INSERT INTO pairs (id, a, b) VALUES (2, 1, 2)`);
    const held = await deployment.stream(EAGER, { holdAt: 0 });
    await held.until('output', () => held.stdout.readableLength > 0);
    expect(await crash(held)).toEqual([]);

    const unsaved = deployment.start({ 'offset.flush.interval.ms': 3_600_000 });
    await printed(unsaved, 3);
    const runs = [await crash(unsaved), await deployment.catchUp()];
    await mysql.shop('INSERT INTO pairs (id, a, b) VALUES (3, 1, 2)');
    runs.push(await deployment.catchUp());
    const pairs = (...ids) => ids.map((id) => ({ id, a: 1, b: 2 }));
    expect(runs.map((records) => replay(records, 'pairs'))).toEqual([
      pairs(1, 2),
      pairs(1, 2),
      pairs(3),
    ]);
  });

  test('a backlog is read with the columns of its own time', async () => {
    const deployment = await deployed(
      mysql,
      'CREATE TABLE items (id INT PRIMARY KEY, a INT, b CHAR(1))',
    );
    await mysql.shop(`INSERT INTO items VALUES (1, -1, 'b');
      ALTER TABLE items DROP a, ADD c INT UNSIGNED AFTER id; INSERT INTO items VALUES (2, 4294967295, 'b');
      RENAME TABLE items TO gone; INSERT INTO gone VALUES (3, 3, 'b'); DROP TABLE gone;
      CREATE TABLE items (z ENUM('y', 'z'), id INT PRIMARY KEY); INSERT INTO items VALUES ('z', 4)`);
    const records = await deployment.catchUp();
    expect(records.map(({ topic, value }) => [topic, value.after])).toEqual([
      ['t.shop.items', { id: 1, a: -1, b: 'b' }],
      ['t.shop.items', { id: 2, c: 4294967295, b: 'b' }],
      ['t.shop.gone', { id: 3, c: 3, b: 'b' }],
      ['t.shop.items', { z: 'z', id: 4 }],
    ]);
  });
});

describe.each(SERVERS)('%s', (_, options) => {
  const mysql = useMysql(options);

  test('a kill in mid-transaction resumes inside it, and repeated records keep their identity', async () => {
    const deployment = await deployed(mysql);
    await mysql.shop(insertItems(1, 4000));
    const first = await crash(await deployment.holdAt(1200));
    expect(deployment.position.binlog.partial).toBeDefined();
    const unsaved = await deployment.holdAt(600, { 'offset.flush.interval.ms': 3_600_000 });
    const before = [...first, ...(await crash(unsaved))];
    const after = await deployment.catchUp();
    expect(distinct(idsOf([...before, ...after]))).toEqual(range(1, 4000));
    expect(after[0].key.id).toBeGreaterThan(1);
    const sources = new Map(before.map(({ key, value }) => [key.id, value.source]));
    const repeated = after.filter(({ key }) => sources.has(key.id));
    expect(repeated.length).toBeGreaterThan(0);
    for (const { key, value } of repeated) expect(value.source).toEqual(sources.get(key.id));
  });

  test('a killed snapshot goes on after its last confirmed row, beside the stream from its position', async () => {
    await mysql.shop(`CREATE TABLE done (id INT PRIMARY KEY); INSERT INTO done VALUES (1);
      CREATE TABLE items (shelf VARCHAR(5), id INT, pad TEXT, PRIMARY KEY (shelf, id DESC));
      INSERT INTO items SELECT ELT(n % 3 + 1, 'a', 'B', 'A'), n, REPEAT('x', 200) FROM ${series(1, 4000)}`);
    const deployment = new Deployment(mysql);
    const before = await crash(await deployment.holdAt(1200));
    const sent = before[1].key.id;
    await mysql.shop(`DELETE FROM items WHERE id IN (${sent}, 1);
      UPDATE items SET pad = 'new' WHERE id % 500 = 0; INSERT INTO items VALUES ('', 4001, '')`);
    const after = await deployment.catchUp();

    const reads = after.filter(({ value }) => value?.op === 'r');
    expect(before.length).toBeLessThan(4000);
    expect(reads.length).toBeLessThan(3000);
    expect(distinct(reads.map(({ topic }) => topic))).toEqual(['t.shop.items']);
    // The stream comes first, so no row is read ahead of its changes.
    expect(changesOf(after).slice(0, 4)).toEqual(expect.arrayContaining([`d${sent}`, 'd1']));
    expect(distinct(reads.map(({ value }) => value.source.snapshot))).toEqual(['incremental']);
    expect(replay([...before, ...after])).toEqual(
      await mysql.shop('SELECT * FROM items ORDER BY id'),
    );
  });

  test('a purged binlog stops capture and names the gap, unless a new snapshot is allowed', async () => {
    const deployment = await deployed(mysql, createItems() + insertItems(1, 1));
    const { position } = deployment;
    await mysql.shop(insertItems(2, 2));
    await mysql.sql('FLUSH BINARY LOGS');
    await purgeBinlog(mysql);
    const error = await deployment.refusal();
    expect(error).toMatch(/no longer reaches back.*snapshot\.mode=when_needed/);
    expect(error).toContain(options.gtids === false ? position.binlog.file : 'have been purged');
    expect(deployment.position).toEqual(position);

    const whenNeeded = { 'snapshot.mode': 'when_needed' };
    expect(changesOf(await deployment.catchUp(whenNeeded))).toEqual(['r1', 'r2']);
    await mysql.shop(insertItems(3, 3));
    expect(changesOf(await deployment.catchUp(whenNeeded))).toEqual(['c3']);
  });

  test('the position follows other traffic and rotations while the captured tables are idle', async () => {
    await mysql.shop(createItems() + createItems('busy'));
    const deployment = new Deployment(mysql, { 'table.include.list': 'shop.items' });
    const gateway = await deployment.stream();
    await mysql.shop(`${insertItems(1, 50, { table: 'busy' })} FLUSH BINARY LOGS`);
    const newest = (await mysql.sql('SHOW BINARY LOGS')).at(-1).Log_name;
    await gateway.until('the new file', () => deployment.position.binlog.file === newest);
    expect(await crash(gateway)).toEqual([]);

    await purgeBinlog(mysql);
    await mysql.shop(insertItems(1, 1));
    expect(changesOf(await deployment.catchUp())).toEqual(['c1']);
  });

  test('--until-current ends under constant writes, with all that came before it', async () => {
    const deployment = await deployed(mysql);
    const connection = await mysql.connect('shop');
    let [committed, writing] = [0, true];
    const writer = (async () => {
      for (; writing; committed++)
        await connection.query(`INSERT INTO items VALUES (${committed + 1}, SLEEP(0.002))`);
    })();
    await until('some writes', () => committed > 20);
    const atStart = committed;
    const first = idsOf(await deployment.catchUp().finally(() => (writing = false)));
    await writer;
    await connection.end();
    expect(first.length).toBeGreaterThanOrEqual(atStart);
    expect([...first, ...idsOf(await deployment.catchUp())]).toEqual(range(1, committed));
  });

  test('--until-current ends on an idle server, also after a rotation or a restart', async () => {
    const deployment = await deployed(mysql);
    await mysql.sql('FLUSH BINARY LOGS');
    expect(await deployment.catchUp()).toEqual([]);
    await mysql.kill();
    await mysql.restart();
    expect(await deployment.catchUp()).toEqual([]);
  });
});
