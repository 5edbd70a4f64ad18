import type { Message, SendFailure } from '../../src/index.js';
import type { Change } from './changes.js';
import { BadData, type Connected } from './dialect.js';
import type { Shape } from './layouts.js';
import type { JdbcOptions } from './options.js';
import { reduce } from './reduce.js';
import { statementsOf } from './statements.js';
import { TargetTables, type TargetNames } from './target-tables.js';

export interface Work {
  readonly message: Message;
  readonly changes: readonly Change[];
}

/** Applies batches over one connection, each in a transaction. */
export class Writer {
  private readonly tables: TargetTables;

  constructor(
    private readonly target: Connected,
    options: JdbcOptions,
  ) {
    this.tables = new TargetTables(target, options);
  }

  async write(work: readonly Work[]): Promise<SendFailure[]> {
    const names = await this.fitTables(work.flatMap(({ changes }) => changes));
    const failure = await this.attempt(work, names);
    if (!failure) return [];
    const { applied, reason } = await this.applyUpToFault(work, names, failure);
    if (reason === undefined) return [];
    const messages = work.slice(applied).map(({ message }) => message);
    return [
      {
        verdict: 'rejected',
        messages: messages.slice(0, 1),
        reason: `the database refuses it: ${reason}`,
      },
      { verdict: 'retry', messages: messages.slice(1), reason: 'an earlier record was refused' },
    ];
  }

  /** Before the transaction, which DDL would end in MySQL. */
  private async fitTables(
    changes: readonly Change[],
  ): Promise<Map<Shape, TargetNames | undefined>> {
    const written = new Set(
      changes.filter(({ action }) => action === 'write').map(({ shape }) => shape),
    );
    const names = new Map<Shape, TargetNames | undefined>();
    for (const shape of new Set([...written, ...changes.map((change) => change.shape)])) {
      names.set(shape, await this.tables.fit(shape, written.has(shape)));
    }
    return names;
  }

  /**
   * Halves the work until it goes through. That finds a record which never will, and it restores
   * the order between tables where the target's own constraints depend on it.
   */
  private async applyUpToFault(
    work: readonly Work[],
    names: ReadonlyMap<Shape, TargetNames | undefined>,
    failure: BadData,
  ): Promise<{ applied: number; reason?: string }> {
    if (work.length === 1) return { applied: 0, reason: failure.message };
    const middle = work.length >> 1;
    for (const start of [0, middle]) {
      const half = work.slice(start, start === 0 ? middle : undefined);
      const again = await this.attempt(half, names);
      const result = again && (await this.applyUpToFault(half, names, again));
      if (result?.reason) return { ...result, applied: start + result.applied };
    }
    return { applied: work.length };
  }

  private async attempt(
    work: readonly Work[],
    names: ReadonlyMap<Shape, TargetNames | undefined>,
  ): Promise<BadData | undefined> {
    const { database, dialect } = this.target;
    await database.run('BEGIN');
    try {
      for (const step of reduce(work.flatMap(({ changes }) => changes))) {
        const target = names.get(step.shape);
        for (const { sql, cells } of target ? statementsOf(step, target, dialect) : [])
          await database.run(sql, cells);
      }
      await database.run('COMMIT');
      return undefined;
    } catch (error) {
      if (!(error instanceof BadData)) throw error;
      await database.run('ROLLBACK');
      return error;
    }
  }
}
