import type { Cells } from '../records/row.js';
import type { Packet } from '../server/packet-queue.js';
import type { Session } from '../server/session.js';
import type { Key } from '../snapshot/key-order.js';
import { scanResultRow } from '../snapshot/result-rows.js';
import type { KeyRange, TableQuery } from '../snapshot/table-query.js';
import { ChangedRows } from './changed-rows.js';
import { Window, type Surroundings } from './window.js';

const FIRST_ROWS = 1024;
/** Enough to hide the round trips; more would only outlive the young generation. */
const MOST_ROWS = 16_384;
const WANTED_BYTES = 2 << 20;
/** Rows can turn out far larger than those before them. */
const MOST_BYTES = 2 * WANTED_BYTES;
/** DDL waits for a running SELECT, and the application behind that DDL. */
const WANTED_MS = 500;
const MOST_GROWTH = 4;

/** How many rows to ask for next. */
export class ChunkSize {
  rows: number;
  private readonly most: number;

  constructor({ context, pace }: Surroundings) {
    const { chunkRows } = context.backfill;
    this.most = Math.min(chunkRows ?? MOST_ROWS, pace.mostRows);
    this.rows = Math.min(chunkRows ?? FIRST_ROWS, this.most);
  }

  adapt(rows: number, bytes: number, ms: number): void {
    if (rows === 0) return;
    // A query that is slow whatever its LIMIT would only be run more often.
    const inTime = Math.max((rows * WANTED_MS) / ms, FIRST_ROWS);
    const inBytes = (rows * WANTED_BYTES) / bytes;
    this.rows = Math.ceil(Math.min(inTime, inBytes, this.rows * MOST_GROWTH, this.most));
  }
}

/** The next rows of a range, in a window of their own. They stay views on their packets. */
export class Chunk {
  readonly window: Window<void>;
  readonly changes = new ChangedRows();
  readonly packets: Packet[] = [];
  /** Where the next chunk starts, once that is known. It moves back if the rows do not fit. */
  end: Key | undefined;
  isRead = false;
  private widths: number[] = [];

  constructor(
    private readonly around: Surroundings,
    private readonly query: TableQuery,
    /** The rest of the table. It is the last chunk if `end` is this very `through`. */
    readonly range: KeyRange & { readonly through: Key },
    private readonly size: ChunkSize,
  ) {
    this.window = new Window(around, (session, window) => this.read(session, window));
  }

  row(index: number): Cells {
    return scanResultRow(this.packets[index]!, this.widths);
  }

  private async read(session: Session, window: Window<void>): Promise<void> {
    const { query, size } = this;
    const { context, pace, wake } = this.around;
    await pace.wait(window.signal);
    let { range } = this;
    let limit: number | undefined = size.rows;
    // Finding the end first costs a pass over the index, so it is done only where it is needed.
    if (window.locks || context.snapshot.threads > 1) {
      this.end = (await query.findKey(session, range, limit - 1)) ?? range.through;
      [range, limit] = [{ after: range.after, through: this.end }, undefined];
      wake();
    }
    await guardRange(window, session, query, range);
    const startedAt = performance.now();
    const bytes = await this.fetch(session, query.sql(range, limit));
    const { length } = this.packets;
    const isCut = bytes >= MOST_BYTES || length === limit;
    this.end = isCut ? query.keyOf(this.row(length - 1)) : range.through;
    this.isRead = true;
    size.adapt(length, bytes, performance.now() - startedAt);
    pace.count(length);
    wake();
  }

  /** Returns the size of the rows. */
  private async fetch(session: Session, sql: string): Promise<number> {
    const { packets, columnTypes } = session.rawRows(sql, this.query.table.id);
    let bytes = 0;
    while (bytes < MOST_BYTES && (await packets.wait())) {
      for (let packet; bytes < MOST_BYTES && (packet = packets.next());) {
        this.packets.push(packet);
        bytes += packet.end - packet.start;
      }
    }
    if (bytes >= MOST_BYTES) this.around.readers.discard(session);
    if (bytes > 0) this.widths = this.query.widthsFor(columnTypes);
    return bytes;
  }
}

export function guardRange<T>(
  window: Window<T>,
  session: Session,
  query: TableQuery,
  range: KeyRange,
): Promise<void> {
  return window.guard(session, query.rowsIn(range), query.scansPrimaryKey ? '1' : '*');
}
