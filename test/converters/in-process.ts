import { ByteWriter } from '../../src/bytes/byte-writer.js';
import { configureConverters } from '../../src/converters/index.js';
import { PlainStruct } from '../../src/index.js';
import { settingsOf } from '../config/fixture.js';

/** Keys that do not start with `debezium.` follow `debezium.format.`. */
export async function convertersOf(properties) {
  const lines = Object.entries(properties).map(
    ([key, value]) =>
      `${key.startsWith('debezium.') ? '' : 'debezium.format.'}${key}=${String(value)}`,
  );
  const settings = settingsOf(lines.join('\n'));
  const create = await configureConverters(settings);
  settings.assertValid();
  return create({ log: console, source: { name: 't', connector: 'mysql' } });
}

/** A value of the schema from plain data, with objects for structs. */
export function valueOf(schema, plain) {
  if (plain === null) return null;
  if (schema.type === 'array') return plain.map((item) => valueOf(schema.items, item));
  if (schema.type !== 'struct') return plain;
  return new PlainStruct(
    schema,
    schema.fields.map(({ name, schema: inner }) => valueOf(inner, plain[name] ?? null)),
  );
}

export async function encoderOf(converter, schema, { topic = 'orders', ...more } = {}) {
  const record = { kind: 'create', id: 'the-id', origin: {}, headers: [], ...more };
  const encode = await converter.encoderFor(topic, schema, record);
  return (plain) => {
    // Small, so that it has to grow in the middle of values.
    const out = new ByteWriter(8);
    const value = valueOf(schema, plain);
    return encode(value, out, { ...record, value }) ? out.copy() : null;
  };
}

export async function encode(converter, schema, plain, more?) {
  return (await encoderOf(converter, schema, more))(plain);
}
