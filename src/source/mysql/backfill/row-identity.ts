import { catchValue } from '../../../record/values.js';
import type { ColumnCodec } from '../columns/codec.js';
import type { ValueOptions } from '../columns/options.js';
import { printedValues } from '../columns/printed.js';
import type { Placement } from '../records/bound-fields.js';
import type { Cells } from '../records/row.js';
import type { ColumnDefinition, TableDefinition } from '../schema/definitions.js';

/** Undefined if the image lacks a column of the key. */
export type IdentifyRow = (row: Cells) => string | undefined;

/** The values as the server holds them, whatever rounds or masks them on their way out. */
export function exactCodec(column: ColumnDefinition): ColumnCodec {
  // The printed form sets every option that its codecs read.
  return printedValues.codecFor(column, '', {} as ValueOptions)!;
}

/**
 * The same text for a row from a SELECT and from the binlog. No collation is needed: both hold the
 * key as it is stored, and a change from `a` to `A` names both.
 */
export function rowIdentity(
  { columns }: TableDefinition,
  key: readonly ColumnDefinition[],
  place: Placement,
): IdentifyRow {
  const parts = key
    .filter(({ period }) => period !== 'end')
    .map((column) => {
      const { cell, wire } = place(columns.indexOf(column));
      return { slot: cell * 2, decode: exactCodec(column).decoder(wire) };
    });
  return ({ buffer, bounds }) => {
    let identity = '';
    for (const { slot, decode } of parts) {
      if (bounds[slot]! < 0) return undefined;
      const value = catchValue((writer) =>
        decode(buffer, bounds[slot]!, bounds[slot + 1]!, writer),
      );
      const text = Buffer.isBuffer(value) ? value.toString('latin1') : `${value as string}`;
      identity += parts.length > 1 ? `${text.length}:${text}` : text;
    }
    return identity;
  };
}
