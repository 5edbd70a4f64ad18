import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../../src/bytes/byte-writer.js';
import json from '../../../src/converters/json/index.js';
import { DECIMAL_NAME } from '../../../src/record/decimal.js';
import { arraySchema, optional, required, structSchema } from '../../../src/record/schema.js';
import { PlainStruct } from '../../../src/record/values.js';
import { collectGarbage } from '../../garbage.js';

function encode(schema, value, options = {}) {
  const defaults = { withSchemas: false, decimalFormat: 'base64', replaceNullWithDefault: false };
  const out = new ByteWriter();
  json.create({ ...defaults, ...options }, {}).encoderFor('t', schema)(value, out);
  return out.copy().toString();
}

const mapOf = (keys) => ({ type: 'map', optional: false, keys, values: optional('int32') });

test('text is spelt as Kafka Connect spells it, since a key’s bytes choose its partition', () => {
  expect(encode(required('string'), '😀é\u2028\0\x1b\x7f\b\t\n\f\r"\\/')).toBe(
    '"\\uD83D\\uDE00é\u2028\\u0000\\u001B\x7f\\b\\t\\n\\f\\r\\"\\\\/"',
  );
});

test('any text and any bytes read back as themselves', () => {
  const text = fc.string({ unit: 'binary', maxLength: 200, size: 'max' });
  const bytes = fc.uint8Array({ maxLength: 200, size: 'max' }).map((array) => Buffer.from(array));
  fc.assert(
    fc.property(text, bytes, (string, buffer) => {
      expect(JSON.parse(encode(required('string'), string))).toBe(string);
      expect(JSON.parse(encode(required('bytes'), buffer))).toBe(buffer.toString('base64'));
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('integers are exact to 2^64', () => {
  const values = [0, -1, Number.MAX_SAFE_INTEGER, -(2n ** 63n), 2n ** 64n - 1n];
  expect(encode(arraySchema(required('int64')), values)).toBe(`[${values.join()}]`);
});

test('a map is an object if its keys are text, and else a list of pairs', () => {
  expect(
    encode(
      mapOf(required('string')),
      new Map([
        ['a', 1],
        ['b', null],
      ]),
    ),
  ).toBe('{"a":1,"b":null}');
  expect(
    encode(
      mapOf(required('int8')),
      new Map([
        [1, 2],
        [3, 4],
      ]),
    ),
  ).toBe('[[1,2],[3,4]]');
});

test('NULL becomes the default, and a Decimal a number, only on request', () => {
  const price = optional('bytes', { name: DECIMAL_NAME, parameters: { scale: '2' } });
  const schema = structSchema({ size: optional('int32', { default: 7 }), price });
  const row = new PlainStruct(schema, [null, Buffer.from([0xfb])]);
  expect(encode(schema, row)).toBe('{"size":null,"price":"+w=="}');
  expect(encode(schema, row, { replaceNullWithDefault: true, decimalFormat: 'numeric' })).toBe(
    '{"size":7,"price":-0.05}',
  );
});

test('the schema comes first, with its members in Kafka Connect’s order', () => {
  const traits = { default: 0.5, parameters: { p: '"' }, doc: 'd', version: 1, name: 'n' };
  const schema = structSchema({ 'a"': optional('float32', traits) });
  expect(encode(schema, new PlainStruct(schema, [1]), { withSchemas: true })).toBe(
    '{"schema":{"type":"struct","fields":[{"type":"float","optional":true,"name":"n","version":1,' +
      '"doc":"d","parameters":{"p":"\\""},"default":0.5,"field":"a\\""}],"optional":false},' +
      '"payload":{"a\\"":1.0}}',
  );
});

test('nothing is kept of the fields that schemas no longer have', async () => {
  const converter = json.create({ withSchemas: false }, {});
  const keptMb = () => collectGarbage().then(() => process.memoryUsage().arrayBuffers / 2 ** 20);
  const before = await keptMb();
  for (let version = 0; version < 200; version++) {
    const schema = structSchema({ [`${version}`.padEnd(100_000, 'x')]: optional('int32') });
    const row = Object.assign(new PlainStruct(schema, [1]), { fixedFields: [false] });
    converter.encoderFor('t', schema)(row, new ByteWriter());
  }
  await expect.poll(keptMb, { timeout: 10_000 }).toBeLessThan(before + 5);
  // In use after the measurement, so that it was alive during it.
  expect(converter.format).toBe(json.create({}, {}).format);
});
