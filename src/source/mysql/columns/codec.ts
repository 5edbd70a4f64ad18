import type { Schema, Value } from '../../../record/schema.js';
import type { ColumnDefault, ColumnDefinition } from '../schema/definitions.js';
import type { Decode } from './decode.js';
import type { ValueOptions } from './options.js';

/**
 * How a cell is laid out: in a row image, in a result of the binary protocol, or in a row image of
 * a table that still has the temporal formats from before MySQL 5.6.
 */
export type Wire = 'binlog' | 'snapshot' | 'old-binlog';

/** The cell as the server would print it, if the schema cannot carry its value; else undefined. */
export type ReadUnrepresentable = (
  buffer: Buffer,
  start: number,
  end: number,
) => string | undefined;

/** One column's mapping, chosen once per table version and shared by snapshot and stream. */
export interface ColumnCodec {
  readonly schema: Schema;
  decoder(wire: Wire): Decode;
  readonly unrepresentable?: (wire: Wire) => ReadUnrepresentable;
  /** The schema's default. Undefined or null for none. */
  defaultValue?(declared: ColumnDefault): Value | undefined;
}

/** One of the `converters`. */
export interface ColumnConverter {
  /** `id` is `database.table.column`. Undefined leaves the column to others. */
  codecFor(column: ColumnDefinition, id: string, options: ValueOptions): ColumnCodec | undefined;
  /** The columns that it refuses if they are of the wrong type. */
  readonly demands?: readonly RegExp[];
}

export function withParameters(schema: Schema, parameters: Record<string, string>): Schema {
  return { ...schema, parameters: { ...schema.parameters, ...parameters } };
}

/** The traits of one of Debezium's logical types. */
export function logical(name: string): { name: string; version: number } {
  return { name: `io.debezium.${name}`, version: 1 };
}
