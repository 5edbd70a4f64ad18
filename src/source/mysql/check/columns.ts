// Whether masks and the other rules for columns fit the tables as they are today.
import { FatalError } from '../../../errors.js';
import type { Finding } from '../../source.js';
import type { CaptureSettings } from '../context.js';
import type { TableName } from '../schema/definitions.js';
import { learnTable } from '../server/learn.js';
import { askEach } from '../server/pipelining.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { nameLiteral, tableKey } from '../server/sql.js';
import { matchingNone } from './tables.js';

type Column = [database: string, table: string, name: string];

export async function checkColumns(
  server: Server,
  session: Session,
  captured: readonly TableName[],
  { records, filter }: CaptureSettings,
): Promise<Finding[]> {
  const { mapper } = records;
  const { excludeColumns = [] } = filter.options;
  if (captured.length === 0 || (!mapper.refusesAny && excludeColumns.length === 0)) return [];
  const tables = new Map(captured.map((table) => [tableKey(table), table]));
  const databases = new Set(captured.map(({ database }) => nameLiteral(database)));
  const rows = await session.query(
    'SELECT TABLE_SCHEMA, TABLE_NAME, COLUMN_NAME FROM information_schema.COLUMNS ' +
      `WHERE TABLE_SCHEMA IN (${[...databases].join()})`,
  );
  const ids = rows.map((parts) => parts.join('.'));
  const capturedIds: string[] = [];
  const sent: Column[] = [];
  const suspects = new Set<TableName>();
  for (const [database, name, column] of rows as Column[]) {
    const table = tables.get(tableKey({ database, name }));
    if (!table) continue;
    capturedIds.push(`${database}.${name}.${column}`);
    if (filter.capturesColumn(table, column)) sent.push([database, name, column]);
    if (mapper.mayRefuse(table, column)) suspects.add(table);
  }

  const findings = [
    ...checkHiding('In column.exclude.list, no column is withheld', excludeColumns, ids, sent),
    ...checkHiding('No column is masked, hashed or truncated', mapper.redacted, capturedIds, sent),
  ];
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

/**
 * A misspelt pattern sends the very column that it was meant to hide. One that matches nothing may
 * be for a table to come; one that lacks only its database or table is not.
 */
function checkHiding(
  problem: string,
  patterns: readonly RegExp[],
  ids: readonly string[],
  sent: readonly Column[],
): Finding[] {
  const remedy = 'Each pattern must match a whole `database.table.column`, as';
  return patterns.flatMap((pattern): Finding | [] => {
    const idle = matchingNone([pattern], ids);
    if (!idle) return [];
    const meant = sent.find(
      ([, table, name]) => pattern.test(name) || pattern.test(`${table}.${name}`),
    );
    return {
      level: meant ? 'error' : 'warning',
      problem: `${problem} by ${idle}.`,
      remedy: `${remedy} ${meant?.join('.') ?? 'shop.users.email'} does.`,
    };
  });
}
