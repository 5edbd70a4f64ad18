import { isDeepStrictEqual } from 'node:util';
import { COLD_ROWS, type JournalEntry, JOURNALED_COLUMNS, type Row } from './tables.js';

/** What a record's value says. */
export interface Envelope {
  op: JournalEntry['op'];
  before: Row | null;
  after: Row | null;
  /** When the gateway made the record. */
  ts_ms: number;
}

export interface Allowances {
  /** When gateways crashed. Empty under exactly-once delivery, where that excuses nothing. */
  crashes: readonly number[];
  /** Whether the sink may store a message twice when it retries. */
  retriesRepeat: boolean;
}

class Key {
  readonly history: JournalEntry[] = [];
  /** Each change's place in the history. */
  readonly places = new Map<string, number>();
  /** The records so far, each with its time, which a retry keeps and a replay does not. */
  readonly sent = new Set<string>();
  /** How many backfills have read it. */
  backfills = 0;
  /** The place of the last record. */
  at = -1;
  madeAt = 0;
  copy: Row | null = null;
}

const nameOf = (op: string, row: Row) => `${op === 'd' ? 'the delete of ' : ''}v${row.version}`;

/** Follows one table's records, as a consumer gets them, along the server's own journal. */
export class Audit {
  readonly problems: string[] = [];
  readonly counts = { changes: 0, reads: 0, repeats: 0 };
  private readonly keys = new Map<number, Key>();

  constructor(
    journal: Iterable<JournalEntry>,
    /** The columns that were added, in order, each before a backfill of its own. */
    private readonly backfilled: readonly string[],
    private readonly allowances: Allowances,
  ) {
    for (const entry of journal) {
      const key = this.key(entry.row.id);
      key.places.set(nameOf(entry.op, entry.row), key.history.push(entry) - 1);
      if (entry.op !== 'r') this.counts.changes++;
    }
  }

  record({ op, before, after, ts_ms: madeAt }: Envelope): void {
    const row = (after ?? before)!;
    const key = this.key(row.id);
    const name = nameOf(op, row);
    const report = (problem: string) =>
      this.problems.push(`key ${row.id}: ${name} (${op}, ${timeOf(madeAt)}) ${problem}`);
    const place = key.places.get(name);
    if (place === undefined) return void report('was never committed');

    const entry = key.history[place]!;
    const isBackfill = op === 'r' && (entry.op !== 'r' || key.at >= 0);
    if (!isBackfill && op !== entry.op) report(`should have the op ${entry.op}`);
    if (!agree(row, entry.row)) report('has values that the server never held');
    if (op === 'u' && !agree(before, key.history[place - 1]?.row)) report('has a wrong before');

    // A backfill shows the row as the last change left it; a change is the next one.
    const expected = isBackfill ? key.at : key.at + 1;
    const message = `${op} ${place} ${madeAt}`;
    if (place > expected) report(`comes ${place - expected} changes early`);
    if (place < expected) {
      const { crashes, retriesRepeat } = this.allowances;
      const followsCrash = crashes.some((time) => key.madeAt <= time && time <= madeAt);
      if (!followsCrash && !(retriesRepeat && key.sent.has(message))) {
        report(`goes back by ${expected - place}, with no crash to explain it`);
      }
      this.counts.repeats += expected - place;
    }

    if (op === 'r') {
      this.counts.reads++;
      // One read answers for one backfill, or the next would hide what this one left out.
      const owed = this.backfilled[key.backfills];
      if (owed && owed in row) key.backfills++;
    }
    key.sent.add(message);
    key.at = place;
    key.madeAt = madeAt;
    key.copy = after;
  }

  tombstone(id: number): void {
    const key = this.key(id);
    // A retry may begin at a tombstone.
    if (key.copy && !this.allowances.retriesRepeat) {
      this.problems.push(`key ${id}: a tombstone follows no delete`);
    }
    key.copy = null;
  }

  finish(source: readonly Row[]): void {
    const rows = new Map(source.map((row) => [row.id, row]));
    for (const id of new Set([...rows.keys(), ...this.keys.keys()])) {
      const { history, at, copy, backfills } = this.key(id);
      const report = (problem: string) => this.problems.push(`key ${id}: ${problem}`);
      const missing = history.length - 1 - at;
      if (missing > 0) report(`ends ${missing} changes short`);
      const row = rows.get(id);
      // The copy may still have columns that were dropped.
      if (row ? !agree(copy, row, Object.keys(row)) : copy) {
        report(`the copy has ${JSON.stringify(copy)}, and the source ${JSON.stringify(row)}`);
      }
      const skipped = id <= COLD_ROWS && this.backfilled[backfills];
      if (skipped) report(`the backfill of ${skipped} left it out`);
    }
  }

  private key(id: number): Key {
    return this.keys.get(id) ?? this.keys.set(id, new Key()).get(id)!;
  }
}

function agree(a: Row | null, b: Row | undefined, columns = JOURNALED_COLUMNS): boolean {
  return columns.every((column) => isDeepStrictEqual(a?.[column], b?.[column]));
}

const timeOf = (ms: number) => new Date(ms).toISOString().slice(11, 23);
