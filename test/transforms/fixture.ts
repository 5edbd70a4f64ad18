import { JsonWriter } from '../../src/converters/json/writer.js';
import { DECIMAL_NAME, optional, PlainStruct, required, structSchema } from '../../src/index.js';
import { configureTransforms } from '../../src/transforms/index.js';
import { settingsOf } from '../config/fixture.js';

export const KEY = structSchema({ id: required('int32') }, { name: 't.shop.people.Key' });
export const ROW = structSchema(
  {
    id: required('int32'),
    name: optional('string', { default: 'nobody' }),
    born: optional('int32', { name: 'io.debezium.time.Date' }),
    seen: optional('int64', { name: 'io.debezium.time.MicroTimestamp' }),
    owes: optional('bytes', { name: DECIMAL_NAME, parameters: { scale: '2' } }),
  },
  { name: 't.shop.people.Value', optional: true },
);
const SOURCE = structSchema({ table: optional('string') });
const ANN = {
  id: 1,
  name: 'Ann',
  born: 10,
  seen: 1_700_000_000_123_456,
  owes: Buffer.from([4, 210]),
};

const envelopes = new Map();
const origin = { table: 'shop.people', hasSecretKey: false, describePosition: () => 'binlog.1:4' };

export const struct = (schema, values) =>
  new PlainStruct(
    schema,
    schema.fields.map(({ name }) => values[name] ?? null),
  );

/** A record as the source makes it. `row` overrides Ann's values. */
export function change(kind, { row = {}, schema = ROW, ...rest } = {}) {
  const fields = { before: schema, after: schema, source: SOURCE, op: required('string') };
  if (!envelopes.has(schema)) envelopes.set(schema, structSchema(fields, { name: 'x.Envelope' }));
  const image = (...kinds) => (kinds.includes(kind) ? struct(schema, { ...ANN, ...row }) : null);
  const value = struct(envelopes.get(schema), {
    before: image('update', 'delete'),
    after: image('create', 'update'),
    source: struct(SOURCE, { table: 'people' }),
    op: kind[0],
  });
  return {
    kind,
    origin,
    id: 'id',
    topic: 't.shop.people',
    partition: null,
    ...(kind === 'truncate'
      ? { keySchema: null, key: null }
      : { keySchema: KEY, key: struct(KEY, ANN) }),
    ...(kind === 'tombstone'
      ? { valueSchema: null, value: null }
      : { valueSchema: value.schema, value }),
    headers: [],
    ...rest,
  };
}

export function heartbeat() {
  const key = struct(structSchema({ serverName: required('string') }), { serverName: 't' });
  const value = struct(structSchema({ ts_ms: required('int64') }), { ts_ms: 5 });
  return change('heartbeat', { keySchema: key.schema, key, valueSchema: value.schema, value });
}

export async function configured(file, env = {}) {
  const settings = settingsOf(file, env);
  const create = await configureTransforms(settings);
  settings.assertValid();
  const warnings = [];
  const warn = (message) => warnings.push(message);
  return { transform: create({ log: { warn, error: warn } }), warnings };
}

/** Each step is a type, or a type and its options. They are named s0, s1 and so on. */
export function propertiesOf(...steps) {
  const lines = steps.flatMap((step, index) => {
    const [type, options] = [step].flat();
    return Object.entries({ type, ...options }).map(
      ([key, value]) => `debezium.transforms.s${index}.${key}=${String(value)}`,
    );
  });
  return [`debezium.transforms=${steps.map((_, index) => `s${index}`).join()}`, ...lines, ''].join(
    '\n',
  );
}

export async function chain(...steps) {
  const { transform } = await configured(propertiesOf(...steps));
  return (record) => transform.apply(record);
}

const writer = new JsonWriter({ numericDecimals: true, replaceNullWithDefault: false });

export const jsonText = (schema, value) =>
  writer.render(() => writer.value(schema, value)).toString();
export const valueOf = ({ valueSchema, value }) => JSON.parse(jsonText(valueSchema, value));
export const keyOf = ({ keySchema, key }) => JSON.parse(jsonText(keySchema, key));
