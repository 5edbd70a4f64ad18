import { FatalError } from '../../../errors.js';
import { describeLocation, type BinlogLocation } from '../position.js';
import { Catalog, type CatalogState } from '../schema/catalog.js';
import { TableResolver } from '../stream/table-resolver.js';
import type { Binlog } from './binlog.js';
import type { Survey } from './survey.js';
import { NO_RECORD } from './tables-at-target.js';

export interface Rehearsal {
  readonly refusal: FatalError | undefined;
  /** Capture would have to learn a table anew because of the move. */
  readonly relearns: boolean;
  /** The tables once it has caught up. */
  readonly outcome: Catalog;
}

const ignore = (): void => {};
const SILENT = { debug: ignore, info: ignore, warn: ignore, error: ignore };

/**
 * Finds each table's definition from the target on, just as the stream will. With `onlyRepeats`, a
 * fault that capture would meet without the move too is not held against it.
 */
export async function rehearse(
  binlog: Binlog,
  { after, orphan }: Survey,
  schemas: CatalogState,
  onlyRepeats: boolean,
): Promise<Rehearsal> {
  const { context } = binlog;
  const catalog = new Catalog(context.server.traits, schemas);
  const resolver = new TableResolver({ ...context, log: SILENT }, catalog);
  let relearns = false;
  let problem =
    orphan &&
    `The rows of ${orphan.what}, which commits at ${describeLocation(orphan.start)}, have been purged.`;
  let clearFrom: BinlogLocation | undefined = orphan?.end;
  for (const mark of after) {
    if (mark.kind === 'ddl') {
      catalog.apply(mark.query);
      resolver.forgetBindings();
    }
    if (mark.kind !== 'rows') continue;
    const isForgotten = catalog.whyUnknown(mark.map) === NO_RECORD;
    if ((onlyRepeats && !mark.isRepeat && !isForgotten) || resolver.bind(mark.map)) continue;
    relearns ||= isForgotten;
    const failure = await resolver.relearn(mark.map, mark.start);
    if (!failure) continue;
    problem ??= failure.problem;
    if (!clearFrom || binlog.bytesBetween(clearFrom, mark.end)! > 0) clearFrom = mark.end;
  }
  relearns ||= catalog
    .state()
    .unknown.some((table) => table.reason === NO_RECORD && context.filter.captures(table));
  const remedy =
    clearFrom && `The nearest target after all such rows is ${describeLocation(clearFrom)}.`;
  return {
    refusal: problem === undefined ? undefined : new FatalError(problem, remedy),
    relearns,
    outcome: catalog,
  };
}
