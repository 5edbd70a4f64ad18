import type { CaptureContext } from '../context.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';
import { isServerError, ServerError } from '../server/errors.js';
import {
  listTables,
  NO_SUCH_TABLE,
  showTable,
  understandTable,
  type ListedTable,
} from '../server/learn.js';
import { askEach } from '../server/pipelining.js';
import type { Session } from '../server/session.js';
import { quoteTable, tableId, tableKey } from '../server/sql.js';
import { LockWatch } from './lock-watch.js';
import { regroupByCount } from './table-plan.js';
import { limitLockWaits } from './write-lock.js';

const DEFINITION_CHANGED = 1412;
/** A timeout and a deadlock. */
const LOCK_CONFLICTS = [1205, 1213];
/** Also said of a function that does not exist. */
const NO_SUCH_SAVEPOINT = 1305;

/** The cure is to carry on from the checkpoint, under a new view. */
export class ViewLost extends Error {}

/** One consistent state of the database, to read tables from one after another. */
export class ReadView {
  private readonly createdByKey: ReadonlyMap<string, string | null>;
  /** By the key of the first table of each. */
  private readonly groups = new Map<string, readonly TableName[]>();
  /** The DDL of each table that is held with its group, by its key, until its turn has ended. */
  private readonly grouped = new Map<string, string | undefined>();
  private readonly watch = new LockWatch();
  private readonly closed = new AbortController();

  private constructor(
    private readonly context: CaptureContext,
    readonly session: Session,
    /** Outside the view, from within which MySQL lists the tables as they were. */
    private readonly present: Session,
    /** The captured tables, just before the view began. */
    readonly tables: readonly ListedTable[],
  ) {
    this.createdByKey = new Map(tables.map((table) => [tableKey(table), table.created]));
  }

  /** Does all that can be done before `begin`, to keep a lock around that short. */
  static async prepare(context: CaptureContext, only?: TableName): Promise<ReadView> {
    const { server, filter, snapshot } = context;
    const session = await server.connector.openSession();
    let present: Session | undefined;
    try {
      await session.query('SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
      // DDL that waits for our table locks makes our reads wait too, and the server sees no deadlock.
      if (snapshot.locking === 'extended') await limitLockWaits(session, snapshot);
      present = await server.connector.openSession();
      const tables = (await listTables(present, only)).filter((table) => filter.captures(table));
      await present.query('SET lock_wait_timeout = 1');
      return new ReadView(context, session, present, tables);
    } catch (error) {
      session.close();
      present?.close();
      throw error;
    }
  }

  async begin(): Promise<void> {
    const { session, context } = this;
    await session.query('START TRANSACTION WITH CONSISTENT SNAPSHOT');
    await session.query('SAVEPOINT no_tables');
    if (context.snapshot.locking === 'extended') return;
    const giveWay = (): void =>
      session.close(new ViewLost('The snapshot gave way to a statement that was waiting for it'));
    const signal = AbortSignal.any([this.closed.signal, context.server.connector.signal]);
    // A lost connection shows at the next `hold`.
    this.watch.untilWanted(this.present, signal).then(giveWay, () => {});
  }

  /** Each group will be read in its order, and is held all at once if it proves to be small. */
  expect(groups: readonly (readonly TableName[])[]): void {
    for (const group of groups) this.groups.set(tableKey(group[0]!), group);
  }

  /** Keeps DDL off the table until `release`, and makes sure that it is the one in the view. */
  async hold(table: TableName): Promise<void> {
    if (this.grouped.has(tableKey(table))) return;
    if (this.groups.has(tableKey(table))) {
      try {
        const group = await this.confirmGroup(table);
        if (group) return await this.holdGroup(group);
      } catch (error) {
        if (!(error instanceof ServerError || error instanceof ViewLost)) throw error;
        // One at a time, the tables before the one at fault are still read, and that one is named.
        await this.release(table);
      }
    }
    await this.lock([table]);
    await this.assertNotSwapped(table);
  }

  /** Of a table that is held. DDL that did not rebuild it may have changed it since the view began. */
  async definitionOf(table: TableName, previous?: TableDefinition): Promise<TableDefinition> {
    const { context, session } = this;
    const ddl = this.grouped.get(tableKey(table)) ?? (await showTable(session, table));
    if (ddl === undefined) throw changedByDdl(table);
    return (await understandTable(context.server, session, table, ddl, previous)).definition;
  }

  /** Gives up the view as soon as a statement waits for this table, which it has read from. */
  giveWayOn(table: TableName): void {
    this.watch.add(table);
  }

  async release(table: TableName): Promise<void> {
    this.grouped.delete(tableKey(table));
    if (this.grouped.size > 0) return;
    await this.session.query('ROLLBACK TO SAVEPOINT no_tables').catch((error: unknown) => {
      // A deadlock has ended the transaction.
      throw isServerError(error, NO_SUCH_SAVEPOINT) ? changedByDdl(table) : error;
    });
    // With a binlog, MariaDB keeps the tables locked all the same.
    if (this.context.server.isMariaDb) this.watch.add(table);
    else this.watch.clear();
  }

  close(): void {
    this.closed.abort();
    this.session.close();
    this.present.close();
  }

  /**
   * An estimate can be stale, and DDL on any of a group's tables would then cost the view for as
   * long as a large one is read. They are counted outside the view, which leaves none of them held.
   */
  private async confirmGroup(first: TableName): Promise<readonly TableName[] | undefined> {
    const key = tableKey(first);
    const expected = this.groups.get(key)!;
    this.groups.delete(key);
    this.expect(await regroupByCount(this.present, expected));
    return this.groups.get(key);
  }

  private async holdGroup(group: readonly TableName[]): Promise<void> {
    const { session } = this;
    // While it waits for one table it holds the others, which nothing watches yet.
    await session.query('SET @lock_wait = @@lock_wait_timeout, lock_wait_timeout = 1');
    await this.lock(group).finally(() => session.query('SET lock_wait_timeout = @lock_wait'));
    for (const table of group) this.giveWayOn(table);
    // Each by itself, since one query for several names would pass over all of their database.
    await askEach(group, (table) => this.assertNotSwapped(table));
    // Within the view's transaction, each would take a round trip.
    const statements = await askEach(group, (table) => showTable(this.present, table));
    for (const [index, table] of group.entries())
      this.grouped.set(tableKey(table), statements[index]);
  }

  private async lock(tables: readonly TableName[]): Promise<void> {
    const reads = tables.map((table) => `(SELECT 1 FROM ${quoteTable(table)} LIMIT 0)`);
    await this.session.query(reads.join(' UNION ALL ')).catch((error: unknown) => {
      throw isServerError(error, ...NO_SUCH_TABLE) ? changedByDdl(tables[0]!) : error;
    });
  }

  /** A table that an online schema change has swapped in may have been half filled at the time. */
  private async assertNotSwapped(table: TableName): Promise<void> {
    const [now] = await listTables(this.present, table);
    if (now?.created !== this.createdByKey.get(tableKey(table))) throw changedByDdl(table);
  }
}

/** Whether the error means that DDL has made the view useless for a table. */
export function losesView(error: unknown): boolean {
  return isServerError(error, DEFINITION_CHANGED, ...LOCK_CONFLICTS);
}

export function changedByDdl(table: TableName): ViewLost {
  return new ViewLost(`DDL changed ${tableId(table)} during the snapshot`);
}
