import type { Stretch } from '../../positions.js';

/** Sums up transactions for the operator. */
export class Tally {
  private transactions = 0;
  private schemaChanges = 0;
  private firstTime = Infinity;
  private lastTime = 0;
  private readonly tables = new Set<string>();

  add(time: number, tables: readonly string[], isDdl: boolean): void {
    this.transactions++;
    if (isDdl) this.schemaChanges++;
    this.firstTime = Math.min(this.firstTime, time);
    this.lastTime = Math.max(this.lastTime, time);
    for (const table of tables) this.tables.add(table);
  }

  /** Undefined if there were none. */
  total(): Stretch | undefined {
    const { transactions, schemaChanges, firstTime, lastTime } = this;
    if (transactions === 0) return undefined;
    return { transactions, schemaChanges, firstTime, lastTime, tables: [...this.tables].sort() };
  }
}
