// Kafka Connect's data model, on which Debezium's formats and transforms are defined.
// Schemas are immutable, and work derived from one is cached by its identity: build each once.

export type PrimitiveType =
  'int8' | 'int16' | 'int32' | 'int64' | 'float32' | 'float64' | 'boolean' | 'string' | 'bytes';

export interface SchemaTraits {
  readonly optional: boolean;
  /** A struct's name, or a logical type such as `io.debezium.time.Date`. */
  readonly name?: string;
  readonly version?: number;
  readonly doc?: string;
  readonly parameters?: Readonly<Record<string, string>>;
  readonly default?: Value;
  /** Stands for a value that the log left out, as it had not changed. No format sends this trait. */
  readonly unavailable?: Value;
}

export interface PrimitiveSchema extends SchemaTraits {
  readonly type: PrimitiveType;
}

export interface ArraySchema extends SchemaTraits {
  readonly type: 'array';
  readonly items: Schema;
}

export interface MapSchema extends SchemaTraits {
  readonly type: 'map';
  readonly keys: Schema;
  readonly values: Schema;
}

export interface StructSchema extends SchemaTraits {
  readonly type: 'struct';
  readonly fields: readonly Field[];
}

export interface Field {
  readonly name: string;
  readonly schema: Schema;
}

export type Schema = PrimitiveSchema | ArraySchema | MapSchema | StructSchema;

/**
 * A value in its schema's physical type: a Decimal is its bytes, a Date its days.
 * An int64 is a number while that is exact, and may be a bigint at any size.
 */
export type Value =
  | null
  | boolean
  | number
  | bigint
  | string
  | Buffer
  | readonly Value[]
  | ReadonlyMap<Value, Value>
  | Struct;

/** Fields that are produced on demand, so that a row can stay a view on the bytes it came in. */
export interface Struct {
  readonly schema: StructSchema;
  /**
   * Marks the fields whose values are equal in all structs that hold this same array, whose
   * schemas differ at most inside the structs that they nest. A writer may encode those once.
   */
  readonly fixedFields?: readonly boolean[];
  /**
   * Marks further fields that are equal among those structs for as long as `epoch` is the same
   * number, such as the time of the rows of one transaction. It follows from `fixedFields`.
   */
  readonly epochFields?: readonly boolean[];
  readonly epoch?: number;
  /** Makes exactly one call on the writer. Fields may be asked for in any order, and again. */
  writeField(index: number, writer: ValueWriter): void;
}

/**
 * Receives one typed value a call. Each format is a ValueWriter, and each column type pushes into
 * one. Buffers are lent only for the call.
 */
export interface ValueWriter {
  null(): void;
  boolean(value: boolean): void;
  /** A safe integer, for a field of any integer type. */
  int(value: number): void;
  /** An int64 field only. From BIGINT UNSIGNED it can reach 2^64 - 1. */
  bigint(value: bigint): void;
  float32(value: number): void;
  float64(value: number): void;
  string(value: string): void;
  /** A string that is still UTF-8 bytes. */
  utf8(buffer: Buffer, start: number, end: number): void;
  bytes(buffer: Buffer, start: number, end: number): void;
  array(schema: ArraySchema, items: readonly Value[]): void;
  map(schema: MapSchema, entries: ReadonlyMap<Value, Value>): void;
  /** The writer pulls the fields with `writeField`. */
  struct(value: Struct): void;
}

export function required(type: PrimitiveType, traits?: Partial<SchemaTraits>): PrimitiveSchema {
  return { type, optional: false, ...traits };
}

export function optional(type: PrimitiveType, traits?: Partial<SchemaTraits>): PrimitiveSchema {
  return { type, optional: true, ...traits };
}

export function arraySchema(items: Schema, traits?: Partial<SchemaTraits>): ArraySchema {
  return { type: 'array', items, optional: false, ...traits };
}

/** For fields named in code. Names from data go in a `Field[]`: an object would reorder `7`. */
export function structSchema(
  fields: Readonly<Record<string, Schema>>,
  traits?: Partial<SchemaTraits>,
): StructSchema {
  const list = Object.entries(fields).map(([name, schema]) => ({ name, schema }));
  return { type: 'struct', fields: list, optional: false, ...traits };
}

/** -1 if there is no such field. */
export function fieldIndex(schema: StructSchema, name: string): number {
  return schema.fields.findIndex((field) => field.name === name);
}
