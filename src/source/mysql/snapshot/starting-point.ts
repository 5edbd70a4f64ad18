import { FatalError } from '../../../errors.js';
import { visibleEnd } from '../backfill/watermarks.js';
import { DdlHistory } from '../binlog/ddl-history.js';
import type { CaptureContext } from '../context.js';
import type { BinlogPosition } from '../position.js';
import type { Catalog } from '../schema/catalog.js';
import { learnCatalog, type LearnedDatabase } from '../server/learn.js';
import type { Session } from '../server/session.js';
import { ReadView } from './read-view.js';
import { lockWrites } from './write-lock.js';

const ATTEMPTS = 3;

export const NO_EXACT_START = {
  problem:
    'With neither a lock nor GTIDs, snapshot.mode=initial_only could miss a transaction that commits as it begins.',
  remedy:
    'Set gtid_mode=ON on the server; or grant RELOAD or LOCK TABLES, with debezium.source.snapshot.locking.mode=minimal.',
};

/** A position, the tables as of that position, and a view of their rows as of that position. */
export interface StartingPoint {
  readonly position: BinlogPosition;
  readonly catalog: Catalog;
  readonly databases: readonly LearnedDatabase[];
  readonly view: ReadView;
  /** Still held, under `snapshot.locking.mode=extended`. */
  readonly lock: Session | undefined;
  /** Otherwise the view may show more or less than the position. */
  readonly isExact: boolean;
}

/**
 * The definitions are read once the lock is gone, since thousands take seconds. The binlog then
 * shows whether DDL got in between; if it keeps doing so, the last attempt holds on to the lock.
 */
export async function findStartingPoint(
  context: CaptureContext,
  previous: Catalog,
): Promise<StartingPoint> {
  const { server, charsets, filter, snapshot } = context;
  for (let attempt = 1; ; attempt++) {
    const keepsLock = snapshot.locking === 'extended' || attempt === ATTEMPTS;
    const view = await ReadView.prepare(context);
    const wantsLock = snapshot.locking !== 'none' && (keepsLock || !server.isMariaDb);
    // Table locks are not worth their harm where the rows can be read beside the stream instead.
    const locksTables = snapshot.locking === 'extended' || snapshot.mode === 'initial_only';
    const lock = wantsLock ? await lockWrites(context, locksTables ? view.tables : []) : undefined;
    const position = await beginView(context, view, lock !== undefined);
    if (!keepsLock) lock?.close();

    const { catalog, databases } = await learnCatalog(server, filter, previous);
    if (snapshot.locking !== 'extended') lock?.close();
    const history = new DdlHistory(server, charsets, position);
    if (position.file !== '') await history.catchUp();
    const changed = history.changedTables;
    const isStale = changed.some((table) =>
      table.name ? filter.captures(table) : filter.capturesDatabase(table.database),
    );
    if (!isStale || attempt === ATTEMPTS) {
      for (const table of changed)
        if (table.name) catalog.forget(table, 'DDL changed it as the snapshot began');
      return {
        position,
        catalog,
        databases,
        view,
        lock,
        isExact: server.isMariaDb || lock !== undefined,
      };
    }
    view.close();
    lock?.close();
  }
}

async function beginView(
  { server, snapshot }: CaptureContext,
  view: ReadView,
  isLocked: boolean,
): Promise<BinlogPosition> {
  const { session } = view;
  if (server.variables.log_bin !== 'ON') {
    await view.begin();
    return { server: server.identity, file: '', offset: 0, gtids: '', byGtid: false };
  }
  if (server.isMariaDb) {
    await view.begin();
    return server.positionAt(session, await visibleEnd(session));
  }
  // A transaction is in the binlog before it is visible, but among the executed GTIDs only after.
  if (!isLocked && !server.usesGtids && snapshot.mode === 'initial_only') {
    throw new FatalError(NO_EXACT_START.problem, NO_EXACT_START.remedy);
  }
  // Without a lock, what commits between these two is sent twice, which is the safe way round.
  const position = await server.binlogEnd(session);
  await view.begin();
  return position;
}
