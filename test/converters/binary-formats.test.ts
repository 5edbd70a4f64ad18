import avro from 'avsc';
import fc from 'fast-check';
import protobuf from 'protobufjs';
import { afterAll, describe, expect, test } from 'vitest';
import { avroSchemaOf } from '../../src/converters/avro/schema.js';
import { arraySchema, DECIMAL_NAME, optional, required, structSchema } from '../../src/index.js';
import { startRegistry } from '../../tools/servers/registry.js';
import { convertersOf, encode, encoderOf } from './in-process.js';

const registry = await startRegistry();
afterAll(() => registry.stop());

const converterOf = async (value, more = {}) =>
  (await convertersOf({ value, 'schema.registry.url': registry.url, ...more })).value;
const latestOf = (topic) => registry.subjects.get(`${topic}-value`).at(-1).schema;

const INNER = structSchema({ text: optional('string', { default: 'x' }) }, { optional: true });
const MIXED = structSchema(
  {
    long: required('int64'),
    safe: optional('int64'),
    int: required('int32'),
    double: required('float64'),
    inner: INNER,
    list: arraySchema(structSchema({ ints: arraySchema(required('int32')) })),
    map: { type: 'map', keys: required('string'), values: required('boolean'), optional: false },
  },
  { name: 'Mixed' },
);
const record = (model) => fc.record(model, { noNullPrototype: true });
const mixed = record({
  long: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  safe: fc.option(fc.oneof(fc.maxSafeInteger(), fc.integer())),
  int: fc.integer(),
  double: fc.double({ noNaN: true }),
  // Around the sizes at which a message's length takes another byte.
  inner: fc.option(
    record({ text: fc.option(fc.constantFrom(0, 62, 63, 8190, 8191).map((n) => 'é'.repeat(n))) }),
  ),
  list: fc.array(record({ ints: fc.array(fc.integer()) })),
  map: fc
    .array(fc.tuple(fc.constantFrom('a', 'b', ''), fc.boolean()))
    .map((pairs) => new Map(pairs)),
});
const forAllMixed = (check) => fc.assert(fc.property(mixed, check), { seed: 1, numRuns: 300 });
const big = (value) => (value === null ? null : BigInt(value));

describe('avro', () => {
  test('avsc reads back whatever is written', async () => {
    const write = await encoderOf(await converterOf('avro'), MIXED, { topic: 'avro' });
    const long = avro.types.LongType.__with({
      fromBuffer: (buffer) => buffer.readBigInt64LE(),
      toBuffer: (value) => Buffer.from(BigInt64Array.of(value).buffer),
      fromJSON: BigInt,
      toJSON: Number,
      isValid: (value) => typeof value === 'bigint',
      compare: (a, b) => Number(a - b),
    });
    const type = avro.Type.forSchema(JSON.parse(latestOf('avro')), { registry: { long } });
    forAllMixed((plain) => {
      const expected = { ...plain, safe: big(plain.safe), map: Object.fromEntries(plain.map) };
      expect(type.fromBuffer(write(plain).subarray(5))).toEqual(expected);
    });
  });

  test("schemas have Connect's layout", () => {
    const price = {
      name: DECIMAL_NAME,
      version: 1,
      parameters: { scale: '2', 'connect.decimal.precision': '5' },
    };
    const row = structSchema(
      { 'a b': optional('int16', { default: 3 }), price: required('bytes', price) },
      { name: 'my-shop.1t.Value', optional: true },
    );
    const envelope = structSchema(
      { before: row, after: row },
      { name: 'my-shop.1t.Envelope', version: 2 },
    );
    const narrow = { type: 'int', 'connect.default': 3, 'connect.type': 'int16' };
    const decimal = {
      type: 'bytes',
      scale: 2,
      precision: 5,
      'connect.version': 1,
      'connect.parameters': price.parameters,
      'connect.name': DECIMAL_NAME,
      logicalType: 'decimal',
    };
    const fields = [
      { name: 'a_b', type: [narrow, 'null'], default: 3 },
      { name: 'price', type: decimal },
    ];
    const value = { type: 'record', name: 'Value', fields, 'connect.name': 'my-shop.1t.Value' };
    expect(avroSchemaOf(envelope, true)).toBe(
      JSON.stringify({
        type: 'record',
        name: 'Envelope',
        namespace: 'my_shop._1t',
        fields: [
          { name: 'before', type: ['null', value], default: null },
          { name: 'after', type: ['null', 'Value'], default: null },
        ],
        'connect.version': 2,
        'connect.name': 'my-shop.1t.Envelope',
      }),
    );
  });

  test('a default is exact, or left out if no long can hold it', () => {
    const typeWith = (value) => avroSchemaOf(optional('int64', { default: value }), true);
    expect(typeWith(2n ** 63n - 1n)).toContain('"connect.default":9223372036854775807}');
    expect(typeWith(2n ** 63n)).toBe('["null","long"]');
  });

  test('a null where the schema allows none is an error, not other bytes', async () => {
    const schema = structSchema({ a: optional('int32'), b: required('int32') });
    await expect(encode(await converterOf('avro'), schema, {}, { topic: 'nulls' })).rejects.toThrow(
      'not optional',
    );
  });
});

describe('protobuf', () => {
  test('structs may be nested 32 deep, at a later start too', async () => {
    const nest = (depth) => structSchema({ a: depth > 1 ? nest(depth - 1) : required('int32') });
    const start = async (depth) =>
      encoderOf(await converterOf('protobuf'), nest(depth), { topic: 'deep' });
    await start(32);
    await start(32);
    await expect(start(33)).rejects.toThrow('nested more than 32 deep');
    expect(registry.subjects.get('deep-value')).toHaveLength(1);
  });

  test('protobufjs reads back whatever is written', async () => {
    const write = await encoderOf(await converterOf('protobuf'), MIXED, { topic: 'proto' });
    const type = protobuf.parse(latestOf('proto')).root.lookupType('Mixed');
    forAllMixed((plain) => {
      const read = type.toObject(type.decode(write(plain).subarray(6)), {
        longs: String,
        defaults: true,
      });
      expect({
        ...read,
        long: big(read.long),
        safe: big(read.safe ?? null),
        inner: read.inner && { text: read.inner.text ?? null },
        map: new Map(read.map.map(({ key, value }) => [key, value])),
      }).toEqual({ ...plain, safe: big(plain.safe) });
    });
  });

  test("keeps to the numbers of a subject that Confluent's converter has filled", async () => {
    const file = (fields) => `syntax = "proto3"; package shop; message Row { ${fields} }`;
    const meta =
      '[(confluent.field_meta) = { params: [ { value: "int16", key: "connect.type" } ] }]';
    registry.add('old-value', file('int32 id = 1; string gone = 2; int32 n = 3;'), 'PROTOBUF');
    registry.add(
      'old-value',
      file(`int32 id = 1; int32 n = 2 ${meta}; Point p = 4; message Point { double x = 1; }`),
      'PROTOBUF',
    );
    const schema = structSchema(
      { gone: required('string'), n: required('int64'), id: required('int32') },
      { name: 'shop.Row' },
    );
    await encoderOf(await converterOf('protobuf'), schema, { topic: 'old' });
    expect(latestOf('old').replace(/\s+/g, ' ')).toContain(
      'message Row { reserved 3, 4; string gone = 5; int64 n = 2; int32 id = 1; message Point { double x = 1; } }',
    );
  });

  test('a value that is no struct is the one field of a message', async () => {
    const bytes = await encode(await converterOf('protobuf'), required('string'), 'hi', {
      topic: 'bare',
    });
    expect(bytes.subarray(5)).toEqual(Buffer.from('\0\n\x02hi'));
  });
});

describe.each(['avro', 'protobuf'])('%s', (format) => {
  test('refuses two fields whose names become one', async () => {
    const schema = structSchema({ 'a-b': required('int32'), 'a b': required('int32') });
    await expect(encoderOf(await converterOf(format), schema)).rejects.toThrow(
      /"a-b" and "a b".*avro_unicode/,
    );
  });

  test('refuses an integer past int64', async () => {
    const writing = encode(await converterOf(format), required('int64'), 2n ** 63n, {
      topic: `${format}-big`,
    });
    await expect(writing).rejects.toThrow('bigint.unsigned.handling.mode=precise');
  });
});
