// Copies of a record with one part changed. Each is spelt out, so that all records keep one shape.
import { isBookkeeping, type ChangeRecord, type Header } from '../../record/change-record.js';
import type { Schema, Struct, StructSchema, Value } from '../../record/schema.js';

type Draft = { -readonly [Name in keyof ChangeRecord]: ChangeRecord[Name] };

export function copyOf(record: ChangeRecord): Draft {
  return {
    kind: record.kind,
    origin: record.origin,
    id: record.id,
    topic: record.topic,
    partition: record.partition,
    keySchema: record.keySchema,
    key: record.key,
    valueSchema: record.valueSchema,
    value: record.value,
    headers: record.headers,
  };
}

export function withTopic(record: ChangeRecord, topic: string): ChangeRecord {
  if (topic === record.topic) return record;
  const copy = copyOf(record);
  copy.topic = topic;
  return copy;
}

export function withHeaders(record: ChangeRecord, headers: readonly Header[]): ChangeRecord {
  const copy = copyOf(record);
  copy.headers = headers;
  return copy;
}

export function withoutHeaders(record: ChangeRecord, names: readonly string[]): ChangeRecord {
  if (record.headers.length === 0) return record;
  const kept = record.headers.filter(({ name }) => !names.includes(name));
  return withHeaders(record, kept);
}

/** The key or the value: what a class's `$Key` or `$Value` chooses. */
export interface Part {
  readonly name: 'key' | 'value';
  schemaOf(record: ChangeRecord): Schema | null;
  of(record: ChangeRecord): Value;
  replace(record: ChangeRecord, schema: Schema | null, value: Value): ChangeRecord;
}

// Spelt out twice: a property named by a variable would be looked up anew for each record.
export const KEY: Part = {
  name: 'key',
  schemaOf: (record) => record.keySchema,
  of: (record) => record.key,
  replace(record, schema, value) {
    const copy = copyOf(record);
    copy.keySchema = schema;
    copy.key = value;
    return copy;
  },
};

export const VALUE: Part = {
  name: 'value',
  schemaOf: (record) => record.valueSchema,
  of: (record) => record.value,
  replace(record, schema, value) {
    const copy = copyOf(record);
    copy.valueSchema = schema;
    copy.value = value;
    return copy;
  },
};

/** Null for a null. Throws if the part is a single value, which has no fields. */
export function structOf(part: Part, record: ChangeRecord): Struct | null {
  const value = part.of(record);
  if (value === null) return null;
  requireStruct(part.schemaOf(record)!, `the ${part.name}`);
  return value as Struct;
}

export function requireStruct(schema: Schema, what: string): StructSchema {
  if (schema.type === 'struct') return schema;
  throw new Error(
    `${what} is of type ${schema.type}, which has no fields. Check the order of the transforms.`,
  );
}

/** False for DDL and the like, which cannot be expected to have a table's columns. */
export function carriesRow({ kind }: ChangeRecord): boolean {
  return kind !== 'ddl' && kind !== 'truncate' && !isBookkeeping(kind);
}

export function noSuchField(name: string, what: string): Error {
  return new Error(
    `${what} has no field ${name}. Correct the name, or limit the transform with a predicate.`,
  );
}
