import { catchValue } from '../../../record/values.js';
import { parseSignal } from '../../../engine/signals/parse.js';
import type { Finding } from '../../source.js';
import { SignalRefused, type Signal } from '../../signal.js';
import { describeColumns } from '../binlog/column-metadata.js';
import { findMismatch } from '../binlog/mapped-definition.js';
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

/** Reads signals from the inserts into the signal table: id, type and data, by their places. */
export class SignalTable {
  private readonly signals: Signal[] = [];
  private readonly isOurs = new WeakMap<TableMap, boolean>();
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

  read({ map, event }: RowsChange): void {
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
      const [id, type, data] = [first, first + 1, first + 2].map((at) => textOf(row, columns, at));
      this.attempt(id ?? '', () => {
        const signal = parseSignal(id ?? '', type ?? '', data ?? null);
        if (signal && this.signals.length >= MOST_SIGNALS)
          throw new SignalRefused(`Its transaction has more than ${MOST_SIGNALS} signals.`);
        if (signal) this.signals.push(signal);
      });
    }
  }

  /** At the end of a transaction, so that a checkpoint has both it and its effect, or neither. */
  deliver(to: { obey(signal: Signal): void }): void {
    if (this.signals.length === 0) return;
    for (const signal of this.signals.splice(0)) this.attempt(signal.id, () => to.obey(signal));
  }

  private attempt(id: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (!(error instanceof SignalRefused)) throw error;
      this.context.log.error(`A signal is refused. ${error.message}`, { id, channel: 'source' });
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
): string | undefined {
  const [start, end] = [bounds[index * 2]!, bounds[index * 2 + 1]!];
  if (start < 0) return undefined;
  const decode = exactCodec(columns[index]!).decoder('binlog');
  return `${catchValue((writer) => decode(buffer, start, end, writer)) as string}`;
}
