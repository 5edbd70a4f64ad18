import { FatalError } from '../../../errors.js';
import type { ChangeRecord } from '../../../record/change-record.js';
import type { RowBatch } from '../../audit.js';
import { Readers } from '../backfill/readers.js';
import { awaitCommits, awaitVisible } from '../backfill/watermarks.js';
import type { CaptureContext } from '../context.js';
import type { BinlogPosition } from '../position.js';
import { readClock } from '../records/envelope.js';
import type { Cells } from '../records/row.js';
import { snapshotProvenance, SourceInfo } from '../records/source-info.js';
import type { TableDefinition } from '../schema/definitions.js';
import { isServerError } from '../server/errors.js';
import { learnTable, NO_SUCH_TABLE } from '../server/learn.js';
import type { Server } from '../server/server.js';
import { quoteName, quoteTable, tableId } from '../server/sql.js';
import { changedByDdl, losesView, ReadView, ViewLost } from '../snapshot/read-view.js';
import { scanResultRow } from '../snapshot/result-rows.js';
import { TableQuery } from '../snapshot/table-query.js';
import { BATCH_RECORDS } from '../stream/batch.js';

/** Like a snapshot, it gives way to DDL rather than hold up the writes that queue behind it. */
export async function* rowsOf(
  context: CaptureContext,
  position: BinlogPosition,
  tables: readonly TableDefinition[],
): AsyncGenerator<RowBatch> {
  await awaitDelivered(context.server, position, tables);
  const only = tables.length === 1 ? tables[0] : undefined;
  let view: ReadView | undefined;
  try {
    for (const table of tables) {
      try {
        if (!view) await (view = await ReadView.prepare(context, only)).begin();
        await view.hold(table);
        view.giveWayOn(table);
        yield* readTable(context, view, position, table);
        await view.release(table);
      } catch (error) {
        if (!(error instanceof ViewLost) && !losesView(error)) throw error;
        view?.close();
        view = undefined;
        yield { records: [], altered: [tableId(table)], conditionFor: () => undefined };
      }
    }
  } finally {
    view?.close();
  }
}

/** A row that has been delivered but is not visible yet would seem surplus, and a repair would delete it. */
async function awaitDelivered(
  server: Server,
  { gtids }: BinlogPosition,
  tables: readonly TableDefinition[],
): Promise<void> {
  if (server.usesGtids)
    return server.withSession((session) => awaitVisible(server, session, gtids));
  const readers = new Readers(server);
  try {
    for (const table of tables) {
      await readers
        .use(server.connector.signal, (session) =>
          awaitCommits(session, `${quoteTable(table)} WHERE TRUE`, '*'),
        )
        .catch((error: unknown) => {
          // That it is gone shows when it is read.
          if (isServerError(error, ...NO_SUCH_TABLE)) return;
          if (!losesView(error)) throw error;
          throw new FatalError(
            `A long transaction holds rows of ${tableId(table)}, and without GTIDs there is no telling whether it has been delivered.`,
            'Verify again when it has ended.',
          );
        });
    }
  } finally {
    readers.closeIdle();
  }
}

async function* readTable(
  { server, records: context }: CaptureContext,
  { session }: ReadView,
  position: BinlogPosition,
  known: TableDefinition,
): AsyncGenerator<RowBatch> {
  const definition = (await learnTable(server, session, known, known))?.definition;
  if (!definition || columnNames(definition) !== columnNames(known)) throw changedByDdl(known);
  const table = context.newTable(definition);
  const query = await TableQuery.prepare(session, table, {});
  const { order } = query;
  const at = snapshotProvenance(position, Date.now() * 1000);
  const source = new SourceInfo(table.newScope(at.file, at), at, 0, 'true');
  const conditionOf = (row: Cells): string | undefined =>
    order &&
    query
      .keyOf(row)
      .map((literal, part) => `${quoteName(order.parts[part]!.column.name)} = ${literal}`)
      .join(' AND ');

  const { packets, columnTypes } = session.rawRows(query.sql({}), table.id);
  let widths: number[] | undefined;
  while (await packets.wait()) {
    const out = { records: [] as ChangeRecord[], clock: readClock(), numbering: undefined };
    const rows: Cells[] = [];
    for (let packet; rows.length < BATCH_RECORDS && (packet = packets.next());) {
      const row = scanResultRow(packet, (widths ??= query.widthsFor(columnTypes)));
      query.emitter.read(row, source, out);
      if (out.records.length > rows.length) rows.push(row);
    }
    yield { records: out.records, conditionFor: (index) => conditionOf(rows[index]!) };
  }
}

function columnNames({ columns }: TableDefinition): string {
  return JSON.stringify(columns.flatMap(({ name, internal }) => (internal ? [] : name)));
}
