// Snapshot, stream and SELECT agree on generated tables. For a long run, on every server:
//   VALUE_RUNS=500 VALUE_SEED=7 npx vitest run test/source/mysql/columns/values.test.ts
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { MYSQL_VERSIONS, startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';
import { ROWS, tables } from './generators.js';
import { comparable, parseExactly, selectRows, sentRow } from './judge.js';

const { VALUE_RUNS, VALUE_SEED = 1 } = process.env;
const seed = Number(VALUE_SEED);

function tableSql(name, columns) {
  const definitions = columns.map(
    (column, at) =>
      `c${at} ${column.type} ${column.nullable ? 'NULL' : 'NOT NULL'}` +
      (column.default === undefined ? '' : ` DEFAULT ${column.default}`),
  );
  const row = (id, cell) => `INSERT INTO ${name} VALUES (${id}, ${columns.map(cell).join()});`;
  return [
    `CREATE TABLE ${name} (id INT PRIMARY KEY, ${definitions.join()});`,
    row(0, (column) => (column.default === undefined ? column.values[0] : 'DEFAULT')),
    row(1, (column) => (column.nullable ? 'NULL' : column.values[0])),
    ...Array.from({ length: ROWS }, (_, at) => row(at + 2, (column) => column.values[at])),
  ].join('\n');
}

describe.each(VALUE_RUNS ? MYSQL_VERSIONS : ['8.4', 'mariadb-11.8'])('on %s', (version) => {
  let server;
  let connection;
  let generated;

  beforeAll(async () => {
    server = await startMysql({ version });
    connection = await server.connect();
    await connection.query("SET sql_mode = 'ALLOW_INVALID_DATES'");
    const [charsets] = await connection.query('SHOW CHARACTER SET');
    generated = tables(version, charsets.map(({ Charset }) => Charset).sort());
    return server.stop;
  });

  /** `early` is learned from the server and read twice; `late` is learned from its DDL. */
  async function assertAgreement(columns) {
    await connection.query('DROP DATABASE IF EXISTS d; CREATE DATABASE d; USE d');
    // Such as labels that collide once they are in a narrow character set.
    const isRefused = await connection.query(tableSql('early', columns)).then(
      () => false,
      () => true,
    );
    fc.pre(!isRefused);
    const capture = await openCapture(server, {}, { 'debezium.format.schemas.enable': true });
    const snapshot = await capture.read();
    const expected = await selectRows(connection, 'd', 'early');
    await connection.query(`${tableSql('late', columns)} DELETE FROM early ORDER BY id`);
    const stream = await capture.read();
    const withOp = (op) => stream.filter(({ value }) => value?.payload.op === op);

    expect(snapshot.map((record) => sentRow(record, 'after'))).toEqual(expected);
    expect(withOp('c').map((record) => sentRow(record, 'after'))).toEqual(expected);
    expect(withOp('d').map((record) => sentRow(record, 'before'))).toEqual(expected);
    const [learned, declared] = [snapshot[0], stream[0]].map(
      ({ line }) => parseExactly(line).value.schema.fields[0].fields,
    );
    expect(declared).toEqual(learned);
    columns.forEach((column, at) => {
      if (column.default === undefined) return;
      const [field, cell] = [declared[at + 1], expected[0][`c${at}`]];
      expect(comparable(field, field.default ?? null)).toEqual(cell.stored ? cell.standIn : cell);
    });
  }

  test('a table of every type, and one of every character set', async () => {
    for (const table of generated.complete) {
      await fc.assert(fc.asyncProperty(table, assertAgreement), {
        seed,
        numRuns: 1,
        endOnFailure: true,
      });
    }
  });

  test('any table', { timeout: VALUE_RUNS ? 0 : undefined }, async () => {
    const numRuns = Number(VALUE_RUNS ?? 15);
    await fc.assert(fc.asyncProperty(generated.any, assertAgreement), {
      seed,
      numRuns,
      endOnFailure: true,
    });
  });
});
