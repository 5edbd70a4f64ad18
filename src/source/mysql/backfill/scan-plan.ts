import type { BackfillRequest } from '../position.js';
import type { TableDefinition } from '../schema/definitions.js';
import { learnTable } from '../server/learn.js';
import { tableId } from '../server/sql.js';
import { printKey, type Key } from '../snapshot/key-order.js';
import { shapeOf } from '../snapshot/recovery.js';
import { estimateRows } from '../snapshot/table-plan.js';
import { TableQuery } from '../snapshot/table-query.js';
import { guardRange } from './chunk.js';
import { selectionOf } from './requests.js';
import { rowIdentity, type IdentifyRow } from './row-identity.js';
import { Window, type Surroundings } from './window.js';

export interface ScanPlan {
  readonly query: TableQuery;
  readonly identify: IdentifyRow;
  /** The last key, beyond which the stream brings all rows. Undefined if there are none. */
  readonly through: Key | undefined;
  readonly estimatedRows: number;
}

/**
 * Looks at the request's first table, and gives undefined if it is gone. If no DDL has touched it
 * when the window closes, the server's definition is also that of the stream's position.
 */
export function planScan(
  around: Surroundings,
  request: BackfillRequest,
): Window<ScanPlan | undefined> {
  const { context, catalog } = around;
  const name = request.tables[0]!;
  const known = catalog.table(name);
  return new Window<ScanPlan | undefined>(around, async (session, window) => {
    const today = (await learnTable(context.server, session, name, known))?.definition;
    if (!today) return undefined;
    const definition = known && shapeOf(known) === shapeOf(today) ? known : today;
    const table = context.records.tableFor(definition);
    const query = await TableQuery.prepare(session, table, selectionOf(request, name, context));
    const identify = rowIdentity(definition, query.order?.unique ?? [], query.place);
    const { estimatedRows } = (await estimateRows(session, [name]))[0]!;
    if (!query.order) return { query, identify, estimatedRows, through: undefined };
    const seen = window.locks ? await query.findKey(session, {}, 'last') : undefined;
    await guardRange(window, session, query, { after: seen });
    return { query, identify, estimatedRows, through: await query.findKey(session, {}, 'last') };
  });
}

/** From here on, chunks and stream are decoded alike. */
export function adoptDefinition(
  { catalog, context }: Surroundings,
  definition: TableDefinition,
): void {
  const known = catalog.table(definition);
  if (known === definition) return;
  catalog.put(definition);
  if (known && shapeOf(known) !== shapeOf(definition))
    context.log.warn(`Learned ${tableId(definition)} anew: DDL was run that is not in the binlog.`);
}

/** Nothing if a column of the order is masked or excluded. */
export function describeKeys({ query, through }: ScanPlan, reached: Key): Record<string, string> {
  const { fields, definition } = query.table;
  const isOpen = query.order!.parts.every(({ column }) =>
    fields.row.some((field) => definition.columns[field.column] === column && !field.isRedacted),
  );
  // The last row of the table may be one that a row filter hides.
  if (!isOpen || query.emitter.admits) return {};
  return { maximum_key: printKey(through!), last_processed_key: printKey(reached) };
}
