// For the user's transforms: records as plain JS data, and back.
import { FatalError } from '../errors.js';
import type { ChangeRecord } from '../record/change-record.js';
import { toPlain } from '../record/plain.js';
import {
  type Field,
  optional,
  type Schema,
  type StructSchema,
  type Value,
} from '../record/schema.js';
import { PlainStruct } from '../record/values.js';
import { decimalBytes, isDecimal } from '../record/decimal.js';
import type { Typed } from './common/json-payload.js';
import { memoize } from '../memoize.js';
import { KEY, type Part, VALUE, withHeaders } from './common/records.js';
import { pooledArray, pooledStruct } from './common/schema-pool.js';

const INFERRED = {
  string: optional('string'),
  boolean: optional('boolean'),
  number: optional('float64'),
  integer: optional('int64'),
  bytes: optional('bytes'),
};

const INTEGER_LIMITS: Partial<Record<string, number>> = {
  int8: 2 ** 7,
  int16: 2 ** 15,
  int32: 2 ** 31,
  int64: 2 ** 63,
};

/** Whatever still fits its schema in `like` keeps it. The schema of the rest is inferred. */
function fromPlain(plain: unknown, like?: Schema | null): Typed {
  if (plain === null || plain === undefined) {
    return { schema: like ? nullable(like) : INFERRED.string, value: null };
  }
  if (Array.isArray(plain)) return arrayOf(plain, like?.type === 'array' ? like : undefined);
  if (plain instanceof Map && like?.type === 'map') return mapOf(plain, like);
  if (
    typeof plain === 'object' &&
    [Object.prototype, null].includes(Object.getPrototypeOf(plain))
  ) {
    return structOf(plain as Record<string, unknown>, like?.type === 'struct' ? like : undefined);
  }
  const kept = like ? fit(plain, like) : undefined;
  if (kept !== undefined) return { schema: like!, value: kept };
  const { integer, number, string, boolean, bytes } = INFERRED;
  const schema = [integer, number, string, boolean, bytes].find(
    (to) => fit(plain, to) !== undefined,
  );
  if (schema) return { schema, value: plain as Value };
  throw new FatalError(
    'a record can hold only null, booleans, numbers, 64-bit integers, strings, Buffers, arrays and plain objects.',
  );
}

function fit(plain: unknown, schema: Schema): Value | undefined {
  if (isDecimal(schema)) {
    const isNumeric = typeof plain === 'string' || typeof plain === 'number';
    return isNumeric ? decimalBytes(schema, String(plain)) : undefined;
  }
  const { type } = schema;
  let fits = typeof plain === type;
  if (type === 'bytes') fits = Buffer.isBuffer(plain);
  else if (type === 'float32' || type === 'float64') fits = typeof plain === 'number';
  else if (typeof plain === 'bigint')
    fits = type === 'int64' && plain >= -(2n ** 63n) && plain < 2n ** 64n;
  else if (type in INTEGER_LIMITS && Number.isSafeInteger(plain)) {
    const limit = INTEGER_LIMITS[type]!;
    fits = (plain as number) >= -limit && (plain as number) < limit;
  }
  return fits ? (plain as Value) : undefined;
}

const nullable = memoize((schema: Schema): Schema =>
  schema.optional ? schema : { ...schema, optional: true },
);

const namesIn = memoize(({ fields }: StructSchema) => new Set(fields.map(({ name }) => name)));

function structOf(plain: Record<string, unknown>, like?: StructSchema): Typed {
  const fields: Field[] = [];
  const values: Value[] = [];
  const add = (name: string, old?: Field): void => {
    const { schema, value } = fromPlain(plain[name], old?.schema);
    fields.push(schema === old?.schema ? old : { name, schema });
    values.push(value);
  };
  // An object lists integer keys first, so the old fields keep their order by the schema.
  for (const old of like?.fields ?? []) if (Object.hasOwn(plain, old.name)) add(old.name, old);
  for (const name of Object.keys(plain)) if (!like || !namesIn(like).has(name)) add(name);
  const isUnchanged =
    fields.length === like?.fields.length && fields.every((field, at) => field === like.fields[at]);
  const schema = isUnchanged ? like : pooledStruct(like ?? { optional: true }, fields);
  return { schema, value: new PlainStruct(schema, values) };
}

function arrayOf(plain: readonly unknown[], like?: Schema & { type: 'array' }): Typed {
  let items = like?.items;
  // Each item may widen the schema, which all must then fit.
  for (const item of plain) if (item !== null) items = fromPlain(item, items).schema;
  const typed = plain.map((item) => fromPlain(item, items));
  items = typed.find(({ value }) => value === null)?.schema ?? items ?? INFERRED.string;
  if (typed.some(({ schema }) => schema !== items && nullable(schema) !== items)) {
    throw new FatalError('the items of an array must all have the same type and the same fields.');
  }
  const schema = like?.items === items ? like : pooledArray(items);
  return { schema, value: typed.map(({ value }) => value) };
}

function mapOf(plain: Map<unknown, unknown>, like: Schema & { type: 'map' }): Typed {
  const exactly = (item: unknown, schema: Schema): Value => {
    const typed = fromPlain(item, schema);
    if (typed.schema === schema) return typed.value;
    throw new FatalError("a map's keys and values must keep their types.");
  };
  const entries = [...plain].map(
    ([key, item]) => [exactly(key, like.keys), exactly(item, like.values)] as const,
  );
  return { schema: like, value: new Map(entries) };
}

function replace(part: Part, record: ChangeRecord, plain: unknown): ChangeRecord {
  if (plain === null) return part.replace(record, null, null);
  if (plain === undefined)
    throw new FatalError(`the new ${part.name} is undefined; null clears it.`);
  const { schema, value } = fromPlain(plain, part.schemaOf(record));
  return part.replace(record, schema, value);
}

export function plainKey({ keySchema, key }: ChangeRecord): unknown {
  return toPlain(keySchema, key);
}

export function plainValue({ valueSchema, value }: ChangeRecord): unknown {
  return toPlain(valueSchema, value);
}

export function withKey(record: ChangeRecord, plain: unknown): ChangeRecord {
  return replace(KEY, record, plain);
}

/** Null makes a tombstone. */
export function withValue(record: ChangeRecord, plain: unknown): ChangeRecord {
  return replace(VALUE, record, plain);
}

export function withHeader(record: ChangeRecord, name: string, plain: unknown): ChangeRecord {
  return withHeaders(record, [...record.headers, { name, ...fromPlain(plain) }]);
}
