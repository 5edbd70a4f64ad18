import { randomUUID } from 'node:crypto';
import { pause } from '../../../backoff.js';
import type { ReadOptions } from '../../source.js';
import { capturedTables } from '../backfill/owed.js';
import type { CaptureContext } from '../context.js';
import { describeLocation, type MysqlCheckpoint } from '../position.js';
import { DdlRecords } from '../records/side-records.js';
import { snapshotProvenance } from '../records/source-info.js';
import { Catalog, type CatalogState, type SchemaChange } from '../schema/catalog.js';
import { quoteName, quoteTable } from '../server/sql.js';
import { BATCH_RECORDS, type MysqlBatch } from '../stream/batch.js';
import { readRemainingRows } from './first-rows.js';
import { Notices } from './notices.js';
import { ReadView } from './read-view.js';
import { findStartingPoint, type StartingPoint } from './starting-point.js';
import { tablesToRead } from './table-plan.js';

type OnProgress = ReadOptions['onSnapshotProgress'];

/** Fixes a new position, and delivers the tables as of it; the rows too, if a view of it can be had. */
export async function* takeSnapshot(
  context: CaptureContext,
  previous: CatalogState | undefined,
  onProgress: OnProgress,
): AsyncGenerator<MysqlBatch> {
  const { server, filter, snapshot, log } = context;
  await pause(snapshot.delayMs, server.connector.signal);
  const start = await findStartingPoint(context, new Catalog(server.traits, previous));
  const { position: binlog, catalog, view } = start;
  const { tables, unknown } = catalog.state();
  const captured = [...tables.filter(({ sequence }) => !sequence), ...unknown].filter((table) =>
    filter.captures(table),
  );
  const readsRows = tablesToRead(captured, context).length > 0;
  log.info(readsRows ? 'Taking a snapshot.' : 'Starting from the end of the binlog.', {
    position: describeLocation(binlog),
    tables: captured.length,
  });

  if (context.records.options.includeDdl) yield* describeTables(context, start, readsRows);
  const id = randomUUID();
  const progress = readsRows && { snapshot: { id, done: [] } };
  const position = { binlog, captured: capturedTables(filter), ...progress };
  const checkpoint = { position, schemas: catalog.state() };
  const notice = new Notices(id, 'Initial Snapshot').of(readsRows ? 'STARTED' : 'SKIPPED');
  // Starting afresh after a row has been sent would miss that row's deletion.
  yield { records: [], notifications: [notice], checkpoint, mustSave: true };
  if (readsRows && (start.isExact || snapshot.mode === 'initial_only'))
    yield* readRemainingRows(context, view, captured, checkpoint, onProgress);
  start.lock?.close();
  view.close();
}

/**
 * For `initial_only`, which has no stream to read the rest beside. Reads it under a new view, and
 * keeps the original position: a later stream repeats what these rows show, and ends right.
 */
export async function* resumeSnapshot(
  context: CaptureContext,
  { position, schemas }: MysqlCheckpoint,
  onProgress: OnProgress,
): AsyncGenerator<MysqlBatch> {
  const { backfill, ...rest } = position;
  const { snapshot = { done: [] } } = position;
  const requests = backfill?.requests.filter(({ cause }) => cause !== 'first') ?? [];
  const others = requests.length > 0 && { backfill: { ...backfill, requests } };
  context.log.info('Resuming the snapshot.', {
    position: describeLocation(position.binlog),
    tablesDone: snapshot.done.length,
  });
  const view = await ReadView.prepare(context);
  await view.begin();
  const from = { position: { ...rest, ...others, snapshot }, schemas };
  yield* readRemainingRows(context, view, view.tables, from, onProgress);
  view.close();
}

export function hasUnfinishedSnapshot(checkpoint: MysqlCheckpoint | undefined): boolean {
  const { snapshot, backfill } = checkpoint?.position ?? {};
  return (
    snapshot !== undefined || backfill?.requests.some(({ cause }) => cause === 'first') === true
  );
}

/** The DDL that would build the tables from nothing, in Debezium's order. */
function* describeTables(
  context: CaptureContext,
  { position, databases }: StartingPoint,
  rowsFollow: boolean,
): Generator<MysqlBatch> {
  const { character_set_server: charset, collation_server: collation } = context.server.variables;
  const plain = (database: string, ddl: string): SchemaChange => ({
    type: 'DATABASE',
    database,
    ddl,
  });
  const changes = [
    plain('', `SET character_set_server=${charset}, collation_server=${collation}`),
    ...databases.flatMap(({ name: database, tables }) =>
      tables.map(({ definition: table }): SchemaChange => ({
        type: 'DROP',
        database,
        table,
        ddl: `DROP TABLE IF EXISTS ${quoteTable(table)}`,
      })),
    ),
    ...databases
      .filter(({ tables }) => tables.length > 0)
      .flatMap(({ name: database, ddl: create, tables }) => [
        plain(database, `DROP DATABASE IF EXISTS ${quoteName(database)}`),
        plain(database, create),
        plain(database, `USE ${quoteName(database)}`),
        ...tables.map(({ definition, ddl }): SchemaChange => ({
          type: 'CREATE',
          database,
          table: definition,
          definition,
          ddl,
        })),
      ]),
  ];
  const ddlRecords = new DdlRecords(context.records);
  const at = snapshotProvenance(position, Date.now() * 1000);
  const last = rowsFollow ? undefined : changes.at(-1);
  for (let start = 0; start < changes.length; start += BATCH_RECORDS) {
    const some = changes.slice(start, start + BATCH_RECORDS);
    yield {
      records: some.map((change) =>
        ddlRecords.of(change, [change], at, change === last ? 'last' : 'true'),
      ),
    };
  }
}
