import type { CaptureContext } from '../context.js';
import type { TableName } from '../schema/definitions.js';
import { ConnectionLost, isServerError } from '../server/errors.js';
import { listTables, NO_SUCH_TABLE, type ListedTable } from '../server/learn.js';
import type { Session } from '../server/session.js';
import { quoteTable, tableId, tableKey } from '../server/sql.js';

const DEFINITION_CHANGED = 1412;
const LOCK_CONFLICTS = [1205, 1213];

/** One consistent state of the database, to read tables from one after another. */
export class ReadView {
  private readonly createdByKey: ReadonlyMap<string, string | null>;

  private constructor(
    readonly session: Session,
    /** The captured tables, just before the view began. */
    readonly tables: readonly ListedTable[],
  ) {
    this.createdByKey = new Map(tables.map((table) => [tableKey(table), table.created]));
  }

  /** Does all that can be done before `begin`, to keep a lock around that short. */
  static async prepare({ server, filter }: CaptureContext): Promise<ReadView> {
    const session = await server.connector.openSession();
    await session.query('SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ');
    const tables = await listTables(session);
    return new ReadView(
      session,
      tables.filter((table) => filter.captures(table)),
    );
  }

  async begin(): Promise<void> {
    await this.session.query('START TRANSACTION WITH CONSISTENT SNAPSHOT');
    await this.session.query('SAVEPOINT no_tables');
  }

  /** Keeps DDL off the table until `release`, and makes sure that it is the one in the view. */
  async hold(table: TableName): Promise<void> {
    await this.session.query(`SELECT 1 FROM ${quoteTable(table)} LIMIT 0`);
    // A table that an online schema change has swapped in may have been half filled at the time.
    const [now] = await listTables(this.session, table);
    if (now?.created !== this.createdByKey.get(tableKey(table))) throw viewLost(table);
  }

  /** DDL that waited for the end of a long snapshot would hold up every write behind it. */
  async release(): Promise<void> {
    await this.session.query('ROLLBACK TO SAVEPOINT no_tables');
  }

  close(): void {
    this.session.close();
  }
}

/** Whether the error means that DDL has made the view useless for a table. */
export function losesView(error: unknown): boolean {
  return isServerError(error, DEFINITION_CHANGED, ...NO_SUCH_TABLE, ...LOCK_CONFLICTS);
}

/** The cure is that of a lost connection: carry on from the checkpoint, under a new view. */
export function viewLost(table: TableName): ConnectionLost {
  return new ConnectionLost(`DDL changed ${tableId(table)} during the snapshot`);
}
