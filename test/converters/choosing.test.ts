import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { arraySchema, DECIMAL_NAME, optional, required, structSchema } from '../../src/index.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';
import { convertersOf, encode } from './in-process.js';

const ROW = structSchema({
  gone: optional('string'),
  id: required('int64'),
  price: optional('bytes', { name: DECIMAL_NAME, parameters: { scale: '2' } }),
  inner: structSchema({ none: optional('int32'), sizes: arraySchema(optional('float64')) }),
});
const row = { id: 7, price: Buffer.of(0x04, 0xd2), inner: { sizes: [1, null] } };
const STRING = required('string');
const textOf = async (...given: Parameters<typeof encode>) => String(await encode(...given));

describe('options', () => {
  test("a password in a registry's URL stays out of messages", async () => {
    const properties = { value: 'avro', 'schema.registry.url': 'htps://ann:hunter2@registry' };
    await expect(convertersOf(properties)).rejects.toThrow(/^(?!.*hunter2).*must be http/s);
  });

  test("a part's own key beats a shared one, and that beats the engine's spelling", async () => {
    const { key, value, header } = await convertersOf({
      header: 'jsonbytearray',
      'debezium.source.key.converter.schemas.enable': false,
      'debezium.source.value.converter.schemas.enable': true,
      'value.schemas.enable': false,
    });
    expect(await textOf(key, STRING, 'a')).toBe('"a"');
    expect(await textOf(value, STRING, 'a')).toBe('"a"');
    expect(JSON.parse(await textOf(header, STRING, 'a')).payload).toBe('a');
  });

  test('keys of formats that are not chosen may stay', async () => {
    const { value } = await convertersOf({
      'schema.registry.url': 'http://127.0.0.1:1',
      'value.json.schemas.enable': false,
      'value.avro.apicurio.registry.auto-register': true,
      'key.scrub.invalid.names': true,
      'debezium.source.value.converter': 'io.confluent.connect.avro.AvroConverter',
    });
    expect(value.format.content).toBe('json');
  });

  test.each([
    [
      { 'schemas.enabled': false },
      /not a known key. Did you mean debezium.format.schemas.enable\?/,
    ],
    [
      { value: 'avro', 'value.schema.registy.url': 'x' },
      /Did you mean .*value.schema.registry.url/,
    ],
    [{ header: 'avro' }, /header must be json, jsonbytearray or clientprovided/],
    [{ key: 'cloudevents' }, /key must be .*, not "cloudevents"/],
    [{ key: 'canal' }, /key must be .*, not "canal"/],
    [{ key: 'maxwell' }, /needs debezium.format.value=maxwell/],
    [{ value: 'connect' }, /value must be .*, not "connect"/],
    [{ value: 'avro' }, /Avro needs a registry's URL in debezium.format.value.schema.registry.url/],
    [{ key: 'protobuf' }, /Protobuf needs a registry's URL/],
    [{ value: 'avro', 'schema.registry.url': 'registry:8081' }, /must be http or https URLs/],
    [{ value: 'avro', 'value.apicurio.registry.url': 'http://r' }, /must end in \/apis\/registry/],
    [{ 'apicurio.registry.url': 'http://r/v3' }, /JSON with schemas in Apicurio is not supported/],
    [{ value: 'cloudevents', 'value.serializer.type': 'avro' }, /need data.serializer.type=avro/],
    [{ value: 'cloudevents', 'value.metadata.source': 'id:header' }, /must be value or header/],
    [{ value: 'clientprovided' }, /debezium.format.value.class is required/],
    [{ 'value.class': 'com.acme.MyConverter' }, /Java class com.acme.MyConverter cannot run here/],
    [{ 'value.class': './absent.mjs' }, /value.class: cannot load .\/absent.mjs/],
    [{ 'header.class': 'io.confluent.connect.avro.AvroConverter' }, /cannot convert a header/],
  ])('%j stops start-up', async (properties, message) => {
    await expect(convertersOf(properties)).rejects.toThrow(message);
  });
});

test('simplestring prints as Java does, without null fields', async () => {
  const { key } = await convertersOf({ key: 'simplestring' });
  expect(await textOf(key, ROW, row)).toBe(
    'Struct{id=7,price=12.34,inner=Struct{sizes=[1.0, null]}}',
  );
  expect(await textOf(key, STRING, 'é"')).toBe('é"');
  expect(await encode(key, optional('string'), null)).toBeNull();
});

test('binary passes bytes on, and needs a delegate for the rest', async () => {
  const { key, value } = await convertersOf({
    key: 'binary',
    value: 'binary',
    'value.delegate.converter.type': 'org.apache.kafka.connect.json.JsonConverter',
    'value.delegate.converter.type.schemas.enable': false,
  });
  expect(await encode(value, optional('bytes'), Buffer.of(0, 255))).toEqual(Buffer.of(0, 255));
  expect(await encode(value, optional('bytes'), null)).toBeNull();
  expect(await textOf(value, STRING, 'a')).toBe('"a"');
  await expect(encode(key, ROW, row)).rejects.toThrow(
    'debezium.format.key.delegate.converter.type',
  );
});

describe('clientprovided', () => {
  async function converterFrom(source, options = {}) {
    const file = path.join(tempDir('converter'), 'converter.mjs');
    fs.writeFileSync(file, source);
    return (await convertersOf({ value: 'clientprovided', 'value.class': file, ...options })).value;
  }

  test("gets the part's options and plain values", async () => {
    const converter = await converterFrom(
      'export default (options) => ({ convert: (topic, { type }, value) => JSON.stringify([options, topic, type, value]) })',
      { 'value.my.option': 'x' },
    );
    expect(JSON.parse(await textOf(converter, ROW, row))).toEqual([
      { 'my.option': 'x' },
      'orders',
      'struct',
      { gone: null, id: 7, price: '12.34', inner: { none: null, sizes: [1, null] } },
    ]);
  });

  test('may return bytes or null, and nothing else', async () => {
    const converter = await converterFrom(`export default () => ({ convert(topic, schema, value) {
      if (value === 'throws') throw new Error('no');
      return { bytes: new Uint8Array([1]), none: null, later: Promise.resolve('') }[value];
    } })`);
    expect(await encode(converter, STRING, 'bytes')).toEqual(Buffer.of(1));
    expect(await encode(converter, STRING, 'none')).toBeNull();
    await expect(encode(converter, STRING, 'other')).rejects.toThrow('or null, not undefined');
    await expect(encode(converter, STRING, 'later')).rejects.toThrow('not a promise');
    await expect(encode(converter, STRING, 'throws')).rejects.toThrow(/converter.mjs failed: no/);
  });

  test.each([
    ['export const convert = 1', 'is not a function'],
    ['export default () => ({})', 'must return an object with a `convert` function'],
  ])('%s is refused', async (source, message) => {
    await expect(converterFrom(source)).rejects.toThrow(message);
  });

  test("the manual's example works", async () => {
    const source = fs.readFileSync(projectPath('examples/csv-converter.mjs'), 'utf8');
    expect(fs.readFileSync(projectPath('docs/extending.md'), 'utf8')).toContain(
      source.slice(source.indexOf('/**')),
    );
    const converter = await converterFrom(source, { 'value.separator': ';' });
    const envelope = structSchema({ after: { ...ROW, optional: true }, op: STRING });
    expect(await textOf(converter, envelope, { op: 'c', after: row })).toBe(
      '"c";;"7";"12.34";"{""none"":null,""sizes"":[1,null]}"',
    );
    expect(await encode(converter, envelope, { op: 't' })).toBeNull();
  });

  test('may be a whole converter, with declared options', async () => {
    const source = `import { defineConverter, types } from ${JSON.stringify(projectPath('dist/src/index.js'))};
      export default defineConverter({
        options: { title: '', prefix: '', options: { times: { key: 'times', type: types.integer(), doc: '' } } },
        create: ({ times }) => ({ encoderFor: () => (value, out) => (out.text(value.repeat(times)), true) }),
      })`;
    expect(await textOf(await converterFrom(source, { 'value.times': 2 }), STRING, 'a')).toBe('aa');
    await expect(converterFrom(source, { 'value.time': 2 })).rejects.toThrow('not a known key');
  });
});
