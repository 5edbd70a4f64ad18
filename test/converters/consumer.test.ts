// Avro and Protobuf from a real server, read by Confluent's Python client.
import fs from 'node:fs';
import { parse } from 'lossless-json';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { consume } from '../../tools/consumer/consumer.js';
import { startMysql } from '../../tools/servers/mysql.js';
import { startRegistry } from '../../tools/servers/registry.js';
import { captureOf, createDatabase, F, TYPES_TABLE, typesRows } from './capture.js';

let mysql;
let registry;
beforeAll(async () => {
  [mysql, registry] = await Promise.all([startMysql(), startRegistry()]);
});
afterAll(() => Promise.all([mysql?.stop(), registry?.stop()]));

const inFormat = (format, prefix = format) => ({
  'debezium.source.topic.prefix': prefix,
  [`${F}key`]: format,
  [`${F}value`]: format,
  [`${F}schema.registry.url`]: registry.url,
});

const exactly = (json) =>
  parse(json, null, (text) => (/^-?\d{16,}$/.test(text) ? BigInt(text) : Number(text)));

async function decode(records, parts = ['value'], readerId?) {
  const messages = records.flatMap((record) =>
    parts.flatMap((part) => {
      const base64 = record[`${part}Base64`];
      return base64 ? [{ topic: record.topic, part, base64 }] : [];
    }),
  );
  return (await consume(registry.url, messages, readerId)).map(exactly);
}

/** What does not depend on when the gateway ran, under the names that these formats allow. */
function essence(value) {
  const { ts_ms: _ms, ts_us: _us, ts_ns: _ns, source, ...rest } = value;
  const renamed = (row) => {
    const { '1st-name': name, ...others } = row ?? {};
    return row && { _1st_name: name, ...others };
  };
  const images = value.op && { before: renamed(value.before), after: renamed(value.after) };
  const isStreamed = source?.snapshot === 'false';
  return { ...rest, ...images, source: isStreamed ? { ...source, name: '' } : source?.snapshot };
}

describe('every column type', () => {
  const outputs = {};
  beforeAll(async () => {
    await createDatabase(mysql, 'kinds', TYPES_TABLE + typesRows(0));
    const connect = {
      'debezium.source.time.precision.mode': 'connect',
      'debezium.source.bigint.unsigned.handling.mode': 'precise',
    };
    const variants = {
      json: { 'debezium.source.decimal.handling.mode': 'string' },
      avro: inFormat('avro'),
      protobuf: inFormat('protobuf'),
      avroConnect: { ...inFormat('avro', 'ac'), ...connect },
      protobufConnect: {
        ...inFormat('protobuf', 'pc'),
        ...connect,
        [`${F}wrapper.for.nullables`]: true,
      },
    };
    const captures = Object.entries(variants).map(([name, properties]) => [
      name,
      captureOf(mysql, 'kinds', properties),
    ]);
    const readAll = () =>
      Promise.all(
        captures.map(async ([name, capture]) =>
          (outputs[name] ??= []).push(...(await capture.read()).lines),
        ),
      );
    await readAll();
    await mysql.sql(
      `${typesRows(10)} UPDATE types SET v = 'new' WHERE id = 1; DELETE FROM types WHERE id = 2`,
      'kinds',
    );
    await readAll();
  });
  const recordsOf = (name) => outputs[name].map(exactly);

  test.each(['avro', 'protobuf'])('reads the same from %s as from JSON', async (format) => {
    const expected = recordsOf('json').flatMap(({ key, value }) => (value ? [key, value] : [key]));
    expect(expected).toHaveLength(17);
    expect(expected[1].after).toMatchObject({
      bi: -(2n ** 63n),
      de: '-123456789012345678901234.000001',
    });
    const decoded = await decode(recordsOf(format), ['key', 'value']);
    expect(decoded.map(essence)).toEqual(expected.map(essence));
    expect(recordsOf(format).at(-1).value).toBeNull();
  });

  // Registered for this table by Debezium 3.6.1 with Apicurio's AvroConverter 2.6.13.
  test("Avro schemas equal those of Debezium's subjects, byte for byte", () => {
    const recorded = fs.readFileSync(
      new URL('fixtures/avro-schemas.jsonl', import.meta.url),
      'utf8',
    );
    const ours = ['key', 'value'].map(
      (part) => registry.subjects.get(`avro.kinds.types-${part}`)[0].schema,
    );
    // Debezium misreads the default 0xFF00.
    const expected = recorded
      .replaceAll('"t.kinds', '"avro.kinds')
      .replaceAll('"FF0"', JSON.stringify('\xff\0'));
    expect(ours).toEqual(expected.trim().split('\n'));
  });

  test("Connect's logical types are Avro's", async () => {
    const [{ after }] = await decode(recordsOf('avroConnect').slice(0, 1));
    expect(after).toMatchObject({
      bu: '9223372036854775807',
      da: '1000-01-01',
      tm: '23:59:59.999000',
      dt: '1969-12-31T23:59:59+00:00',
    });
  });

  test("Connect's logical types and nullables are Google's", async () => {
    const [extremes, zeros, nulls] = await decode(recordsOf('protobufConnect').slice(0, 3));
    expect(extremes.after).toMatchObject({
      bu: '9223372036854775807',
      da: { year: 1000, month: 1, day: 1 },
      tm: { hours: 23, minutes: 59, seconds: 59, nanos: 999e6 },
      dt: { seconds: -1, nanos: 0 },
    });
    expect([extremes, zeros, nulls].map(({ after }) => after.ti)).toEqual([
      { value: -128 },
      { value: 0 },
      null,
    ]);
  });
});

test.each(['avro', 'protobuf'])(
  '%s follows ALTERs, and a replay changes nothing',
  async (format) => {
    const database = `${format}_alters`;
    await createDatabase(
      mysql,
      database,
      "CREATE TABLE t (id INT PRIMARY KEY, a TEXT, n INT); INSERT INTO t VALUES (1, 'a', 1)",
    );
    const capture = captureOf(mysql, database, {
      ...inFormat(format),
      'debezium.source.include.schema.changes': true,
    });
    const rowsOf = (gateway) => gateway.records().filter(({ topic }) => topic !== format);
    const first = rowsOf(await capture.read());
    const bookmark = capture.bookmark();
    await mysql.sql(
      `INSERT INTO t VALUES (2, 'a', 2);
     ALTER TABLE t ADD b DECIMAL(4,1) DEFAULT 0.5 FIRST; INSERT INTO t VALUES (1.5, 3, 'a', 3);
     ALTER TABLE t DROP a, MODIFY n BIGINT; INSERT INTO t VALUES (NULL, 4, 1e12);
     ALTER TABLE t ADD c POINT; INSERT INTO t VALUES (0, 5, 5, NULL)`,
      database,
    );
    const streamed = await capture.read();
    const versions = registry.subjects.get(`${format}.${database}.t-value`);
    const replayed = await capture.read({}, bookmark);
    expect(registry.subjects.get(`${format}.${database}.t-value`)).toEqual(versions);
    expect(versions).toHaveLength(4);

    const rows = [
      { id: 2, a: 'a', n: 2 },
      { b: '1.5', id: 3, a: 'a', n: 3 },
      { b: null, id: 4, n: 1e12 },
      { b: '0.0', id: 5, n: 5, c: null },
    ];
    const decoded = await decode([...first, ...streamed.records(), ...rowsOf(replayed)]);
    expect(decoded.flatMap(({ after }) => after ?? [])).toEqual([
      { id: 1, a: 'a', n: 1 },
      ...rows,
      ...rows,
    ]);
    expect(decoded.find(({ ddl }) => ddl).tableChanges[0].table.columns[0].name).toBe('b');
  },
);

test('Protobuf code made before an ALTER reads the rows after it, across restarts', async () => {
  await createDatabase(
    mysql,
    'stable',
    "CREATE TABLE t (id INT PRIMARY KEY, a TEXT, b TEXT, c INT); INSERT INTO t VALUES (1, 'a', 'b', 1)",
  );
  const capture = captureOf(mysql, 'stable', inFormat('protobuf'));
  await capture.read();
  await mysql.sql("ALTER TABLE t DROP a; INSERT INTO t VALUES (2, 'b', 2)", 'stable');
  const second = await capture.read();
  await mysql.sql(
    "ALTER TABLE t ADD z TEXT FIRST, MODIFY c TEXT; INSERT INTO t VALUES ('z', 3, 'b', 'c')",
    'stable',
  );
  const records = [...second.records(), ...(await capture.read()).records()];
  const [oldest, , newest] = registry.subjects.get('protobuf.stable.t-value');
  expect((await decode(records, ['value'], oldest.id)).map(({ after }) => after)).toEqual([
    { id: 2, a: null, b: 'b', c: 2 },
    { id: 3, a: null, b: 'b', c: null },
  ]);
  expect(newest.schema).toMatch(/reserved 2, 4;\s+optional string z = 5;/);
});

test.each(['avro', 'protobuf'])('%s carries what a chain of transforms makes', async (format) => {
  const database = `${format}_flat`;
  await createDatabase(
    mysql,
    database,
    "CREATE TABLE t (id INT PRIMARY KEY, n INT DEFAULT 3, s TEXT); INSERT INTO t VALUES (1, NULL, 'a')",
  );
  const capture = captureOf(mysql, database, {
    ...inFormat(format),
    'debezium.transforms': 'route,flat,key',
    'debezium.transforms.route.type': 'ByLogicalTableRouter',
    'debezium.transforms.route.topic.regex': '.*',
    'debezium.transforms.route.topic.replacement': database,
    'debezium.transforms.flat.type': 'ExtractNewRecordState',
    'debezium.transforms.key.type': 'ExtractField$Key',
    'debezium.transforms.key.field': 'id',
  });
  expect(await decode((await capture.read()).records(), ['key', 'value'])).toEqual([
    format === 'avro' ? 1 : { value: 1 },
    { id: 1, n: null, s: 'a' },
  ]);
});

test('an outage is waited out; a rejected schema stops capture until it is accepted', async () => {
  await createDatabase(
    mysql,
    'strict',
    'CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)',
  );
  const capture = captureOf(mysql, 'strict', inFormat('avro'));
  registry.fault = 503;
  const gateway = capture.start();
  await gateway.until('a retry', () => gateway.stderr.includes('unavailable: HTTP 503'));
  registry.fault = undefined;
  expect([await gateway.exited, gateway.lines.length]).toEqual([0, 1]);

  const ddl = 'ALTER TABLE t ADD n INT NOT NULL';
  await mysql.sql(`${ddl}; INSERT INTO t VALUES (2, 2)`, 'strict');
  // The second start is past the DDL, and must still know it.
  for (const log of [await capture.failure(), await capture.failure()]) {
    expect(log).toContain('rejected the schema for the subject avro.strict.t-value');
    expect(log).toContain(ddl);
  }
  registry.checksCompatibility = false;
  const [{ after }] = await decode((await capture.read()).records());
  expect(after).toEqual({ id: 2, n: 2 });
});
