// Finds the cells in a rows event, without decoding any.
import { ByteWriter } from '../../../bytes/byte-writer.js';
import { uintAt } from '../../../bytes/numbers.js';
import { PRINTED_JSON } from '../columns/strings.js';
import { printPatchedJson } from '../json/patch.js';
import { ABSENT_CELL, NULL_CELL, type Cells } from '../records/row.js';
import { bitAt, bitmapSize, ByteReader } from './byte-reader.js';
import { inflateRest } from './compression.js';
import { EventType, type BinlogEvent } from './event.js';
import { assertWhole } from './oversize.js';

interface RowsEventKind {
  readonly op: 'c' | 'u' | 'd';
  readonly hasExtraData: boolean;
  readonly isCompressed: boolean;
}

const KINDS: (RowsEventKind | undefined)[] = [];
(['c', 'u', 'd'] as const).forEach((op, index) => {
  KINDS[23 + index] = { op, hasExtraData: false, isCompressed: false };
  KINDS[30 + index] = { op, hasExtraData: true, isCompressed: false };
  KINDS[166 + index] = { op, hasExtraData: false, isCompressed: true };
  KINDS[169 + index] = { op, hasExtraData: true, isCompressed: true };
});
KINDS[EventType.partialUpdateRows] = { op: 'u', hasExtraData: true, isCompressed: false };

export function rowsEventKind(type: number): RowsEventKind | undefined {
  return KINDS[type];
}

export interface CellLayout {
  /** As in `WireColumn`. */
  readonly widths: readonly number[];
  readonly jsonColumns: readonly number[];
}

/** Which columns an image has. Undefined stands for all. */
export type Presence = readonly boolean[] | undefined;

const TABLE_ID_AND_FLAGS = 8;
const PARTIAL_JSON_OPTION = 1;

export class RowsEvent {
  readonly op: RowsEventKind['op'];
  /** Of the only image, or of an update's first. */
  readonly presence: Presence;
  readonly afterPresence: Presence;
  private readonly reader: ByteReader;
  private readonly mayHaveDiffs: boolean;

  constructor(
    event: BinlogEvent,
    private readonly layout: CellLayout,
  ) {
    assertWhole(event);
    const { op, hasExtraData, isCompressed } = KINDS[event.type]!;
    const reader = new ByteReader(event.buffer, event.start, event.end);
    reader.skip(TABLE_ID_AND_FLAGS);
    if (hasExtraData) reader.skip(reader.uint(2) - 2);
    const columns = reader.packedInt();
    if (columns !== layout.widths.length)
      throw new Error('its columns are not those of its table map');
    this.op = op;
    this.presence = readPresence(reader, columns);
    this.afterPresence = op === 'u' ? readPresence(reader, columns) : undefined;
    this.reader = isCompressed ? inflateRest(reader, event) : reader;
    this.mayHaveDiffs = event.type === EventType.partialUpdateRows;
  }

  /** Holds the rows, unpacked. */
  get buffer(): Buffer {
    return this.reader.buffer;
  }

  get hasMore(): boolean {
    return this.reader.remaining > 0;
  }

  /** A row, or the first image of an updated one. */
  next(): Cells {
    return this.readImage(this.presence);
  }

  /** An updated row's second image. */
  nextAfter(before: Cells): Cells {
    const diffed = this.mayHaveDiffs ? this.readDiffedColumns() : undefined;
    const after = this.readImage(this.afterPresence);
    // What the second image leaves out has not changed.
    this.afterPresence?.forEach((isPresent, column) => {
      if (!isPresent)
        after.bounds.splice(column * 2, 2, ...before.bounds.slice(column * 2, column * 2 + 2));
    });
    return diffed ? applyDiffs(before, after, diffed) : after;
  }

  private readImage(presence: Presence): Cells {
    const { reader } = this;
    const { buffer, end } = reader;
    const { widths } = this.layout;
    const present = presence ? presence.filter(Boolean).length : widths.length;
    if (present === 0) throw new Error('it has a row with no columns');
    const nulls = reader.skip(bitmapSize(present));
    // oxlint-disable-next-line no-new-array -- sized once, as this runs for every row
    const bounds = new Array<number>(widths.length * 2);
    let { at } = reader;
    for (let column = 0, bit = 0; column < widths.length; column++) {
      if (presence && !presence[column]) {
        bounds[column * 2] = ABSENT_CELL;
      } else if (bitAt(buffer, nulls, bit++)) {
        bounds[column * 2] = NULL_CELL;
      } else {
        let width = widths[column]!;
        if (width < 0) {
          const prefix = -width;
          if (!(at + prefix <= end)) throw new Error('a row ends too soon');
          width = prefix === 1 ? buffer[at]! : uintAt(buffer, at, prefix);
          at += prefix;
        }
        bounds[column * 2] = at;
        bounds[column * 2 + 1] = at += width;
      }
    }
    if (!(at <= end)) throw new Error('a row ends too soon');
    reader.at = at;
    return { buffer, bounds };
  }

  private readDiffedColumns(): number[] | undefined {
    const { reader, layout } = this;
    if ((reader.packedInt() & PARTIAL_JSON_OPTION) === 0) return undefined;
    const bits = reader.skip(bitmapSize(layout.jsonColumns.length));
    return layout.jsonColumns.filter((_, index) => bitAt(reader.buffer, bits, index));
  }
}

function readPresence(reader: ByteReader, columns: number): Presence {
  const bits = reader.skip(bitmapSize(columns));
  let full = 0;
  while (full + 8 <= columns && reader.buffer[bits + (full >> 3)] === 0xff) full += 8;
  for (let column = full; column < columns; column++) {
    if (bitAt(reader.buffer, bits, column)) continue;
    return Array.from({ length: columns }, (_, index) => bitAt(reader.buffer, bits, index));
  }
  return undefined;
}

/** A copy of the image in which each diffed JSON cell holds the whole new document. */
function applyDiffs(before: Cells, after: Cells, diffed: readonly number[]): Cells {
  const out = new ByteWriter();
  const bounds = [...after.bounds];
  const cell = ({ buffer, bounds: at }: Cells, slot: number): Buffer =>
    buffer.subarray(at[slot], at[slot + 1]);
  for (let slot = 0; slot < bounds.length; slot += 2) {
    if (bounds[slot]! < 0) continue;
    bounds[slot] = out.length;
    if (diffed.includes(slot / 2)) {
      if (before.bounds[slot]! < 0)
        throw new Error('it changes a JSON value that it does not hold');
      out.byte(PRINTED_JSON);
      printPatchedJson(cell(before, slot), cell(after, slot), out);
    } else {
      out.bytes(cell(after, slot));
    }
    bounds[slot + 1] = out.length;
  }
  return { buffer: out.buffer, bounds };
}
