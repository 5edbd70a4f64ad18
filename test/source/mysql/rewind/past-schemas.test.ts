import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anchorsOf, PastSchemas } from '../../../../src/source/mysql/rewind/past-schemas.js';
import { Catalog } from '../../../../src/source/mysql/schema/catalog.js';
import { collectGarbage } from '../../../garbage.js';

const TRAITS = { flavour: 'mysql', version: 80_400, lowerCaseTableNames: 0, charset: 'utf8mb4' };
const stored = (value) => JSON.parse(JSON.stringify(value));

/** A gateway's schemas, without the gateway. */
class Follower {
  catalog = new Catalog(TRAITS);
  file = 0;
  /** The tables before each file's first DDL. */
  truth = new Map();

  constructor(setUp, mostEntries) {
    for (const sql of ['CREATE DATABASE d', ...setUp]) this.apply(sql);
    this.mostEntries = mostEntries;
    this.past = new PastSchemas(this.catalog.state(), mostEntries);
  }

  apply(sql) {
    this.catalog.apply({ sql, database: 'd', sqlMode: 0n });
  }

  stream(sql) {
    const file = `binlog.${this.file}`;
    if (!this.truth.has(file)) this.truth.set(file, this.catalog.state());
    this.past.noteChange({ server: 's', file }, this.catalog.state());
    this.apply(sql);
  }

  get saved() {
    return stored(this.past.addTo(this.catalog.state()));
  }

  restart(saved = this.saved) {
    this.catalog = new Catalog(TRAITS, saved);
    this.past = new PastSchemas(saved, this.mostEntries);
  }
}

const sorted = ({ databases, tables, unknown }) =>
  stored(
    [databases, tables, unknown].map((items) =>
      items.toSorted((a, b) => a.name.localeCompare(b.name)),
    ),
  );

const table = fc.constantFrom('t', 'u', '__proto__');
const column = fc.constantFrom('a', 'b', 'c');
const steps = fc
  .tuple(table, table, column, column)
  .chain(([t, u, a, b]) =>
    fc.constantFrom(
      ...Array(3).fill('rotate'),
      'restart',
      `CREATE TABLE ${t} (a INT PRIMARY KEY, b ENUM('x'), c TEXT) COMMENT 'one'`,
      `CREATE TABLE ${t} (${a} INT) ENGINE=MEMORY`,
      `ALTER TABLE ${t} ADD n${a} BOOL FIRST`,
      `ALTER TABLE ${t} MODIFY ${a} BIGINT UNSIGNED AFTER ${b}`,
      `ALTER TABLE ${t} DROP ${a}`,
      `ALTER TABLE ${t} ADD UNIQUE (${a}), ADD INDEX (${b})`,
      `RENAME TABLE ${t} TO ${u}`,
      `DROP TABLE ${t}`,
      'ALTER DATABASE d CHARSET latin1',
      'DROP DATABASE d',
      'CREATE DATABASE d',
    ),
  );

test.each([
  ['every epoch', undefined],
  ['each epoch that merging leaves', 4],
])('%s gives the tables of its day, through restarts', (_, mostEntries) => {
  const property = fc.property(fc.array(steps, { minLength: 30, maxLength: 60 }), (script) => {
    const follower = new Follower(['CREATE TABLE t (a INT, b INT, c INT)'], mostEntries);
    for (const step of script) {
      if (step === 'rotate') follower.file++;
      else if (step === 'restart') follower.restart();
      else follower.stream(step);
    }
    const anchors = [...anchorsOf(follower.saved)].reverse();
    const files = [...follower.truth.keys()];
    const kept = anchors.map(({ position }) => position.file);
    expect(mostEntries ? [kept[0], kept.at(-1)] : kept).toEqual(
      mostEntries ? [files[0], files.at(-1)] : files,
    );
    expect(kept.length).toBeLessThanOrEqual((mostEntries ?? Infinity) + 1);
    for (const { position, schemas } of anchors)
      expect(sorted(schemas)).toEqual(sorted(follower.truth.get(position.file)));
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

test('a migration of many wide tables costs little for each, and further DDL in its file nothing', () => {
  const columns = Array.from({ length: 40 }, (_, n) => `c${n} INT`).join();
  const names = Array.from({ length: 300 }, (_, n) => `t${n}`);
  const follower = new Follower(names.map((name) => `CREATE TABLE ${name} (${columns})`));
  const sizeAfter = (sql) => {
    for (const name of names) follower.stream(sql.replaceAll('#', name));
    return JSON.stringify(follower.saved.past).length;
  };
  const size = sizeAfter('ALTER TABLE # ADD one INT AFTER c20');
  expect(size / names.length).toBeLessThan(70);
  sizeAfter('CREATE TABLE #_scratch LIKE #');
  sizeAfter('DROP TABLE #_scratch');
  expect(sizeAfter('ALTER TABLE # ADD two INT AFTER one')).toBe(size);
});

test('a reconnection does not keep the checkpoints of earlier ones in memory', async () => {
  const follower = new Follower(['CREATE TABLE t (id INT)']);
  const checkpoints = [];
  for (let round = 0; round < 10; round++) {
    follower.file++;
    follower.stream(`ALTER TABLE t ADD c${round} INT`);
    // Unlike a restart, a reconnection goes on from the very object that was handed on.
    follower.restart(follower.past.addTo(follower.catalog.state()));
    checkpoints.push(new WeakRef(follower.past.addTo(follower.catalog.state())));
  }
  follower.file++;
  follower.stream('DROP TABLE t');
  follower.truth.clear();
  await collectGarbage();
  expect(checkpoints.slice(0, -1).filter((checkpoint) => checkpoint.deref())).toHaveLength(0);
  expect(follower.saved.past).toHaveLength(11);
});
