// Server settings that capture depends on.
import type { Finding } from '../../source.js';
import type { CaptureSettings } from '../context.js';
import type { TableName } from '../schema/definitions.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';

const DAY_SECONDS = 86_400;

export function checkVariables(server: Server, { records }: CaptureSettings): Finding[] {
  const { variables, isMariaDb, connector } = server;
  const set = (name: string, value: string): string =>
    isMariaDb || server.traits.version < 80_000
      ? `SET GLOBAL ${name} = ${value}; -- and in my.cnf: ${name}=${value}`
      : `SET PERSIST ${name} = ${value};`;
  const findings: Finding[] = [];
  const find = (level: Finding['level'], problem: string, remedy: string): void =>
    void findings.push({ level, problem, remedy });

  if (variables.log_bin !== 'ON') {
    find('error', 'The server keeps no binlog.', 'In my.cnf, then restart it: log_bin=binlog');
  }
  if (variables.binlog_format !== 'ROW') {
    find(
      'error',
      `binlog_format is ${variables.binlog_format}, which does not log rows.`,
      set('binlog_format', 'ROW'),
    );
  }
  if (variables.binlog_row_image === 'MINIMAL') {
    find(
      'error',
      'binlog_row_image is MINIMAL, which leaves columns out.',
      set('binlog_row_image', 'FULL'),
    );
  }
  if (Number(variables.server_id) === connector.options.serverId) {
    find(
      'error',
      `The server's own id is ${variables.server_id}, and so is ours.`,
      'Choose another debezium.source.database.server.id.',
    );
  }
  const keptSeconds =
    Number(variables.binlog_expire_logs_seconds ?? 0) ||
    Number(variables.expire_logs_days ?? 0) * DAY_SECONDS;
  if (keptSeconds > 0 && keptSeconds < DAY_SECONDS) {
    find(
      'warning',
      `The binlog is kept for only ${keptSeconds} s; a longer stop will lose the position.`,
      set('binlog_expire_logs_seconds', `${7 * DAY_SECONDS}`),
    );
  }
  const logsQueries = isMariaDb ? 'binlog_annotate_row_events' : 'binlog_rows_query_log_events';
  if (records.options.includeQuery && variables[logsQueries] !== 'ON') {
    find(
      'warning',
      'include.query is set, but the server does not log statements.',
      set(logsQueries, 'ON'),
    );
  }
  return findings;
}

/** Changes that reach the tables but not the binlog. What we may not look at is passed over. */
export async function checkLogging(
  server: Server,
  session: Session,
  tables: readonly TableName[],
): Promise<Finding[]> {
  const findings: Finding[] = [];

  const { log_replica_updates: logsReplicated = server.variables.log_slave_updates } =
    server.variables;
  const term = server.isMariaDb || server.traits.version < 80_026 ? 'slave' : 'replica';
  if (logsReplicated === 'OFF' && (await isReplica(server, session))) {
    findings.push({
      level: 'error',
      problem: 'The server is a replica that does not log what it replicates.',
      remedy: `In my.cnf, then restart it: log_${term}_updates=ON`,
    });
  }

  const [[, , only, ignored] = []] = await session.queryIfAllowed(server.binlogStatusSql);
  for (const database of new Set(tables.map((table) => table.database))) {
    if (only ? only.split(',').includes(database) : !ignored?.split(',').includes(database))
      continue;
    findings.push({
      level: 'error',
      problem: `The binlog leaves out the captured database ${database}.`,
      remedy: `In my.cnf, then restart it: ${only ? 'add binlog_do_db' : 'remove binlog_ignore_db'}=${database}`,
    });
  }
  return findings;
}

async function isReplica({ isMariaDb, traits }: Server, session: Session): Promise<boolean> {
  const links = isMariaDb ? 'ALL SLAVES' : traits.version < 80_022 ? 'SLAVE' : 'REPLICA';
  if ((await session.queryIfAllowed(`SHOW ${links} STATUS`)).length > 0) return true;
  if (!isMariaDb) return false;
  // MariaDB shows that only to an account with REPLICA MONITOR, and this to any.
  const [[, running] = []] = await session.query("SHOW GLOBAL STATUS LIKE 'Slaves_running'");
  return Number(running) > 0;
}
