// How far Debezium got in the transaction that it was reading.
import { EventStream } from '../binlog/event-stream.js';
import { EventType, secondsOf, serverIdOf, type BinlogEvent } from '../binlog/event.js';
import { isBegin } from '../binlog/query-event.js';
import { rowsEventKind } from '../binlog/rows-event.js';
import { TransactionGrouper } from '../binlog/transactions.js';
import type { GroupingRules, Transaction } from '../binlog/transactions.js';
import type { BinlogPosition } from '../position.js';
import type { Server } from '../server/server.js';
import type { DebeziumOffset } from './offset.js';

interface Progress {
  /** False if the offset cannot have come from this binlog. */
  readonly fits: boolean;
  /** Absent unless some of the transaction is sure to have been delivered. */
  readonly partial?: BinlogPosition['partial'];
}

export async function progressIn(
  server: Server,
  rules: GroupingRules,
  transaction: Transaction,
  saved: DebeziumOffset,
): Promise<Progress> {
  const { file, offset, endOffset, opening } = transaction;
  if (saved.offset < offset) return { fits: saved.rows === 0 };
  if (saved.offset >= endOffset) return { fits: false };
  const { isAtEvent, eventsDone, isAtRows, seconds } = await count(
    server,
    rules,
    transaction,
    saved,
  );
  if (!isAtEvent) return { fits: false };
  if (saved.rows > 0) {
    const isSameWriter = [undefined, serverIdOf(transaction.first)].includes(saved.serverId);
    if (!isSameWriter || (saved.seconds && !seconds.has(saved.seconds))) return { fits: false };
  }
  if (eventsDone === undefined) return { fits: true };
  // An incremental snapshot's rows can go out first, under the offset of a row that is yet to go.
  const rowsDone = !isAtRows ? 0 : saved.snapshot ? saved.rows - 1 : saved.rows;
  const gtid = opening?.gtid?.text;
  return {
    fits: true,
    partial: { server: server.identity, file, offset, eventsDone, gtid, rowsDone },
  };
}

interface Count {
  /** Whether an event starts at the offset. */
  isAtEvent: boolean;
  /** In our numbering. Undefined where Debezium's counts do not start, as in an XA transaction. */
  eventsDone?: number;
  /** Whether the event after those is the one whose rows Debezium counted. */
  isAtRows?: true;
  /** Each time that Debezium could have noted for this transaction. */
  readonly seconds: Set<number>;
}

/**
 * MariaDB sends statement texts only on request, so Debezium may or may not have counted them. The
 * first event that fits either way is taken, which can only repeat.
 */
async function count(
  server: Server,
  rules: GroupingRules,
  transaction: Transaction,
  saved: DebeziumOffset,
): Promise<Count> {
  const committed = Math.floor((transaction.opening?.commitMicros ?? 0) / 1e6);
  const found: Count = { isAtEvent: false, seconds: new Set([committed]) };
  let ordinal = 0;
  let begin: number | undefined;
  let texts = 0;
  for await (const event of eventsOf(server, rules, transaction)) {
    ordinal++;
    found.seconds.add(secondsOf(event));
    if (event.offset === saved.offset) {
      found.isAtEvent = true;
      if (opensCount(event)) begin ??= ordinal;
    }
    if (begin === undefined || saved.events === 0 || found.isAtRows) continue;
    if (event.type === EventType.mariaDbAnnotateRows) texts++;
    const counted = ordinal - begin;
    if (counted === saved.events) found.eventsDone = ordinal - 1;
    const isCandidate = counted === saved.events || counted - texts === saved.events;
    if (isCandidate && saved.rows > 0 && rowsEventKind(event.type)) {
      found.eventsDone = ordinal - 1;
      found.isAtRows = true;
    }
  }
  return found;
}

function opensCount(event: BinlogEvent): boolean {
  return event.type === EventType.mariaDbGtid || (event.type === EventType.query && isBegin(event));
}

async function* eventsOf(
  { connector }: Server,
  rules: GroupingRules,
  { file, offset }: Transaction,
): AsyncGenerator<BinlogEvent> {
  const events = new EventStream(connector, { from: { file, offset }, follow: false });
  const grouper = new TransactionGrouper(rules);
  try {
    for (;;) {
      for (let event; (event = events.next());) {
        const ended = grouper.add(event);
        if (ended || grouper.open) yield event;
        if (ended) return;
      }
      await events.wait();
    }
  } finally {
    events.close();
  }
}
