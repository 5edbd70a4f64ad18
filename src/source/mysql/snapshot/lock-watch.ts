import { pause } from '../../../backoff.js';
import type { TableName } from '../schema/definitions.js';
import { isServerError, ServerError } from '../server/errors.js';
import type { Session } from '../server/session.js';
import { quoteTable, tableKey } from '../server/sql.js';

const INTERVAL_MS = 1000;
const TABLES_PER_PROBE = 100;
const TIMED_OUT = 1205;

/**
 * DDL waits for a snapshot's read to end, which can take hours, and the application's queries wait
 * behind that DDL. So does a read of ours, which shows it without the right to list processes.
 */
export class LockWatch {
  private readonly tables = new Map<string, TableName>();

  add(table: TableName): void {
    this.tables.set(tableKey(table), table);
  }

  clear(): void {
    this.tables.clear();
  }

  /**
   * Resolves once a statement is waiting for one of the tables. Rejects if the session ends. The
   * session must wait only briefly for a lock.
   */
  async untilWanted(session: Session, signal: AbortSignal): Promise<void> {
    do {
      await pause(INTERVAL_MS, signal);
      signal.throwIfAborted();
    } while (!(await this.isWanted(session)));
  }

  private async isWanted(session: Session): Promise<boolean> {
    const reads = [...this.tables.values()].map(
      (table) => `SELECT 1 FROM ${quoteTable(table)} WHERE FALSE`,
    );
    while (reads.length > 0) {
      try {
        await session.query(reads.splice(0, TABLES_PER_PROBE).join(' UNION ALL '));
      } catch (error) {
        if (isServerError(error, TIMED_OUT)) return true;
        if (!(error instanceof ServerError)) throw error;
      }
    }
    return false;
  }
}
