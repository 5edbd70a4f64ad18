import type { Finding, SourceReport } from '../../source.js';
import { checkSignalTable } from '../backfill/signal-table.js';
import type { CaptureSettings } from '../context.js';
import type { MysqlCheckpoint } from '../position.js';
import { chooseServer, NoServerYet } from '../server/choose-server.js';
import {
  ConnectionLost,
  PositionGone,
  ServerError,
  unreachable,
  WrongServer,
} from '../server/errors.js';
import { listTables } from '../server/learn.js';
import type { ConnectionOptions } from '../server/options.js';
import { tableId } from '../server/sql.js';
import { NO_EXACT_START } from '../snapshot/starting-point.js';
import { checkColumns } from './columns.js';
import { checkGrants } from './grants.js';
import { checkLogging, checkVariables } from './settings.js';
import { checkCascades, checkSelection } from './tables.js';

/** From this version on, MySQL logs what foreign keys cascade. */
const LOGS_CASCADES = 90_600;

export async function checkSource(
  connection: ConnectionOptions,
  settings: CaptureSettings,
  saved: MysqlCheckpoint | undefined,
): Promise<SourceReport> {
  const connections = new AbortController();
  try {
    return await inspect(connection, settings, saved, connections.signal);
  } catch (error) {
    throw error instanceof ConnectionLost ? unreachable(error) : error;
  } finally {
    connections.abort();
  }
}

async function inspect(
  connection: ConnectionOptions,
  settings: CaptureSettings,
  saved: MysqlCheckpoint | undefined,
  signal: AbortSignal,
): Promise<SourceReport> {
  const { filter, records, snapshot } = settings;
  const { mode } = snapshot;
  const streams = mode !== 'initial_only';
  const positionFindings: Finding[] = [];
  const position = streams && mode !== 'always' ? saved?.position.binlog : undefined;
  const { server, session } = await chooseServer(connection, position, signal).catch(
    (error: unknown) => {
      const refusal = error instanceof NoServerYet ? error.refusal : error;
      if (refusal instanceof PositionGone || refusal instanceof WrongServer) {
        const { problem, remedy = '' } = refusal;
        positionFindings.push(
          mode === 'when_needed'
            ? { level: 'warning', problem, remedy: 'A new snapshot will be taken.' }
            : { level: 'error', problem, remedy },
        );
      } else if (!(error instanceof ServerError)) {
        throw error;
      }
      // A server error is a missing grant or binlog, which the other checks explain better.
      return chooseServer(connection, undefined, signal);
    },
  );

  const visible = await listTables(session);
  const captured = visible.filter((table) => filter.captures(table));
  const tables = captured.map((table) => ({
    table: tableId(table),
    topic: records.naming.topicOf(table),
  }));
  const startsOver = mode === 'always' || (mode === 'when_needed' && positionFindings.length > 0);
  const readsRows = startsOver || (!saved && mode !== 'no_data');
  const needsExactStart = readsRows && server.variables.log_bin === 'ON' && !server.isMariaDb;
  const locks = needsExactStart && snapshot.locking !== 'none';
  const logsCascades = !server.isMariaDb && server.traits.version >= LOGS_CASCADES;
  const findings = [
    ...(streams
      ? [...checkVariables(server, settings), ...(await checkLogging(server, session, captured))]
      : []),
    ...(await checkGrants(server, session, { locks, streams, tables: captured })),
    ...(await records.rowFilters.check(server, session)),
    ...positionFindings,
    ...checkSelection(tables, settings),
    ...checkSignalTable(visible, settings),
    ...(streams && !logsCascades ? await checkCascades(server, session, captured) : []),
    ...(await checkColumns(server, session, captured, settings)),
  ];
  if (needsExactStart && !streams && !locks && !server.usesGtids)
    findings.push({ level: 'error', ...NO_EXACT_START });
  if (mode === 'recovery' && !saved) {
    findings.push({
      level: 'error',
      problem: 'snapshot.mode is recovery, but there is no saved position to keep.',
      remedy: 'Set debezium.source.snapshot.mode=initial.',
    });
  }
  return { server: server.toString(), findings, tables };
}
