import type { ChangeBatch } from '../../audit.js';
import { BackfillHistory } from '../backfill/queue.js';
import type { CaptureContext } from '../context.js';
import type { BinlogPosition, MysqlCheckpoint } from '../position.js';
import type { CatalogState } from '../schema/catalog.js';
import { ConnectionLost } from '../server/errors.js';
import type { Server } from '../server/server.js';
import { tableId } from '../server/sql.js';
import { Boundary } from '../stream/boundary.js';
import { ChangeStream } from '../stream/change-stream.js';

/** Enough for a server to search a full binlog file for our GTIDs. */
const PATIENCE = 8;

/** By offset, since a gateway can read a transaction before its GTID is listed as executed. */
export async function binlogNow(server: Server): Promise<BinlogPosition> {
  const [[file, offset, , , gtids] = []] = await server.withSession((session) =>
    session.query(server.binlogStatusSql),
  );
  const location = { file: file ?? '', offset: Number(offset) };
  return { server: server.identity, ...location, gtids: gtids ?? '', byGtid: false };
}

/** The context's connections have no server id, so the server ends them where its binlog ends. */
export async function* changesUntil(
  context: CaptureContext,
  { position, schemas }: MysqlCheckpoint,
  end: BinlogPosition,
): AsyncGenerator<ChangeBatch> {
  const { server } = context;
  const listed = await server.withSession((session) => server.binlogFiles(session));
  const files = listed.map(({ file }) => file);
  const target = { end, earlierFiles: files.slice(0, files.indexOf(end.file)) };
  const from = { position: { binlog: position.binlog }, schemas };
  const links = { history: new BackfillHistory() };
  const stream = new ChangeStream(context, {
    from,
    target,
    patience: PATIENCE,
    onFlowing() {},
    links,
  });
  let last: MysqlCheckpoint = from;
  try {
    for await (const { records, checkpoint = last } of stream.read()) {
      const altered = alteredTables(last.schemas, checkpoint.schemas);
      last = checkpoint;
      const { binlog } = checkpoint.position;
      // Past a transaction the offset is exact, and spares the server a search at the next reading.
      const byGtid = binlog.byGtid && binlog.gtids === position.binlog.gtids;
      const exact = { ...checkpoint, position: { binlog: { ...binlog, byGtid } } };
      yield { records, altered, checkpoint: exact };
    }
  } catch (error) {
    // A stream by GTID keeps its offset until it meets a transaction, so it may never seem to arrive.
    if (!(error instanceof ConnectionLost && last.position.binlog.byGtid)) throw error;
    const byGtid = await server.withSession((session) =>
      server.positionAt(session, end, end.gtids),
    );
    const boundary = new Boundary(server, last.position.binlog);
    if (!boundary.hasReached({ ...target, end: { ...byGtid, byGtid: true } })) throw error;
  }
}

function alteredTables(before: CatalogState, after: CatalogState): string[] {
  if (before === after) return [];
  const [old, present] = [new Set(before.tables), new Set(after.tables)];
  return [
    ...before.tables.filter((table) => !present.has(table)),
    ...after.tables.filter((table) => !old.has(table)),
  ].map(tableId);
}
