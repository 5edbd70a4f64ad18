import type { Message } from '../../engine/message.js';
import type { SchemaEvent } from '../../source/observer.js';
import type { ChangeCounts } from '../status/status.js';

export const OTHER_TABLES = '(other)';
const MOST_TABLES = 20_000;
/** Long enough for its last changes to be delivered and scraped. */
const DROPPED_KEPT_MS = 10 * 60_000;

function noChanges(): ChangeCounts {
  return { create: 0, update: 0, delete: 0, truncate: 0, read: 0 };
}

class Table {
  readonly changes = noChanges();
  /** The counter of its series: its own or the shared one. Chosen at its first change. */
  series: ChangeCounts | undefined;
  lastChangeAt: number | null = null;

  constructor(public topic: string | null) {}
}

/** Counts delivered changes by table, in bounded memory. */
export class Tables {
  readonly byName = new Map<string, Table>();
  readonly droppedAt = new Map<string, number>();
  readonly totals = noChanges();
  /** Of the tables that have no series of their own. */
  readonly others = noChanges();
  bytes = 0;
  private labelled = 0;

  constructor(
    private readonly mostLabelled: number,
    /** Otherwise a transform may choose another, and only a delivered change shows which. */
    private readonly keepsSourceTopics: boolean,
  ) {}

  list(tables: SchemaEvent['present']): void {
    for (const { table, topic } of tables) {
      this.droppedAt.delete(table);
      const known = this.named(table);
      if (known && this.keepsSourceTopics) known.topic = topic;
    }
  }

  follow({ present, gone, gonePrefix }: SchemaEvent): void {
    const ofDatabase = (prefix: string) =>
      [...this.byName.keys()].filter((name) => name.startsWith(prefix));
    for (const name of gonePrefix === undefined ? gone : ofDatabase(gonePrefix)) {
      if (this.byName.has(name)) this.droppedAt.set(name, Date.now());
    }
    this.list(present);
  }

  /** The only work that monitoring does for each record: one look-up serves a table's whole run. */
  count(messages: readonly Message[]): void {
    const now = Date.now();
    for (let at = 0; at < messages.length;) {
      const name = messages[at]!.origin.table;
      let topic: string | undefined;
      let [creates, updates, deletes, truncates, reads, bytes] = [0, 0, 0, 0, 0, 0];
      for (; at < messages.length; at++) {
        const message = messages[at]!;
        if (message.origin.table !== name) break;
        bytes += message.size;
        const { kind } = message;
        if (kind === 'create') creates++;
        else if (kind === 'update') updates++;
        else if (kind === 'read') reads++;
        else if (kind === 'delete') deletes++;
        else if (kind === 'truncate') truncates++;
        else continue;
        topic = message.topic;
      }
      this.bytes += bytes;
      if (name === null || topic === undefined) continue;
      const table = this.named(name);
      add(this.totals, creates, updates, deletes, truncates, reads);
      if (!table || (table.series ??= this.seriesFor(table)) === this.others) {
        add(this.others, creates, updates, deletes, truncates, reads);
      }
      if (!table) continue;
      add(table.changes, creates, updates, deletes, truncates, reads);
      table.topic = topic;
      table.lastChangeAt = now;
    }
  }

  /** Call it only while records flow, or a change that is held up would bring its table back. */
  forgetDropped(): void {
    const due = Date.now() - DROPPED_KEPT_MS;
    for (const [name, at] of this.droppedAt) if (at <= due) this.forget(name);
  }

  private named(name: string): Table | undefined {
    let table = this.byName.get(name);
    if (table) return table;
    if (this.byName.size >= MOST_TABLES) {
      const [oldest] = this.droppedAt.keys();
      if (oldest === undefined) return undefined;
      this.forget(oldest);
    }
    this.byName.set(name, (table = new Table(null)));
    return table;
  }

  private seriesFor(table: Table): ChangeCounts {
    if (this.labelled >= this.mostLabelled) return this.others;
    this.labelled++;
    return table.changes;
  }

  private forget(name: string): void {
    const { series, changes } = this.byName.get(name)!;
    if (series === changes) this.labelled--;
    this.byName.delete(name);
    this.droppedAt.delete(name);
  }
}

function add(
  to: ChangeCounts,
  creates: number,
  updates: number,
  deletes: number,
  truncates: number,
  reads: number,
): void {
  to.create += creates;
  to.update += updates;
  to.delete += deletes;
  to.truncate += truncates;
  to.read += reads;
}
