import mysql, { type Connection, type ConnectionOptions as DriverOptions } from 'mysql2';
import { ConnectionLost, driverError, ServerError } from './errors.js';
import { selectRawRows, sever, socketOf } from './mysql2-internals.js';
import { PacketQueue } from './packet-queue.js';
import { PIPELINE_DEPTH } from './pipelining.js';
import { RowTooLarge } from './size-limit.js';

interface RawRows {
  readonly packets: PacketQueue;
  /** The protocol's type of each column. Filled before the first packet is queued. */
  readonly columnTypes: readonly number[];
}

/** One connection for queries. It throws only ConnectionLost, FatalError and what `close` is given. */
export class Session {
  private readonly connection: Connection;
  private readonly failPending = new Set<(error: Error) => void>();
  private failure: Error | undefined;
  /** The table whose raw rows are being read. */
  private table: string | undefined;
  private readonly onAbort = (): void => this.close();

  /** The signal closes it. */
  constructor(
    options: DriverOptions,
    private readonly timeoutMs: number,
    private readonly signal: AbortSignal,
  ) {
    this.connection = mysql.createConnection({ ...options, pipelining: PIPELINE_DEPTH });
    this.connection.on('error', (error) => this.fail(this.explain(error)));
    if (signal.aborted) this.close();
    else signal.addEventListener('abort', this.onAbort);
  }

  /**
   * Every value as text. Queries run in the order of the calls. Outside a transaction, a SELECT or
   * SHOW is sent without waiting for those before it.
   */
  query(sql: string, timeoutMs = this.timeoutMs): Promise<(string | null)[][]> {
    return new Promise((resolve, reject) => {
      if (this.failure) throw this.failure;
      const expire = (): void => this.fail(new ConnectionLost(`no answer in ${timeoutMs} ms`));
      const timer = timeoutMs > 0 ? setTimeout(expire, timeoutMs).unref() : undefined;
      // The driver never answers on a connection that was severed.
      const abandon = (error: Error): void => {
        clearTimeout(timer);
        reject(error);
      };
      this.failPending.add(abandon);
      this.connection.query(sql, (error, rows) => {
        clearTimeout(timer);
        this.failPending.delete(abandon);
        if (error) reject(this.explain(error));
        else resolve(Array.isArray(rows) ? (rows as unknown as (string | null)[][]) : []);
      });
    });
  }

  /** No rows if the server refuses. */
  queryIfAllowed(sql: string): Promise<(string | null)[][]> {
    return this.query(sql).catch((error: unknown) => {
      if (error instanceof ServerError) return [];
      throw error;
    });
  }

  /** The first column of the first row. */
  async value(sql: string): Promise<string | undefined> {
    return (await this.query(sql))[0]?.[0] ?? undefined;
  }

  /** For results of any size. Read them to the end, or close the session. */
  rawRows(sql: string, table: string): RawRows {
    if (this.failure) throw this.failure;
    const packets = new PacketQueue(() => socketOf(this.connection), this.timeoutMs);
    const columnTypes: number[] = [];
    const end = (error?: Error): void => {
      this.failPending.delete(end);
      this.table = undefined;
      packets.end(error);
    };
    this.failPending.add(end);
    this.table = table;
    selectRawRows(this.connection, sql, {
      onColumns: (types) => columnTypes.push(...types),
      onRow: (buffer, start, stop) => packets.push(buffer, start, stop),
      onEnd: (error) => end(error === undefined ? undefined : this.explain(error)),
    });
    return { packets, columnTypes };
  }

  /** What is under way, and all that is tried later, fails with `reason`. */
  close(reason: Error = new ConnectionLost('the connection was closed')): void {
    // Saying goodbye keeps the server from logging an aborted connection.
    if (!this.failure && this.failPending.size === 0) this.connection.end(() => {});
    this.fail(reason);
  }

  private explain(error: unknown): Error {
    const { code, sqlMessage } = error as { code?: string; sqlMessage?: string };
    // With a message from the server, it is our query that was too large.
    return code === 'ER_NET_PACKET_TOO_LARGE' && sqlMessage === undefined
      ? new RowTooLarge(this.connection.config.maxAllowedPacket!, this.table)
      : driverError(error);
  }

  private fail(error: Error): void {
    if (this.failure) return;
    this.failure = error;
    this.signal.removeEventListener('abort', this.onAbort);
    sever(this.connection);
    for (const failOne of this.failPending) failOne(error);
    this.failPending.clear();
  }
}
