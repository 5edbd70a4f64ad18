// The two facts that tie a SELECT to the stream: it shows all that was streamed before its window
// opened, and nothing that the binlog has after the high watermark.
import { pause } from '../../../backoff.js';
import type { BinlogLocation } from '../position.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { textLiteral } from '../server/sql.js';
import { isAtOrAfter, type Watermark } from '../stream/boundary.js';

const POLL_MS = 5;

/**
 * A server logs a transaction before it makes it visible, so a new read may still miss a change
 * that has been sent, and its stale row would overwrite that change for good. Returns once the
 * `streamed` GTIDs can be seen.
 */
export async function awaitVisible(
  server: Server,
  session: Session,
  streamed: string,
): Promise<void> {
  if (!server.isMariaDb) {
    const wait = `SELECT WAIT_FOR_EXECUTED_GTID_SET(${textLiteral(streamed)}, 1)`;
    while ((await session.value(wait)) !== '0');
    return;
  }
  const [logged] = await binlogStatus(server, session);
  while (!isAtOrAfter(await visibleEnd(session), logged))
    await pause(POLL_MS, server.connector.signal);
}

/**
 * The same where no position tells: such a transaction still holds its row locks, so this waits
 * for them. No row matches, and READ COMMITTED gives up the lock on each such row at once.
 */
export async function awaitCommits(session: Session, rows: string, cells: string): Promise<void> {
  await session.query(`SELECT ${cells} FROM ${rows} AND RAND() < 0 LOCK IN SHARE MODE`, 0);
}

/** Not the executed GTIDs, which a transaction joins only after it has become visible. */
export async function highWatermark(server: Server, session: Session): Promise<Watermark> {
  const [end, executed] = await binlogStatus(server, session);
  const gtids = server.isMariaDb ? await session.value('SELECT @@gtid_binlog_pos') : executed;
  return { ...end, gtids: server.gtidSet(gtids ?? '') };
}

/** MariaDB: where the transactions end that this session's reads show. */
export async function visibleEnd(session: Session): Promise<BinlogLocation> {
  const rows = await session.query("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
  const status = Object.fromEntries(rows) as Record<string, string>;
  return { file: status.Binlog_snapshot_file!, offset: Number(status.Binlog_snapshot_position) };
}

async function binlogStatus(
  server: Server,
  session: Session,
): Promise<[end: BinlogLocation, executed: string | undefined]> {
  const [row = []] = await session.query(server.binlogStatusSql);
  return [{ file: row[0] ?? '', offset: Number(row[1]) }, row[4] ?? undefined];
}
