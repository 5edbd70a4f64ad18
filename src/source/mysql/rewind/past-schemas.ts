// The binlog holds every DDL statement for as long as anyone can rewind to it, so only a place to
// replay them from is kept: the tables as they were before the first DDL of each binlog file,
// and after one was learned from the server.
import type { BinlogPosition } from '../position.js';
import type { CatalogState } from '../schema/catalog.js';
import { undoBetween, Undoing, type CatalogUndo } from './catalog-undo.js';

/** About 5 MB. Beyond it, epochs are merged. */
const MOST_ENTRIES = 50_000;

/** This is a stored format: old ones must stay readable. */
export interface Epoch {
  readonly start: BinlogPosition;
  /** Gives the tables at its start from those at the next epoch's, or from the present ones. */
  readonly undo: CatalogUndo;
  /** How many binlog files it stands for, if it was merged. */
  readonly files?: number;
}

export interface SchemasWithPast extends CatalogState {
  /** Oldest first. */
  readonly past?: readonly Epoch[];
}

/** A position at which the tables are known. */
export interface Anchor {
  readonly position: BinlogPosition;
  readonly schemas: SchemasWithPast;
}

/** The start of each epoch, newest first. */
export function* anchorsOf(schemas: SchemasWithPast): Generator<Anchor> {
  const { past = [] } = schemas;
  const catalog = new Undoing(schemas);
  for (let index = past.length - 1; index >= 0; index--) {
    const { start, undo } = past[index]!;
    yield {
      position: start,
      schemas: { ...catalog.apply(undo).state(), past: past.slice(0, index) },
    };
  }
}

/** Follows a catalog as it changes, and adds its past to it for the checkpoint. */
export class PastSchemas {
  private closed: readonly Epoch[];
  private open: (Omit<Epoch, 'undo'> & { readonly tables: CatalogState }) | undefined;
  private last: { readonly tables: CatalogState; readonly whole: SchemasWithPast } | undefined;

  constructor(
    saved: SchemasWithPast,
    private readonly mostEntries = MOST_ENTRIES,
  ) {
    this.closed = saved.past?.slice(0, -1) ?? [];
    this.last = { tables: saved, whole: saved };
    const newest = saved.past?.at(-1);
    if (!newest) return;
    const { undo, ...epoch } = newest;
    this.open = { ...epoch, tables: new Undoing(saved).apply(undo).state() };
  }

  /** Oldest first. */
  get starts(): BinlogPosition[] {
    return [...this.closed, ...(this.open ? [this.open] : [])].map(({ start }) => start);
  }

  /** The transaction at `position` changes these tables. */
  noteChange(position: BinlogPosition, tables: CatalogState): void {
    const { open } = this;
    if (open?.start.file === position.file && open.start.server === position.server) return;
    this.startEpoch(position, tables);
  }

  /** These are the tables at `position`. Call it after a change that no replay of DDL would make. */
  startEpoch(position: BinlogPosition, schemas: SchemasWithPast): void {
    // A past that came with them would hold every earlier checkpoint in memory.
    const { past: _outdated, ...tables } = schemas;
    const { open } = this;
    if (open) {
      const { tables: earlier, ...epoch } = open;
      this.closed = [...this.closed, { ...epoch, undo: undoBetween(earlier, tables) }];
      // Two for the one that was added, so that their number falls until they fit.
      for (let merges = 0; merges < 2 && this.isTooLarge(); merges++) this.mergeShortest(tables);
    }
    this.open = { start: position, tables };
    this.last = undefined;
  }

  /** Forgets the epoch that has this start, and all before it. */
  forgetThrough(start: BinlogPosition): void {
    const count = this.starts.indexOf(start) + 1;
    if (count === 0) return;
    if (count > this.closed.length) this.open = undefined;
    this.closed = this.closed.slice(count);
    this.last = undefined;
  }

  /** The same object until the tables or their past change. */
  addTo(tables: SchemasWithPast): SchemasWithPast {
    if (this.last?.tables !== tables) this.last = { tables, whole: this.combine(tables) };
    return this.last.whole;
  }

  private combine({ past: _outdated, ...tables }: SchemasWithPast): SchemasWithPast {
    const { closed, open } = this;
    if (!open) return tables;
    const { tables: earlier, ...epoch } = open;
    let past: readonly Epoch[] | undefined;
    return {
      ...tables,
      // Worked out only for a checkpoint that is saved, so a burst of DDL does not pay for it.
      get past() {
        return (past ??= [...closed, { ...epoch, undo: undoBetween(earlier, tables) }]);
      },
    };
  }

  private isTooLarge(): boolean {
    const entries = this.closed.reduce((sum, { undo }) => sum + undo.length + 1, 0);
    return entries > this.mostEntries && this.closed.length > 1;
  }

  /** Replay from the earlier start covers both, until its file is purged. */
  private mergeShortest(tablesAfterAll: CatalogState): void {
    const { closed } = this;
    const spans = closed
      .slice(1)
      .map(({ files = 1 }, index) => files + (closed[index]!.files ?? 1));
    const files = spans.reduce((least, span) => Math.min(least, span));
    const index = spans.lastIndexOf(files);
    const catalog = new Undoing(tablesAfterAll);
    for (const { undo } of closed.slice(index + 2).toReversed()) catalog.apply(undo);
    const later = catalog.state();
    const earlier = catalog
      .apply(closed[index + 1]!.undo)
      .apply(closed[index]!.undo)
      .state();
    const { start } = closed[index]!;
    this.closed = closed.toSpliced(index, 2, { start, files, undo: undoBetween(earlier, later) });
  }
}
