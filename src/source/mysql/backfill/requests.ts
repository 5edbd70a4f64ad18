// From what a signal says to the tables and rows that it means.
import { hash } from 'node:crypto';
import { createContext, Script, type Context } from 'node:vm';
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

/** The stream waits meanwhile, and a pattern such as `(\w+_?)*log` can take years. */
const LONGEST_MATCH_MS = 2000;
let matching: { readonly script: Script; readonly scope: Context } | undefined;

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
  const matches = patterns.map((pattern) => tablesMatching(pattern, captured));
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
    const ids = tablesMatching(pattern, tables).map(tableId);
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

/** In any letter case, unless that would add to what matches as it is written. */
export function tablesMatching(pattern: string, tables: readonly TableName[]): TableName[] {
  const literal = pattern.replace(/["`]/g, '');
  const named = tables.filter((table) => tableId(table) === literal);
  if (named.length > 0) return named;
  const match = (ignoreCase: boolean): TableName[] => {
    const expression = compileWholeMatch(pattern, ignoreCase);
    return inTime(pattern, () => tables.filter((table) => expression.test(tableId(table))));
  };
  const exact = match(false);
  return exact.length > 0 ? exact : match(true);
}

/** Only a script can be stopped in the middle of a regular expression. */
function inTime<T>(pattern: string, match: () => T): T {
  const { script, scope } = (matching ??= {
    script: new Script('match()'),
    scope: createContext(),
  });
  try {
    return script.runInContext(Object.assign(scope, { match }), { timeout: LONGEST_MATCH_MS }) as T;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    throw new SignalRefused(
      `The pattern ${pattern} takes too long to match; write it with no repeat inside another.`,
    );
  }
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
