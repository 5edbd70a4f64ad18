// Finds the cells in a row of the binary protocol, without decoding any.
import { bitAt, bitmapSize, ByteReader } from '../binlog/byte-reader.js';
import { WireType } from '../binlog/wire-types.js';
import { NULL_CELL, type Cells } from '../records/row.js';
import type { ColumnType } from '../schema/definitions.js';
import type { Packet } from '../server/packet-queue.js';

const NULL_TYPE = 6;
/** The null bitmap starts with two bits that mean nothing. */
const UNUSED_BITS = 2;

/** The types that do not come as a string of bytes, with their size; 0 if a length comes first. */
const TYPED_CELLS: Partial<Record<ColumnType, readonly [wireType: number, width: number]>> = {
  tinyint: [WireType.tiny, 1],
  smallint: [WireType.short, 2],
  year: [WireType.year, 2],
  mediumint: [WireType.int24, 4],
  int: [WireType.long, 4],
  bigint: [WireType.longlong, 8],
  float: [WireType.float, 4],
  double: [WireType.double, 8],
  decimal: [WireType.decimal, 0],
  date: [WireType.date, 0],
  time: [WireType.oldTime, 0],
  datetime: [WireType.oldDatetime, 0],
  timestamp: [WireType.oldTimestamp, 0],
};

const WIDTHS = new Map(Object.values(TYPED_CELLS));

export function cellWidths(wireTypes: readonly number[]): number[] {
  return wireTypes.map((wireType) => WIDTHS.get(wireType) ?? 0);
}

/** Whether a result's column comes in the form that the table's column would. */
export function hasFormOf(type: ColumnType, wireType: number): boolean {
  const expected = TYPED_CELLS[type]?.[0];
  return (
    wireType === NULL_TYPE ||
    (expected === undefined ? !WIDTHS.has(wireType) : wireType === expected)
  );
}

export function scanResultRow({ buffer, start, end }: Packet, widths: readonly number[]): Cells {
  const nulls = start + 1;
  const reader = new ByteReader(buffer, nulls + bitmapSize(widths.length + UNUSED_BITS), end);
  // oxlint-disable-next-line no-new-array -- sized once, as this runs for every row
  const bounds = new Array<number>(widths.length * 2);
  for (let cell = 0; cell < widths.length; cell++) {
    if (bitAt(buffer, nulls, cell + UNUSED_BITS)) {
      bounds[cell * 2] = NULL_CELL;
    } else {
      bounds[cell * 2] = reader.skip(widths[cell] || reader.packedInt());
      bounds[cell * 2 + 1] = reader.at;
    }
  }
  return { buffer, bounds };
}
