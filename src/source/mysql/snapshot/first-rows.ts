import { randomUUID } from 'node:crypto';
import { FatalError, reasonOf } from '../../../errors.js';
import type { ReadOptions } from '../../source.js';
import type { CaptureContext } from '../context.js';
import type { Cursor, MysqlCheckpoint, SnapshotPosition } from '../position.js';
import { Catalog } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import { ServerError } from '../server/errors.js';
import { tableId, tableKey } from '../server/sql.js';
import type { MysqlBatch } from '../stream/batch.js';
import { KeyOrder } from './key-order.js';
import { Notices } from './notices.js';
import type { SnapshotOptions } from './options.js';
import type { ReadView } from './read-view.js';
import { RowReader } from './row-reader.js';
import { groupSmallTables, planTables } from './table-plan.js';
import { overrideOf } from './table-query.js';

/** The rows that a checkpoint's snapshot has not covered yet, and then its end. */
export async function* readRemainingRows(
  context: CaptureContext,
  view: ReadView,
  captured: readonly TableName[],
  { position, schemas }: MysqlCheckpoint,
  onProgress: ReadOptions['onSnapshotProgress'],
): AsyncGenerator<MysqlBatch> {
  const { snapshot: start, ...finished } = position;
  const { id = randomUUID(), current } = start!;
  const done = [...start!.done];
  const tables = await planTables(context, view.session, captured, start!);
  context.observer?.snapshotPlanned(
    tables.map((table) => ({ table: tableId(table), estimatedRows: table.estimatedRows })),
  );
  const estimatedRows = tables.reduce((sum, table) => sum + table.estimatedRows, 0);
  const notices = new Notices(id, 'Initial Snapshot', tables);
  const known = new Catalog(context.server.traits, schemas);
  const selectionOf = (table: TableName) => overrideOf(table, context.snapshot);
  // A group gives way to DDL at any moment, which must not make a table start again.
  const isResumable = (table: TableName): boolean => {
    const definition = known.table(table);
    return selectionOf(table).select === undefined && !!definition && !!KeyOrder.of(definition);
  };
  view.expect(groupSmallTables(tables, isResumable));
  const reader = new RowReader(context, view, {
    tables,
    cursor: current,
    hasSentRows: done.length > 0 || current !== undefined,
    at: position.binlog,
    known,
    selectionOf,
  });
  let [tablesDone, rows, rowsOfTable] = [0, 0, 0];
  try {
    for await (const { records, cursor, endsTable } of reader.read()) {
      const table = tables[tablesDone]!;
      const notifications = rowsOfTable === 0 ? [notices.reading(table)] : [];
      rows += records.length;
      rowsOfTable += records.length;
      onProgress({ table: tableId(table), tablesDone, tables: tables.length, rows, estimatedRows });
      if (endsTable) {
        notifications.push(notices.scanned(table, rowsOfTable));
        done.push(tableKey(table));
        [tablesDone, rowsOfTable] = [tablesDone + 1, 0];
      }
      const snapshot = progressOf(id, done, cursor);
      yield {
        records,
        notifications,
        // No checkpoint accounts for part of a table that has to be read from its start.
        ...((cursor || endsTable) && {
          checkpoint: { position: { ...position, snapshot }, schemas },
        }),
      };
    }
  } catch (error) {
    if (error instanceof FatalError) yield { records: [], notifications: [notices.of('ABORTED')] };
    if (!(error instanceof ServerError)) throw error;
    throw unreadable(tables[tablesDone] ?? tables.at(-1)!, error, context.snapshot);
  }
  yield {
    records: [],
    notifications: [notices.of('COMPLETED')],
    checkpoint: { position: finished, schemas },
    mustSave: true,
  };
}

/** `done` grows on. It is copied only for the few checkpoints that are saved, not for each table. */
function progressOf(id: string, done: string[], current: Cursor | undefined): SnapshotPosition {
  const { length } = done;
  return {
    id,
    get done() {
      return done.slice(0, length);
    },
    current,
  };
}

export function unreadable(
  table: TableName,
  { reason, errno }: ServerError,
  options: SnapshotOptions,
): FatalError {
  return new FatalError(
    `The snapshot cannot read ${tableId(table)}: ${reasonOf(reason)} (error ${errno}).`,
    overrideOf(table, options).select === undefined
      ? 'Mend that or exclude the table; the snapshot carries on from here at the next start.'
      : `Correct debezium.source.snapshot.select.statement.overrides.${tableId(table)}: it must name each table's database, and return every captured column.`,
  );
}
