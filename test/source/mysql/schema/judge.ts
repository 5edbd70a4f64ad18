// Runs DDL on a real server, feeds a catalog what the binlog holds, and describes both sides alike.
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'vitest';
import { Catalog } from '../../../../src/source/mysql/schema/catalog.js';
import { exactLabels } from '../../../../src/source/mysql/schema/labels.js';
import { startMysql } from '../../../../tools/servers/mysql.js';

const QUERY_EVENT = 2;
const TABLE_MAP_EVENT = 19;
const HEADER = 19;
const CHECKSUM = 4;

const quoted = (name) => `\`${name.replaceAll('`', '``')}\``;

export async function startJudge(version, lowerCaseTableNames = 0) {
  const args = ['--binlog-row-metadata=FULL'];
  if (lowerCaseTableNames) args.push('--lower-case-table-names=1');
  const server = await startMysql({ version, args });
  const connection = await server.connect();
  const query = async (sql) => (await connection.query({ sql, rowsAsArray: true }))[0];
  const [[text]] = await query('SELECT VERSION()');
  const [major, minor, patch] = text.split(/\D/).map(Number);
  const isMariadb = version.startsWith('mariadb');
  const traits = {
    flavour: isMariadb ? 'mariadb' : 'mysql',
    version: major * 10000 + minor * 100 + patch,
    lowerCaseTableNames,
    charset: 'utf8mb4',
  };
  if (isMariadb) await query('SET system_versioning_alter_history=KEEP');
  const [file] = (await query('SHOW BINARY LOGS')).at(-1)!;
  const log = fs.openSync(path.join(server.dataDir, file), 'r');
  let position = fs.fstatSync(log).size;
  let catalog = new Catalog(traits);

  function* newEvents() {
    const bytes = Buffer.alloc(fs.fstatSync(log).size - position);
    position += fs.readSync(log, bytes, 0, bytes.length, position);
    for (let at = 0; at < bytes.length; at += bytes.readUInt32LE(at + 9)) {
      const end = at + bytes.readUInt32LE(at + 9) - CHECKSUM;
      yield { type: bytes[at + 4], body: bytes.subarray(at + HEADER, end) };
    }
  }

  /** Returns the changes, or throws what the server said. */
  async function run(sql, { mode = '', explicitDefaults = true } = {}) {
    await query(`SET sql_mode='${mode}', explicit_defaults_for_timestamp=${explicitDefaults}`);
    const failure = await query(sql).then(
      () => undefined,
      (error) => error,
    );
    await query("SET sql_mode=''");
    const changes = [...newEvents()]
      .filter(({ type }) => type === QUERY_EVENT)
      .flatMap(({ body }) => {
        const databaseAt = 13 + body.readUInt16LE(11);
        return catalog.apply({
          sql: body.toString('utf8', databaseAt + body[8] + 1),
          database: body.toString('utf8', databaseAt, databaseAt + body[8]),
          // The status variables open with the flags and then the mode.
          sqlMode: body.readBigUInt64LE(19),
          explicitDefaultsForTimestamp: explicitDefaults,
        });
      });
    if (failure) throw failure;
    return changes;
  }

  async function learn(name) {
    const learner = new Catalog(traits);
    learner.apply({ sql: 'CREATE DATABASE d', database: '', sqlMode: 0n });
    const [[, sql]] = await query(`SHOW CREATE TABLE d.${quoted(name)}`);
    const [{ definition }] = learner.apply({ sql, database: 'd', sqlMode: 0n });
    expect(learner.state().unknown).toEqual([]);
    return exactLabels(definition!, query);
  }

  /** Shows nothing if the table takes no row of defaults. */
  async function expectRowImageToAgree({ name, columns }) {
    const table = `d.${quoted(name)}`;
    await query(`INSERT IGNORE INTO ${table} () VALUES (); TRUNCATE ${table}`).catch(() => {});
    const map = [...newEvents()].find(
      ({ type, body }) =>
        type === TABLE_MAP_EVENT &&
        body.includes(`\0${String.fromCharCode(Buffer.byteLength(name))}${name}\0`, 9),
    )?.body;
    if (!map) return;
    expect(columns.length, 'columns in the row image').toBe(map[12 + map[8] + map[10 + map[8]]]);
    const names = columns.map(
      (column) => String.fromCharCode(Buffer.byteLength(column.name)) + column.name,
    );
    expect(map.toString()).toContain(names.join(''));
  }

  async function expectTableToAgree(name) {
    const tracked = catalog.table({ database: 'd', name })!;
    const where = `WHERE TABLE_SCHEMA='d' AND TABLE_NAME=${connection.escape(name)}`;
    const columns = await query(`SELECT COLUMN_NAME, DATA_TYPE, IS_NULLABLE, CHARACTER_SET_NAME,
      CHARACTER_MAXIMUM_LENGTH, NUMERIC_PRECISION, NUMERIC_SCALE, DATETIME_PRECISION, COLUMN_TYPE
      FROM information_schema.COLUMNS ${where} ORDER BY ORDINAL_POSITION`);
    const declared = tracked.columns.filter((column) => !column.internal && !column.implicit);
    expect(declared.map(describeColumn)).toEqual(columns.map(describeRow));
    const indexes = await query(
      `SELECT DISTINCT INDEX_NAME FROM information_schema.STATISTICS ${where}`,
    );
    expect(Object.keys(describeKeys(tracked)).sort()).toEqual(indexes.map(String).sort());
    const isDoubtful = tracked.columns.some((column) => column.hasDoubtfulLabels);
    const exact = isDoubtful ? await exactLabels(tracked, query) : tracked;
    expect(describeTable(exact)).toEqual(describeTable(await learn(name)));
    if (!tracked.sequence) await expectRowImageToAgree(tracked);
  }

  return {
    isMariadb,
    server,
    run,
    learn,

    table: (name) => catalog.table({ database: 'd', name })!,
    whyUnknown: (name) => catalog.whyUnknown({ database: 'd', name }),
    async reset(charset = 'utf8mb4') {
      catalog = new Catalog(traits);
      await run(`DROP DATABASE IF EXISTS d; CREATE DATABASE d CHARSET ${charset}; USE d`);
    },
    /** `mayGiveUp` matches the reasons for which a table may be unknown. */
    async expectAgreement(mayGiveUp = /^$/) {
      const { unknown, tables } = catalog.state();
      expect(unknown.filter(({ reason }) => !mayGiveUp.test(reason))).toEqual([]);
      const names = (await query('SHOW TABLES FROM d')).map(String);
      expect([...tables, ...unknown].map(({ name }) => name).sort()).toEqual(names.sort());
      for (const { name } of tables) await expectTableToAgree(name);
    },
    async stop() {
      fs.closeSync(log);
      await connection.end();
      await server.stop();
    },
  };
}

const SIZED = /^(var)?(char|binary)$/;
const FRACTIONAL = /^(time|datetime|timestamp)$/;

function describeColumn({ name, type, nullable, charset, length, scale, unsigned }) {
  const size = SIZED.test(type) || type === 'bit' ? length : FRACTIONAL.test(type) && (length ?? 0);
  const digits = type === 'decimal' && `${length},${scale}`;
  const text = charset === 'binary' ? null : (charset ?? null);
  return `${name} ${type} ${size} ${digits} ${text} null=${nullable} unsigned=${!!unsigned}`;
}

function describeRow([
  name,
  dataType,
  nullable,
  charset,
  length,
  precision,
  scale,
  fraction,
  full,
]) {
  const type = String(dataType).replace('geomcollection', 'geometrycollection');
  return describeColumn({
    name,
    type,
    nullable: nullable === 'YES',
    charset,
    length: SIZED.test(type) ? length : FRACTIONAL.test(type) ? fraction : precision,
    scale,
    unsigned: / unsigned/.test(full),
  });
}

function describeKeys({ primaryKey, uniqueKeys, otherIndexes = [] }) {
  const parts = (list) =>
    list.map(({ column, prefix }) => (prefix ? `${column}()` : column)).join();
  return Object.fromEntries([
    ...(primaryKey.length > 0 ? [['PRIMARY', parts(primaryKey)]] : []),
    ...uniqueKeys.map((key) => [key.name, parts(key.parts)]),
    ...otherIndexes.map((index) => [index.name, 'other']),
  ]);
}

function describeTable(table) {
  return {
    charset: table.sequence ?? table.charset,
    keys: describeKeys(table),
    columns: table.columns.map((column) =>
      [
        describeColumn(column),
        JSON.stringify(column.labels),
        column.autoIncrement && 'auto',
        column.type === 'datetime' && column.onUpdateNow && 'stamped',
        column.type === 'datetime' && column.default?.kind === 'now' && 'now',
        column.compressed && 'compressed',
        column.period,
      ]
        .filter(Boolean)
        .join(' '),
    ),
  };
}
