// Whether masks and the other rules for columns fit the tables as they are today.
import { FatalError } from '../../../errors.js';
import type { Finding } from '../../source.js';
import type { CaptureSettings } from '../context.js';
import type { TableName } from '../schema/definitions.js';
import { learnTable } from '../server/learn.js';
import { askEach } from '../server/pipelining.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { tableId, tableKey } from '../server/sql.js';
import { matchingNone } from './tables.js';

export async function checkColumns(
  server: Server,
  session: Session,
  captured: readonly TableName[],
  { records }: CaptureSettings,
): Promise<Finding[]> {
  const { mapper } = records;
  if (!mapper.refusesAny) return [];
  const tables = new Map(captured.map((table) => [tableKey(table), table]));
  const suspects = new Set<TableName>();
  const matched: string[] = [];
  const columns = await session.query(
    'SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS ' +
      "WHERE TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema')",
  );
  for (const [database, name, column] of columns as string[][]) {
    const table = tables.get(tableKey({ database: database!, name: name! }));
    if (!table || !mapper.mayRefuse(table, column!)) continue;
    suspects.add(table);
    matched.push(`${tableId(table)}.${column}`);
  }

  const findings: Finding[] = [];
  const idle = matchingNone(mapper.redacted, matched);
  if (idle) {
    findings.push({
      level: 'warning',
      problem: `No column is masked, hashed or truncated by ${idle}.`,
      remedy: 'Each pattern must match a whole `database.table.column`, as shop.users.email does.',
    });
  }
  await askEach([...suspects], async (table) => {
    try {
      const learned = await learnTable(server, session, table);
      if (learned) records.newTable(learned.definition);
    } catch (error) {
      if (!(error instanceof FatalError)) throw error;
      findings.push({ level: 'error', problem: error.problem, remedy: error.remedy ?? '' });
    }
  });
  return findings;
}
