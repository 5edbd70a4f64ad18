import type { CaptureContext } from '../context.js';
import type { TableName } from '../schema/definitions.js';
import { isServerError } from '../server/errors.js';
import { listTables, NO_SUCH_TABLE, type ListedTable } from '../server/learn.js';
import type { Session } from '../server/session.js';
import { quoteTable, tableId, tableKey } from '../server/sql.js';
import { LockWatch } from './lock-watch.js';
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

  /** Keeps DDL off the table until `release`, and makes sure that it is the one in the view. */
  async hold(table: TableName): Promise<void> {
    try {
      await this.session.query(`SELECT 1 FROM ${quoteTable(table)} LIMIT 0`);
    } catch (error) {
      throw isServerError(error, ...NO_SUCH_TABLE) ? changedByDdl(table) : error;
    }
    // A table that an online schema change has swapped in may have been half filled at the time.
    const [now] = await listTables(this.present, table);
    if (now?.created !== this.createdByKey.get(tableKey(table))) throw changedByDdl(table);
  }

  /** Gives up the view as soon as a statement waits for this table, which it has read from. */
  giveWayOn(table: TableName): void {
    this.watch.add(table);
  }

  async release(table: TableName): Promise<void> {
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
}

/** Whether the error means that DDL has made the view useless for a table. */
export function losesView(error: unknown): boolean {
  return isServerError(error, DEFINITION_CHANGED, ...LOCK_CONFLICTS);
}

export function changedByDdl(table: TableName): ViewLost {
  return new ViewLost(`DDL changed ${tableId(table)} during the snapshot`);
}
