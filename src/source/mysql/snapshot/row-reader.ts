import { FatalError } from '../../../errors.js';
import type { ChangeRecord } from '../../../record/change-record.js';
import type { ReadOptions } from '../../source.js';
import type { CaptureContext } from '../context.js';
import { matchesAny } from '../filter.js';
import type { MysqlCheckpoint, SnapshotPosition } from '../position.js';
import { readClock } from '../records/envelope.js';
import type { Cells } from '../records/row.js';
import { snapshotProvenance, SourceInfo, type SnapshotMarker } from '../records/source-info.js';
import { Catalog } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import { ServerError } from '../server/errors.js';
import { learnTable } from '../server/learn.js';
import { nameLiteral, quoteTable, tableId, tableKey } from '../server/sql.js';
import { BATCH_RECORDS, type MysqlBatch } from '../stream/change-stream.js';
import { KeyOrder } from './key-order.js';
import type { SnapshotOptions } from './options.js';
import { changedByDdl, losesView, type ReadView } from './read-view.js';
import { scanResultRow } from './result-rows.js';
import { rowSource, TableQuery } from './table-query.js';

const BATCH_BYTES = 256 << 10;

/** Reads the rows that a checkpoint's snapshot has not covered yet. */
export class RowReader {
  private readonly known: Catalog;
  private progress: SnapshotPosition;
  private tables: readonly TableName[] = [];
  private estimatedRows = 0;
  private rows = 0;
  private pendingBytes = 0;
  /** A table that is known to have rows, by its index; no earlier one that is still to read has. */
  private nextWithRows = -1;
  private hasSentRows: boolean;

  constructor(
    private readonly context: CaptureContext,
    private readonly view: ReadView,
    private readonly from: MysqlCheckpoint,
    private readonly onProgress: ReadOptions['onSnapshotProgress'],
  ) {
    this.known = new Catalog(context.server.traits, from.schemas);
    this.progress = from.position.snapshot!;
    this.hasSentRows = this.progress.done.length > 0 || this.progress.current !== undefined;
  }

  async *read(captured: readonly TableName[]): AsyncGenerator<MysqlBatch> {
    await this.plan(captured);
    for (const [index, table] of this.tables.entries()) {
      try {
        await this.view.hold(table);
        yield* this.readTable(table, index);
        await this.view.release(table);
      } catch (error) {
        throw this.explain(error, table);
      }
    }
  }

  private explain(error: unknown, table: TableName): unknown {
    if (losesView(error)) return changedByDdl(table);
    if (!(error instanceof ServerError)) return error;
    const isOverridden = rowSource(table, this.context.snapshot) !== quoteTable(table);
    return new FatalError(
      `The snapshot cannot read ${tableId(table)}: ${error.reason.replace(/\.$/, '')} (error ${error.errno}).`,
      isOverridden
        ? `Correct debezium.source.snapshot.select.statement.overrides.${tableId(table)}: it must name each table's database, and return every captured column.`
        : 'Mend that or exclude the table; the snapshot carries on from here at the next start.',
    );
  }

  private async plan(captured: readonly TableName[]): Promise<void> {
    const { snapshot, filter } = this.context;
    const done = new Set(this.progress.done);
    const wanted = tablesToRead(captured, snapshot).filter((table) => !done.has(tableKey(table)));
    const databases = [...new Set(wanted.map(({ database }) => nameLiteral(database)))];
    const rows = await this.view.session.query(
      `SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_ROWS FROM information_schema.TABLES WHERE TABLE_SCHEMA IN (${databases.join() || 'NULL'})`,
    );
    const sizes = new Map(
      rows.map(([database, name, count]) => [
        tableKey({ database: database!, name: name! }),
        Number(count),
      ]),
    );
    const sizeOf = (table: TableName): number => sizes.get(tableKey(table)) ?? 0;
    const rank = (table: TableName): number => {
      // The table that was interrupted comes first, or its cursor would be overwritten.
      if (tableKey(table) === this.progress.current?.table) return Number.MIN_SAFE_INTEGER;
      if (snapshot.orderByRows === 'disabled') return filter.rankOf(table);
      return snapshot.orderByRows === 'ascending' ? sizeOf(table) : -sizeOf(table);
    };
    this.tables = wanted
      .map((table) => ({ table, rank: rank(table) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ table }) => table);
    this.estimatedRows = wanted.reduce((sum, table) => sum + sizeOf(table), 0);
    this.context.observer?.snapshotPlanned(
      this.tables.map((table) => ({ table: tableId(table), estimatedRows: sizeOf(table) })),
    );
  }

  private async *readTable(name: TableName, index: number): AsyncGenerator<MysqlBatch> {
    const { server, records: context, snapshot } = this.context;
    const { session } = this.view;
    const learned = await learnTable(server, session, name, this.known.table(name));
    if (!learned) throw changedByDdl(name);
    const table = context.newTable(learned.definition);
    // A slow statement, which only a key with text in it needs.
    const sortsText = KeyOrder.of(learned.definition)?.parts.some(({ column }) => column.charset);
    const columns = sortsText
      ? await session.query(`SHOW FULL COLUMNS FROM ${quoteTable(name)}`)
      : [];
    const collations = new Map(
      columns.map(([column, , collation]) => [column!, collation ?? null]),
    );
    const query = new TableQuery(table, collations, snapshot);
    // A read that must start again each time might never end.
    if (query.isResumable) this.view.giveWayOn(name);
    const at = snapshotProvenance(this.from.position.binlog, Math.floor(Date.now() / 1000) * 1e6);
    const scope = table.newScope(at.file, at);
    const out = { records: [] as ChangeRecord[], clock: readClock(), numbering: undefined };
    let isFirstOfTable = !query.continues(this.progress.current);

    const emit = (row: Cells, ending?: 'last' | 'last_in_data_collection'): void => {
      let marker: SnapshotMarker = ending ?? (isFirstOfTable ? 'first_in_data_collection' : 'true');
      if (!this.hasSentRows && ending !== 'last') marker = 'first';
      query.emitter.read(row, new SourceInfo(scope, at, 0, marker), out);
      this.hasSentRows = true;
      isFirstOfTable = false;
    };

    const { packets, columnTypes } = session.rawRows(query.sql(this.progress.current));
    let widths: number[] | undefined;
    // Each row waits for the next, since the last one is marked.
    let held: Cells | undefined;
    while (await packets.wait()) {
      for (let packet; (packet = packets.next());) {
        const row = scanResultRow(packet, (widths ??= query.widthsFor(columnTypes)));
        // Left out here already, so that the first and last rows that are sent get their marks.
        if (query.emitter.admits?.(row) === false) continue;
        const previous = held;
        held = row;
        if (!previous) continue;
        emit(previous);
        this.pendingBytes += packet.end - packet.start;
        if (out.records.length < BATCH_RECORDS && this.pendingBytes < BATCH_BYTES) continue;
        yield this.batch(out.records.splice(0), index, {
          ...this.progress,
          current: query.cursorAfter(previous),
        });
        out.clock = readClock();
      }
    }
    if (held) emit(held, (await this.hasRowsAfter(index)) ? 'last_in_data_collection' : 'last');
    yield this.batch(out.records, index, { done: [...this.progress.done, tableKey(name)] });
  }

  private batch(
    records: readonly ChangeRecord[],
    index: number,
    progress: SnapshotPosition,
  ): MysqlBatch {
    const { tables, estimatedRows } = this;
    this.progress = progress;
    this.pendingBytes = 0;
    this.rows += records.length;
    this.onProgress({
      table: tableId(tables[index]!),
      tablesDone: index,
      tables: tables.length,
      rows: this.rows,
      estimatedRows,
    });
    return {
      records,
      checkpoint: { ...this.from, position: { ...this.from.position, snapshot: progress } },
    };
  }

  private async hasRowsAfter(index: number): Promise<boolean> {
    for (let next = index + 1; this.nextWithRows <= index && next < this.tables.length; next++) {
      const probe = `SELECT 1 FROM ${rowSource(this.tables[next]!, this.context.snapshot)} LIMIT 1`;
      // If the table cannot be read, that shows when its turn comes.
      const row = await this.view.session.value(probe).catch(() => 'unknown');
      this.view.giveWayOn(this.tables[next]!);
      if (row !== undefined) this.nextWithRows = next;
    }
    return this.nextWithRows > index;
  }
}

export function tablesToRead(
  captured: readonly TableName[],
  { onlyTables }: SnapshotOptions,
): readonly TableName[] {
  return onlyTables ? captured.filter((table) => matchesAny(onlyTables, tableId(table))) : captured;
}
