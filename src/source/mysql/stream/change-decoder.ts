import { objectList } from '../../../object-list.js';
import { FatalError } from '../../../errors.js';
import type { ChangeRecord } from '../../../record/change-record.js';
import type { Backfill } from '../backfill/backfill.js';
import { SignalTable } from '../backfill/signal-table.js';
import { damaged, EventType, type BinlogEvent } from '../binlog/event.js';
import { assertWhole, EventTooLarge } from '../binlog/oversize.js';
import type { Change, RowsChange, StatementChange, Transaction } from '../binlog/transactions.js';
import type { CaptureContext } from '../context.js';
import { describeLocation } from '../position.js';
import { readClock, type Clock } from '../records/envelope.js';
import { emitTruncate } from '../records/row-emitter.js';
import { DdlRecords, TransactionNumbering } from '../records/side-records.js';
import { SourceInfo, type Provenance } from '../records/source-info.js';
import type { Catalog, SchemaChange } from '../schema/catalog.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';
import { SKIP_TRANSACTION } from '../server/remedies.js';
import { tableId } from '../server/sql.js';
import { isSignalTable } from '../snapshot/table-plan.js';
import { microsOf, Provenances, statementProvenance } from './provenance.js';
import { reportSchemaChange } from './schema-event.js';
import type { RowsOutput } from './table-binding.js';
import { TableResolver } from './table-resolver.js';
import type { ChangeWatcher } from './watcher.js';

const NON_TRANSACTIONAL_ENGINES = /^(?:myisam|mrg_myisam|aria|memory|csv|archive)$/;
const DDL_EXCERPT = 400;

/** Turns the changes of committed transactions into records, and follows their DDL. */
export class ChangeDecoder implements RowsOutput {
  records = objectList<ChangeRecord>();
  clock: Clock = readClock();
  numbering: TransactionNumbering | undefined;
  /** The size of the buffers that `records` keep alive. */
  pinnedBytes = 0;
  private lastPinned: Buffer | undefined;
  private readonly tables: TableResolver;
  private readonly ddlRecords: DdlRecords;
  private readonly signals: SignalTable | undefined;
  /** Of the transaction under way. */
  private renames: SchemaChange[] | undefined;
  private readonly provenances = new Provenances();
  private readonly droppedEvents = new Map<string, number>();

  constructor(
    private readonly context: CaptureContext,
    private readonly catalog: Catalog,
    private readonly backfill: Backfill,
  ) {
    this.tables = new TableResolver(context, catalog);
    this.ddlRecords = new DdlRecords(context.records);
    const { signalTable, readsSignalTable } = context.backfill;
    if (signalTable && readsSignalTable) this.signals = new SignalTable(context, catalog);
  }

  get watcher(): ChangeWatcher | undefined {
    return this.backfill.job;
  }

  /** Whether the table's rows are needed, as records or as signals. */
  reads(table: TableName): boolean {
    return this.context.filter.captures(table) || this.isSignalTable(table);
  }

  /** After the catalog has been changed from outside. */
  forgetBindings(): void {
    this.tables.forgetBindings();
  }

  begin(transaction: Transaction): void {
    this.provenances.begin();
    const { options, naming } = this.context.records;
    if (!options.transactionMetadata || !transaction.hasBegun) return;
    const { opening, first, file, offset } = transaction;
    const id = opening?.gtid?.text ?? `file=${file},pos=${offset}`;
    const millis = Math.floor(microsOf(transaction, first) / 1000);
    this.numbering = new TransactionNumbering(naming.transactionTopic, id, transaction, millis);
    this.records.push(this.numbering.record('BEGIN'));
  }

  end(): void {
    if (this.numbering) this.records.push(this.numbering.record('END'));
    this.numbering = undefined;
    if (this.renames) this.backfill.followRenames(this.renames);
    this.renames = undefined;
    this.signals?.deliver(this.backfill);
  }

  pin(buffer: Buffer): void {
    if (buffer === this.lastPinned) return;
    this.lastPinned = buffer;
    this.pinnedBytes += buffer.length;
  }

  /** Returns false, having done nothing, if the change needs `relearnAndDecode`. */
  decode(change: Change, transaction: Transaction): boolean {
    try {
      if (change.map)
        return this.readSignals(change, transaction) || this.decodeRows(change, transaction);
      this.decodeStatement(change, transaction);
      return true;
    } catch (error) {
      if (error instanceof EventTooLarge && change.map) throw error.of(tableId(change.map));
      throw damaged(change.event, error);
    }
  }

  async relearnAndDecode(change: Change, transaction: Transaction): Promise<void> {
    const map = change.map!;
    const failure = await this.tables.relearn(map, transaction);
    if (!failure && this.decode(change, transaction)) return;
    this.watcher?.disturb(map);
    // Nothing is lost: the rows will be read as they are by then.
    if (this.backfill.willRead(map)) return;
    const { stream, log } = this.context;
    if (stream.onUnknownTable === 'fail') {
      throw failure ?? damaged(change.event, 'its table map contradicts itself');
    }
    const dropped = (this.droppedEvents.get(tableId(map)) ?? 0) + 1;
    this.droppedEvents.set(tableId(map), dropped);
    const level = stream.onUnknownTable === 'warn' || dropped === 1 ? 'warn' : 'debug';
    log[level](`Dropping rows: ${failure?.problem}`, { droppedEvents: dropped });
  }

  private isSignalTable(table: TableName): boolean {
    return this.signals !== undefined && isSignalTable(table, this.context.backfill.signalTable);
  }

  /** Returns true if the rows are signals and nothing else. */
  private readSignals(change: RowsChange, transaction: Transaction): boolean {
    if (!this.signals?.takes(change)) return false;
    if (!isUndone(transaction, change.ordinal, {})) this.signals.read(change);
    return !this.context.filter.captures(change.map);
  }

  private decodeRows(
    { map, event, ordinal, annotation }: RowsChange,
    transaction: Transaction,
  ): boolean {
    const binding = this.tables.bind(map);
    if (!binding) return false;
    const { definition } = binding.table;
    if (definition.sequence || (transaction.undone && isUndone(transaction, ordinal, definition)))
      return true;
    const query = annotation && binding.table.showsQuery ? textOf(annotation) : null;
    const at = this.provenances.ofRows(transaction, event, binding.table.id, query);
    this.backfill.noteStreamed(definition);
    const rows = binding.decode(event, at, this);
    if (ordinal === transaction.lastRows) at.lastRow = rows - 1;
    this.provenances.count(rows);
    return true;
  }

  private decodeStatement(
    { event, query, meaning }: StatementChange,
    transaction: Transaction,
  ): void {
    const { filter, records, log } = this.context;
    if (meaning.kind === 'write') {
      const captured = meaning.tables?.find((table) => filter.captures(table));
      if (captured || !meaning.tables) throw statementFormat(event, captured);
      return log.error('A signal is refused: it was logged as a statement. Set binlog_format=ROW.');
    }
    const at = statementProvenance(transaction, event);
    if (meaning.kind === 'truncate') return this.truncate(meaning.table, at);

    const changes = this.catalog.apply(query);
    this.tables.forgetBindings();
    reportSchemaChange(this.context, query, changes, at);
    for (const change of changes) {
      const { table, database, unlogged, previous, dropsTables } = change;
      if (table || dropsTables) this.watcher?.disturb(table);
      if (previous) {
        this.watcher?.disturb(previous);
        (this.renames ??= []).push(change);
      }
      if (table && unlogged && filter.captures(table)) {
        log.warn(
          `The rows of ${tableId(table)} changed with no row events, so copies of it now differ: ${unlogged}.`,
          {
            position: describeLocation(event),
          },
        );
      }
      if (table && filter.captures(table)) this.noteCause(table, change);
      const isFollowed = table ? filter.follows(table) : filter.followsDatabase(database);
      if (isFollowed && records.options.includeDdl)
        this.records.push(this.ddlRecords.of(change, changes, at));
    }
  }

  private noteCause(table: TableName, { type, ddl }: SchemaChange): void {
    const definition = this.catalog.table(table);
    // CREATE TABLE IF NOT EXISTS may have changed nothing.
    if (definition && (type === 'ALTER' || (type === 'CREATE' && !definition.changedBy))) {
      this.catalog.put({ ...definition, changedBy: excerptOf(ddl) });
    }
  }

  private truncate(name: TableName, at: Provenance): void {
    const { filter, records, server } = this.context;
    this.watcher?.disturb(name);
    if (!filter.captures(name) || records.options.skippedOperations.includes('t')) return;
    // A truncate has no rows, so it can be sent even for a table that is not known.
    const unknown = {
      ...name,
      charset: server.traits.charset,
      columns: [],
      primaryKey: [],
      uniqueKeys: [],
    };
    const table = records.tableFor(this.catalog.table(name) ?? unknown);
    emitTruncate(table, new SourceInfo(table.scopeIn(at.file), at, 0), this);
  }
}

/** Without its literals, one of which may be the password of a FEDERATED table. */
function excerptOf(ddl: string): string {
  const start = ddl.length > DDL_EXCERPT ? `${ddl.slice(0, DDL_EXCERPT)}…` : ddl;
  return start.replace(/(['"])(?:(?!\1)[^\\]|\\.)*\1?/gs, '$1…$1').replace(/\s+/g, ' ');
}

/** A rollback does not undo what was written to a table that has no transactions. */
function isUndone(
  { undone = [] }: Transaction,
  ordinal: number,
  { engine = '' }: Pick<TableDefinition, 'engine'>,
): boolean {
  return (
    undone.some(([from, to]) => ordinal > from && ordinal < to) &&
    !NON_TRANSACTIONAL_ENGINES.test(engine)
  );
}

function textOf(annotation: BinlogEvent): string {
  assertWhole(annotation);
  const { type, buffer, start, end } = annotation;
  // MySQL's starts with a length that is too short to be of use.
  return buffer.toString('utf8', type === EventType.rowsQuery ? start + 1 : start, end);
}

function statementFormat(event: BinlogEvent, table: TableName | undefined): FatalError {
  const target = table ? tableId(table) : 'tables that may be captured';
  return new FatalError(
    `A write to ${target} is logged as a statement at ${describeLocation(event)}, so the rows that it changed are unknown.`,
    `Set binlog_format=ROW in every session. Then exclude the table, or ${SKIP_TRANSACTION}`,
  );
}
