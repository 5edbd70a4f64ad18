// The binlog in outline: what each transaction touches, with no row decoded or held.
import { EventStream } from '../binlog/event-stream.js';
import { EventType, type BinlogEvent } from '../binlog/event.js';
import type { Query } from '../binlog/query-event.js';
import type { TableMap } from '../binlog/table-map.js';
import {
  TransactionGrouper,
  type Change,
  type GroupingRules,
  type Transaction,
} from '../binlog/transactions.js';
import type { BinlogLocation } from '../position.js';
import type { TableName } from '../schema/definitions.js';
import type { Connector } from '../server/connector.js';

interface Contents {
  /** Of the captured tables that it has rows for. */
  readonly maps: TableMap[];
  readonly ddl: Query[];
  truncated?: TableName;
  /** What capture would stop at. */
  fault?: string;
}

export interface Step extends Readonly<Contents> {
  readonly transaction: Transaction;
}

/** Visits each transaction between two boundaries, until `visit` returns false. */
export async function walk(
  connector: Connector,
  rules: GroupingRules,
  [from, to]: readonly [BinlogLocation, BinlogLocation],
  visit: (step: Step) => boolean | undefined,
): Promise<void> {
  if (from.file === to.file && from.offset >= to.offset) return;
  const { file, offset } = from;
  const events = new EventStream(connector, { from: { file, offset }, follow: false });
  const grouper = new TransactionGrouper(rules, Infinity);
  let contents: Contents = { maps: [], ddl: [] };
  try {
    for (;;) {
      for (let event; (event = events.next());) {
        // A transaction that a crash cut off never committed.
        if (event.type === EventType.formatDescription) contents = { maps: [], ddl: [] };
        const isIncident = event.type === EventType.incident;
        if (isIncident) contents.fault = 'an incident';
        const ended = isIncident ? passIncident(grouper, event) : grouper.add(event);
        for (const change of (ended ?? grouper.open)?.changes?.splice(0) ?? [])
          add(contents, change);
        if (ended) {
          events.expectTraffic();
          if (visit({ transaction: ended, ...contents }) === false) return;
          contents = { maps: [], ddl: [] };
        }
        if (!grouper.open && event.file === to.file && event.endOffset >= to.offset) return;
      }
      await events.wait();
    }
  } finally {
    events.close();
  }
}

function add(contents: Contents, change: Change): void {
  if (change.map) {
    if (!contents.maps.includes(change.map)) contents.maps.push(change.map);
  } else if (change.meaning.kind === 'ddl') contents.ddl.push(change.query);
  else if (change.meaning.kind === 'truncate') contents.truncated = change.meaning.table;
  else contents.fault = 'a write that is logged as a statement';
}

/** The grouper refuses an incident, and getting past one is a reason to move. */
function passIncident(grouper: TransactionGrouper, event: BinlogEvent): Transaction | undefined {
  if (grouper.open?.hasBegun) return undefined;
  const { file, offset, endOffset } = event;
  const alone = { file, offset, first: event, outcome: 'commit' } as Transaction;
  const transaction = { ...(grouper.open ?? alone), endOffset };
  grouper.open = undefined;
  return transaction;
}
