import { isUnfinished } from '../../engine/signals/progress.js';
import type { BackfillProgress } from '../../source/backfill.js';
import type { TableEstimate } from '../../source/observer.js';
import type { SnapshotProgress } from '../../source/source.js';
import type { SnapshotStatus, TableSnapshot } from '../status/status.js';

interface InitialTable {
  state: 'waiting' | 'reading' | 'done';
  rows: number;
  readonly estimatedRows: number;
}

/** The progress of the initial snapshot and of incremental ones. */
export class Snapshots {
  backfill: BackfillProgress | undefined;
  private readonly initial = new Map<string, InitialTable>();
  private running: { current?: InitialTable; rows: number; estimatedRows: number } | undefined;

  get isInitialRunning(): boolean {
    return this.running !== undefined;
  }

  /** Called again after a lost connection, with the tables that are left. */
  plan(tables: readonly TableEstimate[]): void {
    if (!this.running) this.initial.clear();
    if (this.running?.current) this.running.current.state = 'done';
    for (const { table, estimatedRows } of tables) {
      const rows = this.initial.get(table)?.rows ?? 0;
      this.initial.set(table, { state: 'waiting', rows, estimatedRows });
    }
    const estimatedRows = sum([...this.initial.values()], (table) => table.estimatedRows);
    this.running = { rows: this.running?.rows ?? 0, estimatedRows };
  }

  update(progress: SnapshotProgress | undefined): void {
    const { running } = this;
    if (!running) return;
    if (!progress) return this.endInitial();
    if (running.current) running.current.state = 'done';
    const current = (running.current = this.initial.get(progress.table));
    if (current) {
      current.state = 'reading';
      current.rows += progress.rows - running.rows;
    }
    running.rows = progress.rows;
  }

  /** The tables that an interrupted one has left become an incremental snapshot. */
  endInitial(): void {
    if (!this.running) return;
    if (this.running.current) this.running.current.state = 'done';
    for (const [name, { state }] of this.initial) if (state !== 'done') this.initial.delete(name);
    this.running = undefined;
  }

  summary(): SnapshotStatus | null {
    if (this.running) {
      const { rows, estimatedRows } = this.running;
      const tablesDone = sum([...this.initial.values()], ({ state }) => Number(state === 'done'));
      const tables = this.initial.size;
      return { kind: 'initial', isPaused: false, tables, tablesDone, rows, estimatedRows };
    }
    const { paused = false, tables: all = [] } = this.backfill ?? {};
    const open = new Set(all.filter(isUnfinished).map(({ id }) => id));
    if (open.size === 0) return null;
    const tables = all.filter(({ id }) => open.has(id));
    const sizes = tables.map((table) => (isUnfinished(table) ? table.estimatedRows : table.rows));
    return {
      kind: 'incremental',
      isPaused: paused,
      tables: tables.length,
      tablesDone: sum(tables, (table) => Number(!isUnfinished(table))),
      rows: sum(tables, ({ rows }) => rows),
      estimatedRows: sizes.includes(undefined) ? null : sum(sizes, (size) => size!),
    };
  }

  /** The latest snapshot of each table that has had one. */
  byTable(): Map<string, TableSnapshot> {
    const result = new Map<string, TableSnapshot>();
    for (const [name, table] of this.initial) result.set(name, { kind: 'initial', ...table });
    for (const backfill of this.backfill?.tables ?? []) {
      const { table, state, rows, estimatedRows = null } = backfill;
      if (result.get(table)?.state === 'reading') continue;
      const shown = this.backfill!.paused && isUnfinished(backfill) ? 'paused' : state;
      result.set(table, { kind: 'incremental', state: shown, rows, estimatedRows });
    }
    return result;
  }
}

function sum<T>(items: readonly T[], valueOf: (item: T) => number): number {
  return items.reduce((total, item) => total + valueOf(item), 0);
}
