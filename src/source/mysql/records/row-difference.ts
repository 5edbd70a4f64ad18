import { isDeepStrictEqual } from 'node:util';
import { readField } from '../../../record/values.js';
import { sameBytes } from '../binlog/byte-reader.js';
import { ABSENT_CELL, Row, type Cells, type RowLayout } from './row.js';

/** By their bytes, so that keys which differ only in letter case do differ. */
export function differ(layout: RowLayout, before: Cells, after: Cells): boolean {
  const { fields } = layout;
  for (let index = 0; index < fields.length; index++) {
    const { field, slot } = fields[index]!;
    if (isSameCell(slot, before, after)) continue;
    if (!field.isRedacted) return true;
    const was = readField(new Row(layout, before), index);
    if (!isDeepStrictEqual(was, readField(new Row(layout, after), index))) return true;
  }
  return false;
}

function isSameCell(slot: number, before: Cells, after: Cells): boolean {
  const was = before.bounds[slot]!;
  const is = after.bounds[slot]!;
  if (is === ABSENT_CELL) return true;
  if (was < 0 || is < 0) return was === is;
  const size = before.bounds[slot + 1]! - was;
  return (
    size === after.bounds[slot + 1]! - is && sameBytes(before.buffer, was, after.buffer, is, size)
  );
}
