import { catchValue } from '../../../record/values.js';
import { assertSignalSize, LONGEST_ID, parseSignal } from '../../../engine/signals/parse.js';
import type { Finding } from '../../source.js';
import { SignalRefused, type Signal } from '../../signal.js';
import { describeColumns } from '../binlog/column-metadata.js';
import { findMismatch } from '../binlog/mapped-definition.js';
import { EventTooLarge } from '../binlog/oversize.js';
import { RowsEvent } from '../binlog/rows-event.js';
import { readColumns, type TableMap } from '../binlog/table-map.js';
import type { RowsChange } from '../binlog/transactions.js';
import { WireType } from '../binlog/wire-types.js';
import type { CaptureContext, CaptureSettings } from '../context.js';
import type { Cells } from '../records/row.js';
import type { Catalog } from '../schema/catalog.js';
import type { ColumnDefinition, TableName } from '../schema/definitions.js';
import { tableId } from '../server/sql.js';
import { isSignalTable } from '../snapshot/table-plan.js';
import { exactCodec } from './row-identity.js';

/** A transaction's signals are held until its end. */
const MOST_SIGNALS = 10_000;
const MOST_HELD_BYTES = 16 << 20;
/** No character set, nor binary JSON, takes more bytes for one of UTF-8. */
const MOST_GROWTH = 8;

/** Reads signals from the inserts into the signal table: id, type and data, by their places. */
export class SignalTable {
  private readonly signals: Signal[] = [];
  private readonly isOurs = new WeakMap<TableMap, boolean>();
  private heldBytes = 0;
  private last: RowsChange | undefined;

  constructor(
    private readonly context: CaptureContext,
    private readonly catalog: Catalog,
  ) {}

  /** False for other tables, and for an event that is decoded a second time. */
  takes(change: RowsChange): boolean {
    const { map } = change;
    let isOurs = this.isOurs.get(map);
    if (isOurs === undefined)
      this.isOurs.set(map, (isOurs = isSignalTable(map, this.context.backfill.signalTable)));
    if (!isOurs || change === this.last) return false;
    this.last = change;
    return true;
  }

  read(change: RowsChange): void {
    try {
      this.readRows(change);
    } catch (error) {
      if (!(error instanceof EventTooLarge)) throw error;
      this.context.log.error(`A signal is refused. ${error.problem} Send several signals.`, {
        channel: 'source',
      });
    }
  }

  private readRows({ map, event }: RowsChange): void {
    const { server, charsets, log } = this.context;
    const described = describeColumns(readColumns(map), server.isMariaDb);
    const widths = described.columns.map(({ width }) => width);
    const rows = new RowsEvent(event, { widths, jsonColumns: [] });
    if (rows.op !== 'c') return;
    const known = this.catalog.table(map);
    // The table need not be followed, and not knowing it must not stop capture.
    const columns =
      known && !findMismatch(known, described, charsets)
        ? known.columns.filter(({ internal, implicit }) => !internal && !implicit)
        : described.columns.map(({ type }) => assumedColumn(type));
    // MySQL may have put a key of its own first.
    const first = columns.length === 4 && columns[0]!.name === 'my_row_id' ? 1 : 0;
    if (columns.length - first !== 3) {
      log.error(`A signal is refused: ${tableId(map)} must have three columns: id, type and data.`);
      return;
    }
    while (rows.hasMore) {
      const row = rows.next();
      const text = (at: number): string => textOf(row, columns, first + at);
      const id = this.attempt('', () => text(0));
      if (id !== undefined) this.attempt(id, () => this.hold(id, text(1), text(2)));
    }
  }

  private hold(id: string, type: string, data: string): void {
    const signal = parseSignal(id, type, data);
    if (!signal) return;
    this.heldBytes += Buffer.byteLength(data);
    if (this.signals.length >= MOST_SIGNALS || this.heldBytes > MOST_HELD_BYTES) {
      throw new SignalRefused(
        `Its transaction has more than ${MOST_SIGNALS} signals, or ${MOST_HELD_BYTES >> 20} MiB of them; insert it in another.`,
      );
    }
    this.signals.push(signal);
  }

  /** At the end of a transaction, so that a checkpoint has both it and its effect, or neither. */
  deliver(to: { obey(signal: Signal): void }): void {
    if (this.signals.length === 0) return;
    this.heldBytes = 0;
    for (const signal of this.signals.splice(0)) this.attempt(signal.id, () => to.obey(signal));
  }

  private attempt<T>(id: string, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof SignalRefused)) throw error;
      this.context.log.error(`A signal is refused. ${error.message}`, {
        id: id.slice(0, LONGEST_ID),
        channel: 'source',
      });
      return undefined;
    }
  }
}

/** `visible` are all the tables that the account can see. */
export function checkSignalTable(
  visible: readonly TableName[],
  { backfill }: CaptureSettings,
): Finding[] {
  const { signalTable, readsSignalTable } = backfill;
  if (!signalTable || !readsSignalTable) return [];
  if (visible.some((table) => isSignalTable(table, signalTable))) return [];
  return [
    {
      level: 'warning',
      problem: `The signal table ${signalTable} does not exist, or the account cannot see it.`,
      remedy: 'Create it, or correct debezium.source.signal.data.collection.',
    },
  ];
}

function assumedColumn(wireType: number): ColumnDefinition {
  const type = wireType === WireType.json ? 'json' : 'text';
  return { name: '', type, declaredType: type.toUpperCase(), nullable: true, charset: 'utf8mb4' };
}

function textOf(
  { buffer, bounds }: Cells,
  columns: readonly ColumnDefinition[],
  index: number,
): string {
  const [start, end] = [bounds[index * 2]!, bounds[index * 2 + 1]!];
  if (start < 0) return '';
  assertSignalSize((end - start) / MOST_GROWTH, 'It');
  const decode = exactCodec(columns[index]!).decoder('binlog');
  return `${catchValue((writer) => decode(buffer, start, end, writer)) as string}`;
}
