// From what a signal says to the tables and rows that it means.
import { hash } from 'node:crypto';
import { SignalRefused, type SnapshotRequest } from '../../signal.js';
import type { CaptureContext } from '../context.js';
import type { BackfillRequest } from '../position.js';
import type { Catalog } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import { tableId } from '../server/sql.js';
import { isSignalTable } from '../snapshot/table-plan.js';
import { overrideOf, type Selection } from '../snapshot/table-query.js';
import { parseFilter } from './condition.js';
import { TableMatcher } from './table-matcher.js';

export function digestOf(signal: SnapshotRequest): string {
  return hash('sha256', JSON.stringify(signal), 'base64url');
}

/** Throws SignalRefused. */
export function resolveRequest(
  signal: SnapshotRequest,
  { filter, backfill, server, log }: CaptureContext,
  catalog: Catalog,
): BackfillRequest {
  const { id, tables: patterns, blocking, conditions, surrogateKey } = signal;
  const { tables: known, unknown } = catalog.state();
  const captured = [...known.filter(({ sequence }) => !sequence), ...unknown].filter(
    (table) => filter.captures(table) && !isSignalTable(table, backfill.signalTable),
  );
  const matcher = new TableMatcher();
  const matches = patterns.map((pattern) => matcher.find(pattern, captured));
  const tables = [...new Set(matches.flat())].map(({ database, name }) => ({ database, name }));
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
    const ids = matcher.find(pattern, tables).map(tableId);
    // Passing over a misspelt name would reload the whole table.
    if (ids.length === 0)
      throw new SignalRefused(`Its condition is for ${pattern}, which is none of its tables.`);
    return { tables: ids, ...selection };
  });
  const unmatched = patterns.filter((_, at) => matches[at]!.length === 0).join(', ');
  if (unmatched) log.warn(`No captured table matches ${unmatched}; the others are read.`, { id });
  return {
    id,
    digest: digestOf(signal),
    cause: blocking ? 'blocking' : 'incremental',
    since: Date.now(),
    tables,
    ...(filters.length > 0 && { filters }),
    surrogateKey,
  };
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
