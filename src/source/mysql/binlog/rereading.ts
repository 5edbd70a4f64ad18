// Second connections into the binlog. What is too large or too old to hold in memory is read again
// from the server, which has it on disk anyway.
import type { BinlogLocation } from '../position.js';
import type { Connector } from '../server/connector.js';
import { damaged } from './event.js';
import { EventStream } from './event-stream.js';
import {
  TransactionGrouper,
  type Change,
  type GroupingRules,
  type Transaction,
} from './transactions.js';

/** The transactions from one boundary up to another, or to the end of that one's file. */
export async function* transactionsBetween(
  connector: Connector,
  rules: GroupingRules,
  from: BinlogLocation,
  to: BinlogLocation,
): AsyncGenerator<Transaction> {
  const isReached = (file: string, offset: number): boolean =>
    file === to.file && offset >= to.offset;
  if (isReached(from.file, from.offset)) return;
  // A whole position has GTIDs too, which the stream would then start from.
  const { file, offset } = from;
  const events = new EventStream(connector, { from: { file, offset }, follow: false });
  const grouper = new TransactionGrouper(rules);
  let wasInLastFile = false;
  try {
    for (;;) {
      for (let event; (event = events.next());) {
        if (wasInLastFile && event.file !== to.file) return;
        wasInLastFile = event.file === to.file;
        const ended = grouper.add(event);
        if (ended) yield ended;
        if (!grouper.open && isReached(event.file, event.endOffset)) return;
      }
      await events.wait();
    }
  } finally {
    events.close();
  }
}

/** The changes of a transaction that was too large to hold, a few at a time. */
export async function* changesAt(
  connector: Connector,
  rules: GroupingRules,
  { file, offset, opening }: Transaction,
): AsyncGenerator<readonly Change[], undefined> {
  const events = new EventStream(connector, { from: { file, offset }, follow: false });
  const grouper = new TransactionGrouper(rules, Infinity);
  try {
    for (;;) {
      for (let event; (event = events.next());) {
        const ended = grouper.add(event);
        const found = ended ?? grouper.open;
        if (found && found.opening?.gtid?.text !== opening?.gtid?.text) {
          throw damaged(found, 'it is not the transaction that was there at the first reading');
        }
        const changes = found?.changes;
        if (changes?.length) yield changes.splice(0);
        if (ended) return undefined;
      }
      await events.wait();
    }
  } finally {
    events.close();
  }
}
