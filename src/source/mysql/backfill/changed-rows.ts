import type { Wire } from '../columns/codec.js';
import type { Placement } from '../records/bound-fields.js';
import { RowEmitter, type RecordOutput } from '../records/row-emitter.js';
import { ABSENT_CELL, NULL_CELL, type Cells } from '../records/row.js';
import type { SourceInfo } from '../records/source-info.js';
import type { TableQuery } from '../snapshot/table-query.js';

const ENTRY_BYTES = 80;

/** By column, what the binlog has shown of a row. Copies, so that they pin no event. */
type Image = readonly ({ readonly bytes: Buffer | null; readonly wire: Wire } | undefined)[];

export function imageOf({ buffer, bounds }: Cells, place: Placement): Image {
  return Array.from({ length: bounds.length / 2 }, (_, column) => {
    const start = bounds[column * 2]!;
    if (start === ABSENT_CELL) return undefined;
    const bytes = start < 0 ? null : Buffer.from(buffer.subarray(start, bounds[column * 2 + 1]));
    return { bytes, wire: place(column).wire };
  });
}

/** The rows of a table that have changed since a window opened, by their identity. */
export class ChangedRows {
  /** Roughly, until `narrowTo`. */
  bytes = 0;
  /** Null if the consumer needs nothing more: the row is gone, or was sent whole. */
  readonly latest = new Map<string, Image | null>();
  private wanted: ReadonlySet<string> | undefined;

  evict(identity: string): void {
    this.note(identity, null);
  }

  /** For a change that was not sent, or not whole, so that the chunk's row is needed but may be stale. */
  amend(identity: string, image: Image, isWhole: boolean): void {
    const earlier = this.latest.get(identity);
    if (earlier === null && !isWhole) return;
    this.note(identity, earlier ? image.map((cell, column) => cell ?? earlier[column]) : image);
  }

  /** From now on only these rows matter. */
  narrowTo(wanted: ReadonlySet<string>): void {
    this.wanted = wanted;
    this.bytes = 0;
    for (const identity of this.latest.keys()) {
      if (!wanted.has(identity)) this.latest.delete(identity);
    }
  }

  private note(identity: string, image: Image | null): void {
    if (this.wanted?.has(identity) === false) return;
    if (!this.wanted && !this.latest.has(identity)) {
      this.bytes += ENTRY_BYTES + identity.length;
      for (const cell of image ?? []) this.bytes += ENTRY_BYTES + (cell?.bytes?.length ?? 0);
    }
    this.latest.set(identity, image);
  }
}

/** Sends a chunk's row with the newer cells of an image laid over it. */
export class AmendedRows {
  /** By the form of each cell. */
  private readonly emitters = new Map<string, RowEmitter>();

  constructor(private readonly query: TableQuery) {}

  emit(row: Cells, image: Image, source: SourceInfo, out: RecordOutput): void {
    const { table } = this.query;
    const cells = table.definition.columns.map((column, index) => {
      const slot = this.query.findCell(column) * 2;
      const start = row.bounds[slot] ?? NULL_CELL;
      const bytes = start < 0 ? null : row.buffer.subarray(start, row.bounds[slot + 1]);
      return image[index] ?? { bytes, wire: 'snapshot' as const };
    });
    let at = 0;
    const bounds = cells.flatMap(({ bytes }) => [
      bytes ? at : NULL_CELL,
      (at += bytes?.length ?? 0),
    ]);
    const buffer = Buffer.concat(cells.flatMap(({ bytes }) => bytes ?? []));
    const wires = cells.map(({ wire }) => wire);
    let emitter = this.emitters.get(wires.join());
    if (!emitter) {
      emitter = new RowEmitter(table, (cell) => ({ cell, wire: wires[cell]! }));
      this.emitters.set(wires.join(), emitter);
    }
    emitter.read({ buffer, bounds }, source, out);
  }
}
