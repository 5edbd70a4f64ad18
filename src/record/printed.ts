// Some formats show a column as its database prints it, rather than as one of Connect's types.
import type { Schema } from './schema.js';

/**
 * In the `printed` form, decimals and times are text, bits are an unsigned integer, a geometry is
 * its SRID and WKB as bytes, and each column's schema says what the column is.
 */
export type ValueForm = 'connect' | 'printed';

export interface PrintedColumn {
  /** Such as `varchar`. */
  readonly type: string;
  /** Such as `int(10) unsigned`. */
  readonly declared: string;
  readonly labels?: readonly string[] | undefined;
}

const PARAMETER = '__tailrace.column';

export function asPrinted(schema: Schema, column: PrintedColumn): Schema {
  return { ...schema, parameters: { [PARAMETER]: JSON.stringify(column) } };
}

/** Undefined for a field that a transform made, or whose values are masked or cut short. */
export function printedColumnOf({ parameters = {} }: Schema): PrintedColumn | undefined {
  const { [PARAMETER]: column, masked, truncateLength } = parameters;
  if (column === undefined) return undefined;
  const parsed = JSON.parse(column) as PrintedColumn;
  const isStructured = /^(?:enum|set|json)$/.test(parsed.type);
  return isStructured && (masked ?? truncateLength) ? undefined : parsed;
}
