import { secondsOf, serverIdOf, type BinlogEvent } from '../binlog/event.js';
import type { Transaction } from '../binlog/transactions.js';
import { nextStampSerial, type Provenance, type Stamp } from '../records/source-info.js';

export function microsOf({ opening }: Transaction, event: BinlogEvent): number {
  return opening?.commitMicros ?? secondsOf(event) * 1e6;
}

export function statementProvenance(transaction: Transaction, event: BinlogEvent): Provenance {
  // Debezium keeps only the milliseconds of a statement's time.
  const micros = Math.floor(microsOf(transaction, event) / 1000) * 1000;
  return provenanceOf(event, stampOf(transaction, micros, serverIdOf(event), null, null), 0);
}

/** Of the rows events of one transaction after another. */
export class Provenances {
  private stamp: Stamp | undefined;
  /** Of the last event, and how many rows of it the transaction has had. */
  private table: string | undefined;
  private rows = 0;
  /** The same for the other tables. Most transactions have none. */
  private otherRows: Map<string, number> | undefined;

  begin(): void {
    this.stamp = this.table = this.otherRows = undefined;
    this.rows = 0;
  }

  ofRows(
    transaction: Transaction,
    event: BinlogEvent,
    table: string,
    query: string | null,
  ): Provenance {
    if (this.table !== undefined && this.table !== table) {
      this.otherRows ??= new Map();
      this.rows = this.otherRows.set(this.table, this.rows).get(table) ?? 0;
    }
    this.table = table;
    const micros = microsOf(transaction, event);
    const serverId = serverIdOf(event);
    let { stamp } = this;
    if (!stamp || stamp.micros !== micros || stamp.serverId !== serverId || stamp.query !== query) {
      this.stamp = stamp = stampOf(transaction, micros, serverId, transaction.thread, query);
    }
    return provenanceOf(event, stamp, this.rows);
  }

  /** The rows of the last event. */
  count(rows: number): void {
    this.rows += rows;
  }
}

function stampOf(
  { opening, offset: transactionOffset, number: transactionNumber }: Transaction,
  micros: number,
  serverId: number,
  thread: number | null,
  query: string | null,
): Stamp {
  const gtid = opening?.gtid;
  const serial = nextStampSerial();
  return { serial, micros, serverId, gtid, thread, query, transactionOffset, transactionNumber };
}

function provenanceOf({ file, offset }: BinlogEvent, stamp: Stamp, changesBefore: number) {
  return { file, offset, stamp, changesBefore, lastRow: undefined } satisfies Provenance;
}
