// From what a signal says to the tables and rows that it means.
import { compileWholeMatch } from '../../../config/java-regex.js';
import { SignalRefused, type SnapshotRequest } from '../../signal.js';
import type { CaptureContext } from '../context.js';
import type { BackfillRequest } from '../position.js';
import type { Catalog } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import { tableId } from '../server/sql.js';
import { isSignalTable } from '../snapshot/table-plan.js';
import { overrideOf, type Selection } from '../snapshot/table-query.js';
import { parseFilter } from './condition.js';

/** Throws SignalRefused. */
export function resolveRequest(
  { id, tables: patterns, blocking, conditions, surrogateKey }: SnapshotRequest,
  { filter, backfill, server }: CaptureContext,
  catalog: Catalog,
): BackfillRequest {
  const { tables: known, unknown } = catalog.state();
  const captured = [...known.filter(({ sequence }) => !sequence), ...unknown].filter(
    (table) => filter.captures(table) && !isSignalTable(table, backfill.signalTable),
  );
  const matches = patterns.flatMap((pattern) => tablesMatching(pattern, captured));
  const tables = [...new Set(matches)].map(({ database, name }) => ({ database, name }));
  if (tables.length === 0) {
    throw new SignalRefused(
      `No captured table matches ${patterns.join(', ')}; write each as database.table.`,
    );
  }
  const filters = conditions.map(({ table: pattern, filter: sql }) => {
    const selection = parseFilter(sql, server.traits);
    if (selection.select !== undefined && !blocking) {
      throw new SignalRefused(
        'Its filter is a whole SELECT, which only a blocking snapshot takes; give just the condition.',
      );
    }
    const ids = tablesMatching(pattern, tables).map(tableId);
    // Passing over a misspelt name would reload the whole table.
    if (ids.length === 0)
      throw new SignalRefused(`Its condition is for ${pattern}, which is none of its tables.`);
    return { tables: ids, ...selection };
  });
  return {
    id,
    cause: blocking ? 'blocking' : 'incremental',
    since: Date.now(),
    tables,
    ...(filters.length > 0 && { filters }),
    surrogateKey,
  };
}

/** In any letter case, unless that would add to what matches as it is written. */
export function tablesMatching(pattern: string, tables: readonly TableName[]): TableName[] {
  const literal = pattern.replace(/["`]/g, '');
  const named = tables.filter((table) => tableId(table) === literal);
  if (named.length > 0) return named;
  const matching = (ignoreCase: boolean): TableName[] => {
    const expression = compileWholeMatch(pattern, ignoreCase);
    return tables.filter((table) => expression.test(tableId(table)));
  };
  const exact = matching(false);
  return exact.length > 0 ? exact : matching(true);
}

export function selectionOf(
  { cause, filters, surrogateKey }: BackfillRequest,
  table: TableName,
  { snapshot }: CaptureContext,
): Selection {
  const filter = filters?.find(({ tables }) => tables.includes(tableId(table)));
  if (cause === 'incremental') return { condition: filter?.condition, surrogateKey };
  return filter ?? overrideOf(table, snapshot);
}

/** What tells the ids of its rows from those of other requests. */
export function runOf({ since }: BackfillRequest): string {
  return since.toString(36);
}
