import { describeLocation, type BinlogLocation, type BinlogPosition } from '../position.js';
import { PositionGone } from '../server/errors.js';
import type { Server } from '../server/server.js';
import { transactionsBetween } from './rereading.js';
import type { BinlogEvent } from './event.js';
import { HEADER_SIZE } from './event.js';
import { MOST_HELD_BYTES, type GroupingRules, type Transaction } from './transactions.js';

interface Prepared extends BinlogLocation {
  /** Undefined if it has to be read again. */
  readonly transaction?: Transaction;
}

const FIRST_OFFSET = 4;

/** XA transactions, whose rows are logged when they are prepared and count only once committed. */
export class PreparedTransactions {
  private readonly byXid = new Map<string, Prepared>();
  /** For each file that has been searched, those that it leaves undecided. */
  private readonly searched = new Map<string, Map<string, BinlogLocation>>();
  private heldBytes = 0;

  constructor(
    private readonly server: Server,
    private readonly rules: GroupingRules,
    from: BinlogPosition,
  ) {
    if (from.server !== server.identity) return;
    for (const { xid, ...location } of from.prepared ?? []) this.byXid.set(xid, location);
  }

  /** For the checkpoint. */
  locations(): BinlogPosition['prepared'] {
    if (this.byXid.size === 0) return undefined;
    return [...this.byXid].map(([xid, { file, offset }]) => ({ xid, file, offset }));
  }

  /** Takes any step of an XA transaction, and returns the work that it commits, if any. */
  async step(step: Transaction): Promise<Transaction | undefined> {
    const xid = step.xid ?? '';
    if (step.outcome === 'xa-prepare') {
      const fits = this.heldBytes + step.heldBytes <= MOST_HELD_BYTES;
      if (fits) this.heldBytes += step.heldBytes;
      this.byXid.set(xid, {
        file: step.file,
        offset: step.offset,
        ...(fits && { transaction: detached(step) }),
      });
      return undefined;
    }
    if (step.outcome === 'xa-rollback') return undefined;
    const prepared: Prepared = this.byXid.get(xid) ?? (await this.search(xid, step));
    if (prepared.transaction) return prepared.transaction;
    try {
      const { connector } = this.server;
      for await (const first of transactionsBetween(connector, this.rules, prepared, step)) {
        if (first.xid === xid) return first;
        break;
      }
    } catch (error) {
      if (!(error instanceof PositionGone)) throw error;
    }
    throw notFound(xid, step);
  }

  /** Only once a commit has been delivered whole, so that a checkpoint inside it still finds it. */
  settle({ outcome, xid = '' }: Transaction): void {
    if (outcome === 'xa-prepare') return;
    this.heldBytes -= this.byXid.get(xid)?.transaction?.heldBytes ?? 0;
    this.byXid.delete(xid);
  }

  /** It was prepared before we began to read this server, so look backwards from its commit. */
  private async search(xid: string, commit: BinlogLocation): Promise<BinlogLocation> {
    const files = await this.server.withSession((session) => this.server.binlogFiles(session));
    const earlier = files.slice(0, files.findIndex(({ file }) => file === commit.file) + 1);
    for (const { file, size } of earlier.toReversed()) {
      const end = file === commit.file ? commit : { file, offset: size };
      if (!this.searched.has(file)) this.searched.set(file, await this.undecidedBefore(end));
      const found = this.searched.get(file)!.get(xid);
      if (found) return found;
    }
    throw notFound(xid, commit);
  }

  private async undecidedBefore(end: BinlogLocation): Promise<Map<string, BinlogLocation>> {
    const undecided = new Map<string, BinlogLocation>();
    const rules = { ...this.rules, captures: () => false };
    const start = { file: end.file, offset: FIRST_OFFSET };
    for await (const step of transactionsBetween(this.server.connector, rules, start, end)) {
      const { outcome, xid = '', file, offset } = step;
      if (outcome === 'xa-prepare') undecided.set(xid, { file, offset });
      else undecided.delete(xid);
    }
    return undecided;
  }
}

/** With bytes of its own, so that a long wait does not pin the socket's buffers. */
function detached(transaction: Transaction): Transaction {
  const copy = (event: BinlogEvent): BinlogEvent => {
    const buffer = Buffer.from(event.buffer.subarray(event.start - HEADER_SIZE, event.end));
    return { ...event, buffer, start: HEADER_SIZE, end: buffer.length };
  };
  // One statement's rows share its text.
  const annotations = new Map<BinlogEvent, BinlogEvent>();
  const changes = transaction.changes?.map((change) => {
    const event = copy(change.event);
    if (!change.map || !change.annotation) return { ...change, event };
    if (!annotations.has(change.annotation))
      annotations.set(change.annotation, copy(change.annotation));
    return { ...change, event, annotation: annotations.get(change.annotation) };
  });
  return { ...transaction, first: copy(transaction.first), changes };
}

function notFound(xid: string, commit: BinlogLocation): PositionGone {
  return new PositionGone(
    `the XA transaction ${xid} commits at ${describeLocation(commit)}, but the file that holds its rows has been purged`,
  );
}
