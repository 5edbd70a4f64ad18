import { FatalError } from '../../../errors.js';
import { isStoreTable } from '../../../state/own-tables.js';
import type { CaptureContext } from '../context.js';
import type { TableName } from '../schema/definitions.js';
import { isServerError } from '../server/errors.js';
import { listTables } from '../server/learn.js';
import type { Session } from '../server/session.js';
import { quoteTable } from '../server/sql.js';
import type { SnapshotOptions } from './options.js';

const NOT_ALLOWED = [1044, 1045, 1142, 1227];
const TIMED_OUT = 1205;

/**
 * Holds up writes to the tables until the returned session is closed. Undefined if that is refused.
 * Managed servers refuse the global lock; locks on `tables` are the second choice.
 */
export async function lockWrites(
  { server, snapshot }: CaptureContext,
  tables: readonly TableName[],
): Promise<Session | undefined> {
  const session = await server.connector.openSession();
  // The snapshot would wait for a save, and the save for the snapshot's lock.
  const sparesStore =
    snapshot.locking === 'extended' &&
    (await listTables(session)).some(({ name }) => isStoreTable(name));
  const statements = sparesStore ? [] : ['FLUSH TABLES WITH READ LOCK'];
  if (tables.length > 0)
    statements.push(`LOCK TABLES ${tables.map((table) => `${quoteTable(table)} READ`).join()}`);

  const seconds = await limitLockWaits(session, snapshot);
  for (const statement of statements) {
    try {
      await session.query(statement);
      return session;
    } catch (error) {
      if (isServerError(error, ...NOT_ALLOWED)) continue;
      // Writes queue behind each attempt, so trying again and again would harm the application.
      if (!isServerError(error, TIMED_OUT)) throw error;
      throw new FatalError(
        `The snapshot's brief lock was not granted within ${seconds} s, because a long statement is running.`,
        'Start again once it has ended, or raise debezium.source.snapshot.lock.timeout.ms.',
      );
    }
  }
  session.close();
  if (sparesStore && tables.length > 0) {
    throw new FatalError(
      "snapshot.locking.mode=extended cannot hold the global lock on a server that keeps Tailrace's state, and the captured tables may not be locked.",
      'Grant LOCK TABLES, or set debezium.source.snapshot.locking.mode=minimal.',
    );
  }
  return undefined;
}

/** Returns the limit, in seconds. */
export async function limitLockWaits(session: Session, options: SnapshotOptions): Promise<number> {
  const seconds = Math.max(1, Math.ceil(options.lockTimeoutMs / 1000));
  await session.query(`SET lock_wait_timeout = ${seconds}`);
  return seconds;
}
