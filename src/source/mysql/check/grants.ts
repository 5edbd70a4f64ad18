import type { Finding } from '../../source.js';
import type { TableName } from '../schema/definitions.js';
import { isServerError } from '../server/errors.js';
import { askEach } from '../server/pipelining.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { quoteName, quoteTable, tableId } from '../server/sql.js';

const NOT_ALLOWED = [1044, 1142, 1143];

export interface Needs {
  readonly locks: boolean;
  /** A snapshot that gets no global lock is then read beside the stream. */
  readonly streams: boolean;
  readonly tables: readonly TableName[];
}

export async function checkGrants(
  server: Server,
  session: Session,
  needs: Needs,
): Promise<Finding[]> {
  const grants = (await session.query('SHOW GRANTS')).map(([grant]) => grant ?? '');
  const global = grants.flatMap(
    (grant) => /^GRANT (.+?) ON \*\.\* TO /.exec(grant)?.[1]?.split(/, ?/) ?? [],
  );
  const has = (...names: string[]): boolean =>
    [...names, 'ALL PRIVILEGES'].some((name) => global.includes(name));
  const [, user = '', host = ''] =
    /^(.*)@(.*)$/s.exec((await session.value('SELECT CURRENT_USER()')) ?? '') ?? [];
  const lacks = (
    level: Finding['level'],
    privilege: string,
    purpose: string,
    on = '*.*',
  ): Finding => ({
    level,
    problem: `The account lacks ${privilege}, which it needs ${purpose}.`,
    remedy: `GRANT ${privilege} ON ${on} TO ${quoteName(user)}@${quoteName(host)};`,
  });

  const findings: Finding[] = [];
  if (server.variables.log_bin === 'ON') {
    if (!has('REPLICATION SLAVE', 'REPLICATION REPLICA'))
      findings.push(lacks('error', 'REPLICATION SLAVE', 'to read the binlog'));
    if (!has('REPLICATION CLIENT', 'BINLOG MONITOR', 'SUPER'))
      findings.push(lacks('error', 'REPLICATION CLIENT', 'to see where the binlog ends'));
  }
  const canLock =
    has('RELOAD', 'FLUSH_TABLES') ||
    (!needs.streams && grants.some((grant) => /LOCK TABLES|ALL PRIVILEGES/.test(grant)));
  if (needs.locks && !canLock) {
    findings.push(
      lacks(
        needs.streams || server.usesGtids ? 'warning' : 'error',
        'RELOAD',
        'to take the first snapshot at one instant',
      ),
    );
  }
  if (has('SELECT')) return findings;

  if (needs.tables.length === 0)
    findings.push(lacks('warning', 'SELECT', 'to see and read tables'));
  await askEach(needs.tables, (table) =>
    session.query(`SELECT * FROM ${quoteTable(table)} LIMIT 0`).catch((error: unknown) => {
      if (!isServerError(error, ...NOT_ALLOWED)) throw error;
      findings.push(lacks('error', 'SELECT', `to read ${tableId(table)}`, quoteTable(table)));
    }),
  );
  return findings;
}
