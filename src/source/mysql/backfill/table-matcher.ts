import { createContext, Script, type Context } from 'node:vm';
import { compileWholeMatch } from '../../../config/java-regex.js';
import { quote } from '../../../engine/signals/parse.js';
import { SignalRefused } from '../../signal.js';
import type { TableName } from '../schema/definitions.js';
import { tableId } from '../server/sql.js';

/** The stream waits meanwhile, and a pattern such as `(\w+_?)*log` can take years. */
const LONGEST_MATCH_MS = 2000;
const LONGEST_SIGNAL_MS = 10_000;
let matching: { readonly script: Script; readonly scope: Context } | undefined;

/** Finds the tables that the patterns of one signal name, in bounded time. Throws SignalRefused. */
export class TableMatcher {
  private readonly deadline = performance.now() + LONGEST_SIGNAL_MS;
  private readonly ids = new Map<readonly TableName[], readonly string[]>();

  /** In any letter case, unless that would add to what matches as it is written. */
  find(pattern: string, tables: readonly TableName[]): TableName[] {
    if (performance.now() > this.deadline)
      throw new SignalRefused('Its patterns take too long to match; send several signals.');
    if (!this.ids.has(tables)) this.ids.set(tables, tables.map(tableId));
    const ids = this.ids.get(tables)!;
    const literal = pattern.replace(/["`]/g, '');
    const named = tables.filter((_, at) => ids[at] === literal);
    if (named.length > 0) return named;
    const match = (ignoreCase: boolean): TableName[] => {
      const expression = compileWholeMatch(pattern, ignoreCase);
      return inTime(pattern, () => tables.filter((_, at) => expression.test(ids[at]!)));
    };
    const exact = match(false);
    return exact.length > 0 ? exact : match(true);
  }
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
      `The pattern ${quote(pattern)} takes too long to match; write it with no repeat inside another.`,
    );
  }
}
