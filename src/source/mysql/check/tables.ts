// What is worth knowing about the captured tables before their changes flow.
import type { Finding, SourceReport } from '../../source.js';
import type { CaptureSettings } from '../context.js';
import type { TableName } from '../schema/definitions.js';
import { askEach } from '../server/pipelining.js';
import type { Server } from '../server/server.js';
import type { Session } from '../server/session.js';
import { quoteTable, tableId } from '../server/sql.js';

const CASCADING_KEY =
  /^ *CONSTRAINT `(.+?)` FOREIGN KEY .* ON (?:DELETE|UPDATE) (?:CASCADE|SET NULL)/gm;

export function checkSelection(
  tables: SourceReport['tables'],
  { snapshot, filter }: CaptureSettings,
): Finding[] {
  const findings: Finding[] = [];
  const names = tables.map(({ table }) => table);
  const idle = matchingNone(filter.options.includeTables, names);
  if (tables.length === 0 || idle) {
    findings.push({
      level: 'warning',
      problem:
        tables.length === 0
          ? 'No existing table is captured.'
          : `In table.include.list, nothing is captured by ${idle}.`,
      remedy:
        'Each pattern of table.include.list must match a whole `database.table`, as shop.orders does, that the database filters let in and the account may SELECT from.',
    });
  }
  if (snapshot.mostTables > 0 && tables.length > snapshot.mostTables) {
    findings.push({
      level: snapshot.onTooManyTables === 'fail' ? 'error' : 'warning',
      problem: `${tables.length} tables are captured, and guardrail.collections.max is ${snapshot.mostTables}.`,
      remedy: 'Narrow the filters, or raise the limit.',
    });
  }
  return findings;
}

/** The patterns that match none of the names, for a message; empty if there are none. */
export function matchingNone(list: readonly RegExp[] = [], names: readonly string[]): string {
  return list
    .filter((pattern) => !names.some((name) => pattern.test(name)))
    .map(({ source }) => source.replace(/^\^\(\?:(.*)\)\$$/, '$1'))
    .join(', ');
}

/** InnoDB carries these out below the layer that writes the binlog. */
export async function checkCascades(
  server: Server,
  session: Session,
  tables: readonly TableName[],
): Promise<Finding[]> {
  const find = server.isMariaDb ? cascadesInDefinitions : listedCascades;
  const keys = await find(session, tables);
  if (keys.length === 0) return [];
  return [
    {
      level: 'warning',
      problem: `The server does not log what these foreign keys cascade, so such changes are not captured: ${keys.join(', ')}.`,
      remedy: 'Have the application change the child rows first, or have consumers cascade too.',
    },
  ];
}

async function listedCascades(session: Session, tables: readonly TableName[]): Promise<string[]> {
  const captured = new Set(tables.map(tableId));
  const rows = await session.query(
    'SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS ' +
      "WHERE DELETE_RULE IN ('CASCADE', 'SET NULL') OR UPDATE_RULE IN ('CASCADE', 'SET NULL') ORDER BY 1, 2, 3",
  );
  return rows.flatMap(([database, name, constraint]) => {
    const table = tableId({ database: database!, name: name! });
    return captured.has(table) ? [`${table} (${constraint})`] : [];
  });
}

/** MariaDB lists no constraints to an account that may only read. */
async function cascadesInDefinitions(
  session: Session,
  tables: readonly TableName[],
): Promise<string[]> {
  const keys = await askEach(tables, async (table) => {
    const [[, ddl] = []] = await session.queryIfAllowed(`SHOW CREATE TABLE ${quoteTable(table)}`);
    return Array.from(
      ddl?.matchAll(CASCADING_KEY) ?? [],
      ([, key]) => `${tableId(table)} (${key})`,
    );
  });
  return keys.flat();
}
