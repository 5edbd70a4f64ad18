// What is worth knowing about the captured tables before their changes flow.
import type { Finding, SourceReport } from '../../source.js';
import type { CaptureSettings } from '../context.js';
import type { Session } from '../server/session.js';
import { tableId } from '../server/sql.js';

export function checkSelection(
  tables: SourceReport['tables'],
  { snapshot }: CaptureSettings,
): Finding[] {
  const findings: Finding[] = [];
  if (tables.length === 0) {
    findings.push({
      level: 'warning',
      problem: 'No existing table is captured.',
      remedy:
        'Each pattern of table.include.list must match a whole `database.table`, as shop.orders does.',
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

/** InnoDB carries these out below the layer that writes the binlog. */
export async function checkCascades(
  session: Session,
  { filter }: CaptureSettings,
): Promise<Finding[]> {
  const rows = await session.query(
    'SELECT CONSTRAINT_SCHEMA, TABLE_NAME, CONSTRAINT_NAME FROM information_schema.REFERENTIAL_CONSTRAINTS ' +
      "WHERE DELETE_RULE IN ('CASCADE', 'SET NULL') OR UPDATE_RULE IN ('CASCADE', 'SET NULL') ORDER BY 1, 2, 3",
  );
  const keys = rows.flatMap(([database, name, constraint]) => {
    const table = { database: database!, name: name! };
    return filter.captures(table) ? [`${tableId(table)} (${constraint})`] : [];
  });
  if (keys.length === 0) return [];
  return [
    {
      level: 'warning',
      problem: `The server does not log what these foreign keys cascade, so such changes are not captured: ${keys.join(', ')}.`,
      remedy: 'Have the application change the child rows first, or have consumers cascade too.',
    },
  ];
}
