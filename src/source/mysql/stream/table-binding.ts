import { FatalError } from '../../../errors.js';
import type { DescribedTable } from '../binlog/column-metadata.js';
import { RowsEvent, type CellLayout, type Presence } from '../binlog/rows-event.js';
import type { BinlogEvent } from '../binlog/event.js';
import { WireType } from '../binlog/wire-types.js';
import { describeLocation } from '../position.js';
import type { CapturedTable } from '../records/captured-table.js';
import { RowEmitter, type RecordOutput } from '../records/row-emitter.js';
import type { Cells } from '../records/row.js';
import { SourceInfo, type Provenance } from '../records/source-info.js';

const OLD_TEMPORAL_TYPES: readonly number[] = [
  WireType.oldTime,
  WireType.oldDatetime,
  WireType.oldTimestamp,
];

/** The end of a current row's period: the last TIMESTAMP, in 2038 or, from MariaDB 11.5, in 2106. */
const OPEN_PERIOD_END = 0x7fffffff;

/** Turns the rows events under one table map, which has been checked, into records. */
export class TableBinding {
  private readonly emitter: RowEmitter;
  private readonly layout: CellLayout;
  /** Where a system-versioned table has the end of a row's period. */
  private readonly periodEndSlot: number;

  constructor(
    readonly table: CapturedTable,
    { columns }: DescribedTable,
  ) {
    this.emitter = new RowEmitter(table, (column) => ({
      cell: column,
      wire: OLD_TEMPORAL_TYPES.includes(columns[column]!.type) ? 'old-binlog' : 'binlog',
    }));
    this.layout = {
      widths: columns.map(({ width }) => width),
      jsonColumns: columns.flatMap(({ type }, index) => (type === WireType.json ? [index] : [])),
    };
    this.periodEndSlot = table.definition.columns.findIndex(({ period }) => period === 'end') * 2;
  }

  /** Returns how many rows the event has. */
  decode(event: BinlogEvent, at: Provenance, out: RecordOutput): number {
    const rows = new RowsEvent(event, this.layout);
    const { op } = rows;
    if (rows.presence) this.assertComplete(rows.presence, event);
    const scope = this.table.scopeIn(event.file);
    let index = 0;
    for (; rows.hasMore; index++) {
      const first = rows.next();
      const before = op === 'c' ? undefined : first;
      const after = op === 'u' ? rows.nextAfter(first) : op === 'c' ? first : undefined;
      this.emit(
        this.ifCurrent(before),
        this.ifCurrent(after),
        new SourceInfo(scope, at, index),
        out,
      );
    }
    return index;
  }

  private emit(
    before: Cells | undefined,
    after: Cells | undefined,
    source: SourceInfo,
    out: RecordOutput,
  ): void {
    const { skippedOperations } = this.table.context.options;
    if (skippedOperations.includes(before && after ? 'u' : after ? 'c' : 'd')) return;
    if (before && after) this.emitter.update(before, after, source, out);
    else if (after) this.emitter.create(after, source, out);
    else if (before) this.emitter.delete(before, source, out);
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

  private assertComplete(presence: NonNullable<Presence>, event: BinlogEvent): void {
    const { key, row } = this.table.fields;
    const missing = [...key, ...row].find(
      ({ column, whenAbsent }) => !presence[column] && whenAbsent === undefined,
    );
    if (!missing) return;
    throw new FatalError(
      `The rows of ${this.table.id} at ${describeLocation(event)} lack the column ${missing.name}: the session that wrote them had binlog_row_image=MINIMAL.`,
      'Set it to FULL in every session, then remove the saved state to take a new snapshot.',
    );
  }
}
