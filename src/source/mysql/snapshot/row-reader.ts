import { objectList } from '../../../object-list.js';
import type { ChangeRecord } from '../../../record/change-record.js';
import type { CaptureContext } from '../context.js';
import type { BinlogLocation, Cursor } from '../position.js';
import { readClock } from '../records/envelope.js';
import type { Cells } from '../records/row.js';
import type { SnapshotMarker } from '../records/source-info.js';
import type { Catalog } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import { BATCH_RECORDS, BATCH_ROW_BYTES } from '../stream/batch.js';
import { Pace } from './pace.js';
import { changedByDdl, losesView, type ReadView } from './read-view.js';
import { scanResultRow } from './result-rows.js';
import { snapshotSources } from './sources.js';
import { TableQuery, type Selection } from './table-query.js';

interface ReadRequest {
  readonly tables: readonly TableName[];
  /** Where the first of them carries on. */
  readonly cursor: Cursor | undefined;
  readonly hasSentRows: boolean;
  readonly at: BinlogLocation;
  /** The definitions that were in use so far. */
  readonly known: Catalog;
  readonly selectionOf: (table: TableName) => Selection;
  /** Tells the ids of these rows from those of another snapshot at the same position. */
  readonly run?: string;
  /** For every row, in place of the marks of first and last. */
  readonly marker?: SnapshotMarker | undefined;
}

/** The next rows of the table that is being read. */
interface RowsRead {
  readonly records: readonly ChangeRecord[];
  /** Just after these rows, if the table can be resumed. */
  readonly cursor: Cursor | undefined;
  readonly endsTable: boolean;
}

type Ending = 'last' | 'last_in_data_collection';

/** Reads whole tables under one view. */
export class RowReader {
  private readonly pace: Pace;
  /** Gives the final rows of the last table that had any, once it is known whether others follow. */
  private ending: ((marker: Ending) => ChangeRecord[]) | undefined;
  /** Those that have been read since. */
  private emptyTables = 0;
  private hasSentRows: boolean;

  constructor(
    private readonly context: CaptureContext,
    private readonly view: ReadView,
    private readonly request: ReadRequest,
  ) {
    this.pace = new Pace(context.backfill.rowsPerSecond);
    this.hasSentRows = request.hasSentRows;
  }

  async *read(): AsyncGenerator<RowsRead> {
    const { tables } = this.request;
    for (const table of tables) {
      try {
        await this.view.hold(table);
        yield* this.readTable(table);
        if (table === tables.at(-1)) yield* this.endTables('last');
        await this.view.release(table);
      } catch (error) {
        yield* this.endTables('last_in_data_collection');
        throw losesView(error) ? changedByDdl(table) : error;
      }
    }
  }

  private async *readTable(name: TableName): AsyncGenerator<RowsRead> {
    const { server, records: context } = this.context;
    const { request, pace } = this;
    const { session } = this.view;
    const table = context.newTable(await this.view.definitionOf(name, request.known.table(name)));
    const query = await TableQuery.prepare(session, table, request.selectionOf(name));
    // A read that must start again each time might never end.
    if (query.order) this.view.giveWayOn(name);
    const sourceFor = snapshotSources(table, request.at, request.run);
    const out = { records: objectList<ChangeRecord>(), clock: readClock(), numbering: undefined };
    const after = query.keyAt(request.cursor);
    let isFirstOfTable = !after;

    const emit = (row: Cells, ending?: Ending): void => {
      let marker: SnapshotMarker = ending ?? (isFirstOfTable ? 'first_in_data_collection' : 'true');
      if (!this.hasSentRows && ending !== 'last') marker = 'first';
      query.emitter.read(row, sourceFor(request.marker ?? marker), out);
      this.hasSentRows = true;
      isFirstOfTable = false;
    };

    const { packets, columnTypes } = session.rawRows(query.sql({ after }), table.id);
    const mostRecords = Math.min(BATCH_RECORDS, pace.mostRows);
    let widths: number[] | undefined;
    let bytes = 0;
    // Each row waits for the next, since the last one is marked.
    let held: Cells | undefined;
    while (await packets.wait()) {
      for (let packet; (packet = packets.next());) {
        const row = scanResultRow(packet, (widths ??= query.widthsFor(columnTypes)));
        // Rows that are left out count too: they share their buffers with those that are not.
        bytes += packet.end - packet.start;
        // Left out here already, so that the first and last rows that are sent get their marks.
        if (query.emitter.admits?.(row) === false) continue;
        const previous = held;
        held = row;
        if (!previous) {
          yield* this.endTables('last_in_data_collection');
          continue;
        }
        emit(previous);
        if (out.records.length < mostRecords && bytes < BATCH_ROW_BYTES) continue;
        pace.count(out.records.length);
        const cursor = query.order && query.cursorAt(query.keyOf(previous));
        yield { records: out.records.splice(0), cursor, endsTable: false };
        await pace.wait(server.connector.signal);
        out.clock = readClock();
        bytes = 0;
      }
    }
    if (!held) {
      this.emptyTables++;
      return;
    }
    this.ending = (marker) => {
      emit(held, marker);
      return out.records;
    };
  }

  private async *endTables(marker: Ending): AsyncGenerator<RowsRead> {
    const { ending, emptyTables, pace } = this;
    [this.ending, this.emptyTables] = [undefined, 0];
    if (ending) {
      const records = ending(marker);
      pace.count(records.length);
      yield { records, cursor: undefined, endsTable: true };
      await pace.wait(this.context.server.connector.signal);
    }
    for (let left = emptyTables; left > 0; left--)
      yield { records: [], cursor: undefined, endsTable: true };
  }
}
