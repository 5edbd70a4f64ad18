import { FatalError } from '../../../errors.js';
import { memoize } from '../../../memoize.js';
import type { DescribedTable } from '../binlog/column-metadata.js';
import { RowsEvent, type CellLayout, type Presence } from '../binlog/rows-event.js';
import type { BinlogEvent } from '../binlog/event.js';
import { WireType } from '../binlog/wire-types.js';
import type { CaptureSettings } from '../context.js';
import { describeLocation } from '../position.js';
import type { CapturedTable } from '../records/captured-table.js';
import type { MappedField } from '../records/mapped-field.js';
import type { Placement } from '../records/bound-fields.js';
import { RowEmitter, type RecordOutput } from '../records/row-emitter.js';
import type { Cells } from '../records/row.js';
import { SourceInfo, type Provenance } from '../records/source-info.js';
import { SKIP_TRANSACTION } from '../server/remedies.js';
import type { ChangeWatcher } from './watcher.js';

const OLD_TEMPORAL_TYPES: readonly number[] = [
  WireType.oldTime,
  WireType.oldDatetime,
  WireType.oldTimestamp,
];

/** The end of a current row's period: the last TIMESTAMP, in 2038 or, from MariaDB 11.5, in 2106. */
const OPEN_PERIOD_END = 0x7fffffff;

export interface RowsOutput extends RecordOutput {
  readonly watcher: ChangeWatcher | undefined;
  /** Notes a buffer that the next records are views on. */
  pin(buffer: Buffer): void;
}

const IN_PLACE: Placement = (cell) => ({ cell, wire: 'binlog' });

const placementOf = memoize(({ columns }: DescribedTable): Placement => {
  const isOld = columns.map(({ type }) => OLD_TEMPORAL_TYPES.includes(type));
  if (!isOld.includes(true)) return IN_PLACE;
  return (cell) => ({ cell, wire: isOld[cell] ? 'old-binlog' : 'binlog' });
});

const layoutOf = memoize(({ columns }: DescribedTable): CellLayout => ({
  widths: Array.from(columns, ({ width }) => width),
  jsonColumns: columns.flatMap(({ type }, index) => (type === WireType.json ? [index] : [])),
}));

/** Turns the rows events under one table map, which has been checked, into records. */
export class TableBinding {
  private readonly emitter: RowEmitter;
  /** For rows that lack generated columns, by which ones. */
  private narrowEmitters: Map<string, RowEmitter> | undefined;
  private readonly place: Placement;
  private readonly layout: CellLayout;
  /** Where a system-versioned table has the end of a row's period. */
  private readonly periodEndSlot: number;

  constructor(
    readonly table: CapturedTable,
    /** Kept, so that tables of the same shape find it and what was derived from it. */
    readonly described: DescribedTable,
    private readonly context: CaptureSettings,
  ) {
    this.place = placementOf(described);
    this.emitter = new RowEmitter(table, this.place);
    this.layout = layoutOf(described);
    this.periodEndSlot = table.definition.columns.findIndex(({ period }) => period === 'end') * 2;
  }

  /** Returns how many rows the event has. */
  decode(event: BinlogEvent, at: Provenance, out: RowsOutput): number {
    const rows = new RowsEvent(event, this.layout);
    out.pin(rows.buffer);
    const { op } = rows;
    const emitter = rows.presence ? this.emitterFor(rows.presence, event) : this.emitter;
    const scope = this.table.scopeIn(event.file);
    const watch = out.watcher?.rowsOf(this.table.definition, this.place);
    let index = 0;
    for (; rows.hasMore; index++) {
      const first = rows.next();
      const before = this.ifCurrent(op === 'c' ? undefined : first);
      const after = this.ifCurrent(
        op === 'u' ? rows.nextAfter(first) : op === 'c' ? first : undefined,
      );
      const admitted = emitter.admitted(after, op === 'c' ? undefined : first);
      const { length } = out.records;
      this.emit(emitter, emitter.admitted(before), admitted, new SourceInfo(scope, at, index), out);
      watch?.(before, after, admitted !== undefined, out.records.length > length);
    }
    return index;
  }

  private emit(
    emitter: RowEmitter,
    before: Cells | undefined,
    after: Cells | undefined,
    source: SourceInfo,
    out: RecordOutput,
  ): void {
    const { skippedOperations } = this.table.context.options;
    if (skippedOperations.includes(before && after ? 'u' : after ? 'c' : 'd')) return;
    if (before && after) emitter.update(before, after, source, out);
    else if (after) emitter.create(after, source, out);
    else if (before) emitter.delete(before, source, out);
  }

  /**
   * A system-versioned table logs its history too, and a delete as an update that ends the row's
   * period. Records follow the current rows alone, as a SELECT does.
   */
  private ifCurrent(row: Cells | undefined): Cells | undefined {
    if (!row || this.periodEndSlot < 0) return row;
    const seconds = row.buffer.readUInt32BE(row.bounds[this.periodEndSlot]!);
    return (seconds & OPEN_PERIOD_END) === OPEN_PERIOD_END ? row : undefined;
  }

  /** For rows that lack some columns. Throws unless that can be shown for what it is. */
  private emitterFor(presence: NonNullable<Presence>, event: BinlogEvent): RowEmitter {
    const { id, fields, definition } = this.table;
    const isMissing = ({ column, whenAbsent }: MappedField): boolean =>
      !presence[column] && whenAbsent === undefined;
    const missing = fields.row.filter(isMissing);
    const needed =
      fields.key.find(isMissing) ??
      missing.find(({ column }) => !definition.columns[column]!.generated);
    if (needed) {
      throw new FatalError(
        `The rows of ${id} at ${describeLocation(event)} lack the column ${needed.name}: the session that wrote them had binlog_row_image=MINIMAL.`,
        `Set it to FULL in every session, then ${SKIP_TRANSACTION}`,
      );
    }
    return missing.length === 0 ? this.emitter : this.emitterWithout(missing);
  }

  /** MariaDB 11.8 logs generated columns only for inserts. A null would be false, so the fields go. */
  private emitterWithout(missing: readonly MappedField[]): RowEmitter {
    const names = missing.map(({ name }) => name).join(', ');
    let emitter = this.narrowEmitters?.get(names);
    if (emitter) return emitter;
    const { id, definition } = this.table;
    const columns = definition.columns.map((column, index) =>
      missing.some((field) => field.column === index)
        ? { ...column, internal: true as const }
        : column,
    );
    emitter = new RowEmitter(this.context.records.newTable({ ...definition, columns }), this.place);
    (this.narrowEmitters ??= new Map()).set(names, emitter);
    this.context.log.warn(
      `The server logs changes to ${id} without its generated columns, so their records lack these fields: ${names}.`,
    );
    return emitter;
  }
}
