import type { Schema, Value } from '../../../record/schema.js';
import type { ColumnDefault } from '../schema/definitions.js';
import type { Decode } from './decode.js';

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

/** The traits of one of Debezium's logical types. */
export function logical(name: string): { name: string; version: number } {
  return { name: `io.debezium.${name}`, version: 1 };
}
