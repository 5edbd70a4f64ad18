// Turns Debezium's offset and schema history into a checkpoint.
import { FatalError } from '../../../errors.js';
import { START_AFRESH, type DebeziumState } from '../../../state/debezium/state.js';
import type { Finding, Takeover } from '../../source.js';
import type { CaptureSettings } from '../context.js';
import { describeLocation, type BinlogPosition, type MysqlCheckpoint } from '../position.js';
import type { Catalog } from '../schema/catalog.js';
import { chooseServer } from '../server/choose-server.js';
import { ConnectionLost, PositionGone, unreachable, WrongServer } from '../server/errors.js';
import { listTables } from '../server/learn.js';
import type { ConnectionOptions } from '../server/options.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { tableId } from '../server/sql.js';
import { isOfSnapshot, placeRecord } from './history-order.js';
import { parseHistoryRecord } from './history-record.js';
import { locate } from './locate.js';
import { parseOffset, type DebeziumOffset } from './offset.js';
import { Replay } from './replay.js';

const MOST_NAMED_TABLES = 10;
/** The others need no position, or start over if it is of no use. */
const RESUMING_MODES = ['initial', 'no_data', 'recovery'];

export async function takeOver(
  connection: ConnectionOptions,
  settings: CaptureSettings,
  state: DebeziumState,
): Promise<Takeover> {
  const saved = parseOffset(state.offset, 'the offset', state.location);
  const connections = new AbortController();
  try {
    const { server, session } = await chooseServer(connection, undefined, connections.signal);
    const charsets = await server.charsets(session);
    const rules = { traits: server.traits, charsets, captures: () => false };
    const binlog = await locate(server, session, rules, saved);
    if (RESUMING_MODES.includes(settings.snapshot.mode)) {
      await assertRightServer(connection, binlog, connections.signal);
    }
    const catalog = await rebuildCatalog(server, settings, state, saved, binlog);
    await server.withSession((fresh) => markDoubts(catalog, fresh, settings));
    // The position stays, as a new one would lose the deletes of rows that have been sent.
    const snapshot = saved.snapshot === 'initial' && { snapshot: { done: [] } };
    const checkpoint = { position: { binlog, ...snapshot }, schemas: catalog.state() };
    return {
      checkpoint,
      summary: summarise(checkpoint, settings),
      findings: warningsOf(saved, checkpoint, settings),
    };
  } catch (error) {
    throw error instanceof ConnectionLost ? unreachable(error) : error;
  } finally {
    connections.abort();
  }
}

/** The usual remedy is to remove the saved state, and there is none yet. */
async function assertRightServer(
  connection: ConnectionOptions,
  position: BinlogPosition,
  signal: AbortSignal,
): Promise<void> {
  try {
    await chooseServer(connection, position, signal);
  } catch (error) {
    if (error instanceof PositionGone) return;
    if (!(error instanceof WrongServer)) throw error;
    throw new FatalError(
      error.problem,
      `Connect to the server that Debezium read. ${START_AFRESH}`,
    );
  }
}

async function rebuildCatalog(
  server: Server,
  { snapshot: { mode } }: CaptureSettings,
  { history }: DebeziumState,
  saved: DebeziumOffset,
  boundary: BinlogPosition,
): Promise<Catalog> {
  const replay = new Replay(server.traits);
  if (mode === 'recovery') return replay.catalog;
  const seen = new Set<string>();
  let used = 0;
  for await (const stored of history?.records() ?? []) {
    const record = parseHistoryRecord(stored, history!.location);
    const { position, database, ddl } = record;
    const placement = placeRecord(server, position, saved, boundary);
    if (placement === 'after') continue;
    // DDL is stored again each time that it is read again. A repeated snapshot starts with drops.
    const at = position.gtids ?? `${describeLocation(position)}:${position.events}`;
    const key = JSON.stringify([at, database, ddl]);
    if (!isOfSnapshot(position)) {
      if (seen.has(key)) continue;
      seen.add(key);
    }
    used++;
    if (placement === 'before') replay.apply(record);
    else replay.doubt(record);
  }
  if (used > 0 || mode === 'always' || mode === 'initial_only') return replay.catalog;
  throw new FatalError(
    history
      ? `Debezium has an offset, but its schema history in ${history.location} holds nothing up to there.`
      : 'Debezium has an offset, but debezium.source.schema.history.internal names no history in a file, Kafka, Redis or JDBC.',
    'Mount or restore the history; or start once with debezium.source.snapshot.mode=recovery, ' +
      `which keeps the position and takes the tables from the server. ${START_AFRESH}`,
  );
}

async function markDoubts(
  catalog: Catalog,
  session: Session,
  { filter }: CaptureSettings,
): Promise<void> {
  for (const table of catalog.state().tables) {
    // Debezium stores no DDL for these, so what it has of them may be out of date.
    if (!filter.follows(table)) catalog.forget(table, 'it was not captured');
    else if (table.columns.some(({ hasDoubtfulLabels }) => hasDoubtfulLabels)) {
      catalog.forget(
        table,
        "a ? among its labels in Debezium's history may hide another character",
      );
    }
  }
  // Noted all the same, or a later CREATE TABLE IF NOT EXISTS would be believed.
  for (const table of await listTables(session)) {
    if (!filter.follows(table) && filter.followsDatabase(table.database)) {
      catalog.forget(table, 'it was not captured');
    }
  }
}

function summarise({ position, schemas }: MysqlCheckpoint, { filter }: CaptureSettings): string {
  const { binlog, snapshot } = position;
  const tables = schemas.tables.filter((table) => filter.captures(table)).length;
  return [
    describeLocation(binlog),
    binlog.byGtid && binlog.gtids && `after GTIDs ${binlog.gtids}`,
    binlog.partial && 'less what was delivered of the transaction there',
    `with the definitions of ${tables} captured ${tables === 1 ? 'table' : 'tables'}`,
    snapshot && 'and all the rows of its unfinished snapshot again',
  ]
    .filter(Boolean)
    .join(', ');
}

function warningsOf(
  { snapshot }: DebeziumOffset,
  { schemas }: MysqlCheckpoint,
  { filter }: CaptureSettings,
): Finding[] {
  const unknown = schemas.unknown.filter((table) => filter.captures(table));
  const findings = unknown.slice(0, MOST_NAMED_TABLES).map((table) => ({
    problem: `The definition of ${tableId(table)} cannot be taken over: ${table.reason}.`,
    remedy:
      'It will be learned from the server, with BOOLEAN columns as int16; capture stops if DDL ' +
      'in the backlog makes that unsafe.',
  }));
  if (unknown.length > MOST_NAMED_TABLES) {
    findings.push({
      problem: `Nor can those of ${unknown.length - MOST_NAMED_TABLES} more tables.`,
      remedy: 'They will be learned in the same way.',
    });
  }
  if (snapshot === 'blocking' || snapshot === 'incremental') {
    findings.push({
      problem: `Debezium's ${snapshot} snapshot is unfinished, and only the stream is carried on.`,
      remedy: 'Let Debezium finish it first, or its remaining rows will not be delivered.',
    });
  }
  return findings.map((finding) => ({ level: 'warning', ...finding }));
}
