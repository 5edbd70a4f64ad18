import { pause } from '../../../backoff.js';
import type { ReadOptions } from '../../source.js';
import type { CaptureContext } from '../context.js';
import { describeLocation, type MysqlCheckpoint } from '../position.js';
import { DdlRecords } from '../records/side-records.js';
import { snapshotProvenance } from '../records/source-info.js';
import { Catalog, type CatalogState, type SchemaChange } from '../schema/catalog.js';
import { quoteName, quoteTable } from '../server/sql.js';
import { BATCH_RECORDS, type MysqlBatch } from '../stream/change-stream.js';
import { ReadView } from './read-view.js';
import { RowReader, tablesToRead } from './row-reader.js';
import { findStartingPoint, type StartingPoint } from './starting-point.js';

type OnProgress = ReadOptions['onSnapshotProgress'];

/** Fixes a new position, and delivers the tables and rows as of it. */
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
  const readsRows = snapshot.mode !== 'no_data' && tablesToRead(captured, snapshot).length > 0;
  log.info(readsRows ? 'Taking a snapshot.' : 'Starting from the end of the binlog.', {
    position: describeLocation(binlog),
    tables: captured.length,
  });

  if (context.records.options.includeDdl) yield* describeTables(context, start, readsRows);
  const position = { binlog, ...(readsRows && { snapshot: { done: [] } }) };
  const checkpoint = { position, schemas: catalog.state() };
  // Starting afresh after a row has been sent would miss that row's deletion.
  yield { records: [], checkpoint, mustSave: true };
  if (readsRows)
    yield* finish(checkpoint, new RowReader(context, view, checkpoint, onProgress).read(captured));
  start.lock?.close();
  view.close();
}

/**
 * Reads the rest under a new view, and keeps the original position. The stream then repeats changes
 * that these rows already show, and so ends at the same state.
 */
export async function* resumeSnapshot(
  context: CaptureContext,
  checkpoint: MysqlCheckpoint,
  onProgress: OnProgress,
): AsyncGenerator<MysqlBatch> {
  const { binlog, snapshot } = checkpoint.position;
  context.log.info('Resuming the snapshot.', {
    position: describeLocation(binlog),
    tablesDone: snapshot?.done.length,
  });
  const view = await ReadView.prepare(context);
  await view.begin();
  const tables = context.snapshot.mode === 'no_data' ? [] : view.tables;
  yield* finish(checkpoint, new RowReader(context, view, checkpoint, onProgress).read(tables));
  view.close();
}

async function* finish(
  { position, schemas }: MysqlCheckpoint,
  rows: AsyncIterable<MysqlBatch>,
): AsyncGenerator<MysqlBatch> {
  yield* rows;
  yield {
    records: [],
    checkpoint: { position: { binlog: position.binlog }, schemas },
    mustSave: true,
  };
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
