// The rows that must be read beside the stream although no signal asked for them.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { CaptureContext } from '../context.js';
import { Filter } from '../filter.js';
import type { BackfillRequest, CapturedTables, MysqlCheckpoint } from '../position.js';
import { Catalog } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import { listTables } from '../server/learn.js';
import type { Session } from '../server/session.js';
import { tableId, tableKey } from '../server/sql.js';
import { planTables } from '../snapshot/table-plan.js';
import type { MysqlBatch } from '../stream/batch.js';
import { noticesOf, withTables } from './queue.js';

const LISTS = ['includeDatabases', 'excludeDatabases', 'includeTables', 'excludeTables'] as const;
const MOST_NAMED_TABLES = 10;

/** The rules rather than the names, so that a table made while streaming never counts as added. */
export function capturedTables({ options }: Filter): CapturedTables {
  const lists = LISTS.flatMap((list) => (options[list] ? [[list, options[list].map(String)]] : []));
  const { ignoreBuiltIn, skipShadowTables } = options;
  return { ...(Object.fromEntries(lists) as object), ignoreBuiltIn, skipShadowTables };
}

function filterOf(captured: CapturedTables, { options }: Filter): Filter {
  const compile = (printed: string): RegExp => {
    const end = printed.lastIndexOf('/');
    return new RegExp(printed.slice(1, end), printed.slice(end + 1));
  };
  const lists = LISTS.map((list) => [list, captured[list]?.map(compile)]);
  return new Filter({ ...options, ...captured, ...Object.fromEntries(lists) } as typeof options);
}

/** Queues the rest of a first snapshot, and tables that the filters have let in since the last run. */
export async function* queueOwedRows(
  context: CaptureContext,
  from: MysqlCheckpoint,
): AsyncGenerator<MysqlBatch> {
  const { server, filter } = context;
  const { snapshot, backfill, captured: before, ...rest } = from.position;
  const captured = capturedTables(filter);
  const isUnchanged = isDeepStrictEqual(before, captured);
  const isWaived = ({ cause }: BackfillRequest): boolean =>
    cause === 'first' && context.snapshot.mode === 'no_data';
  if (!snapshot && isUnchanged && !backfill?.requests.some(isWaived)) return;

  const requests = [...(backfill?.requests ?? [])];
  const notifications = [];
  let { schemas } = from;
  const session = await server.connector.openSession();
  const tables = (await listTables(session)).filter((table) => filter.captures(table));
  if (snapshot) {
    const { id = randomUUID(), current } = snapshot;
    const planned = await planTables(context, session, tables, snapshot);
    const request = { ...newRequest(id, 'first', planned), current };
    if (planned.length > 0)
      context.log.info('The snapshot goes on beside the stream.', { tables: planned.length });
    requests.unshift(request);
  }
  // State that does not say what it captured is taken to have captured the same.
  if (before && !isUnchanged) {
    const earlier = filterOf(before, filter);
    const added = tables.filter((table) => !earlier.captures(table));
    const request = await requestAdded(context, session, added, snapshot ? requests[0] : undefined);
    if (request.tables.length > 0) {
      notifications.push(noticesOf(request).of('STARTED'));
      requests.push(request);
    }
    schemas = withStrangers(context, schemas, added);
  }
  session.close();

  const open = [];
  for (const request of requests) {
    const left = isWaived(request) ? [] : request.tables.filter((table) => filter.captures(table));
    const isComplete = request.tables.length === 0 && !isWaived(request);
    if (left.length > 0) open.push(withTables(request, left));
    else notifications.push(noticesOf(request).of(isComplete ? 'COMPLETED' : 'ABORTED'));
  }
  const queued = open.length > 0 && { backfill: { ...backfill, requests: open } };
  const checkpoint = { position: { ...rest, captured, ...queued }, schemas };
  yield { records: [], notifications, checkpoint, mustSave: true };
}

async function requestAdded(
  context: CaptureContext,
  session: Session,
  added: readonly TableName[],
  first: BackfillRequest | undefined,
): Promise<BackfillRequest> {
  const planned = await planTables(context, session, added, {
    done: first?.tables.map(tableKey) ?? [],
  });
  if (added.length > 0) {
    const names = added.slice(0, MOST_NAMED_TABLES).map(tableId).join(', ');
    const more = added.length > MOST_NAMED_TABLES ? ' and more' : '';
    const hint =
      context.snapshot.mode === 'no_data'
        ? ' Under snapshot.mode=no_data, their rows are read only if a signal asks for it.'
        : '';
    context.log.info(`Newly captured: ${names}${more}.${hint}`, { backfills: planned.length });
  }
  return newRequest(randomUUID(), 'added', planned);
}

function newRequest(
  id: string,
  cause: BackfillRequest['cause'],
  tables: readonly TableName[],
): BackfillRequest {
  const names = tables.map(({ database, name }) => ({ database, name }));
  return { id, cause, since: Date.now(), tables: names };
}

/** Notes the tables of databases that were never followed, so that a signal can name them. */
function withStrangers(
  { server }: CaptureContext,
  schemas: MysqlCheckpoint['schemas'],
  added: readonly TableName[],
): MysqlCheckpoint['schemas'] {
  const catalog = new Catalog(server.traits, schemas);
  const strangers = added
    .filter((table) => catalog.databaseCharset(table.database) === undefined)
    .filter((table) => !catalog.table(table) && catalog.whyUnknown(table) === undefined)
    .map(({ database, name }) => ({ database, name, reason: 'it was not captured' }));
  if (strangers.length === 0) return schemas;
  return { ...schemas, unknown: [...schemas.unknown, ...strangers] };
}
