import { memoize } from '../../../memoize.js';
import type { ReadUnrepresentable, Wire } from '../columns/codec.js';
import type { MappedField, MappedFields } from './mapped-field.js';
import type { BoundField } from './row.js';

/** Where a column's cell is in a row, and in which form. */
export type Placement = (column: number) => { readonly cell: number; readonly wire: Wire };

export interface StoredTextCheck {
  readonly name: string;
  readonly slot: number;
  readonly read: ReadUnrepresentable;
}

/** A table's fields as one wire lays them out. */
export interface BoundFields {
  readonly row: readonly BoundField[];
  readonly key: readonly BoundField[];
  readonly rowChecks: readonly StoredTextCheck[];
  readonly keyChecks: readonly StoredTextCheck[];
}

/** Tables that share their fields share these too. */
export const binderFor = memoize((place: Placement) =>
  memoize(({ row, key }: MappedFields): BoundFields => ({
    row: bind(row, place),
    key: bind(key, place),
    rowChecks: checksOf(row, place),
    keyChecks: checksOf(key, place),
  })),
);

// `map` makes another kind of array once it is compiled, which would undo the compiling of all
// that reads these.

function bind(fields: readonly MappedField[], place: Placement): BoundField[] {
  return Array.from(fields, (field) => {
    const { cell, wire } = place(field.column);
    return { field, slot: cell * 2, decode: field.decoder(wire) };
  });
}

function checksOf(fields: readonly MappedField[], place: Placement): StoredTextCheck[] {
  const checked = fields.filter(({ unrepresentable }) => unrepresentable);
  return Array.from(checked, ({ name, column, unrepresentable }) => {
    const { cell, wire } = place(column);
    return { name, slot: cell * 2, read: unrepresentable!(wire) };
  });
}
