import { FatalError, reasonOf } from '../../errors.js';
import type { ChangeRecord } from '../../record/change-record.js';
import { describe, type Identity } from '../describe.js';

/**
 * Stops capture when every record of a table fails: that is a fault in the setup, not a bad record.
 * Runs are counted by table, so that the traffic of healthy tables does not hide one.
 */
export class FailureRuns {
  private readonly lengths = new Map<string | null, number>();

  constructor(private readonly longest: number) {}

  /** While this holds, successes need not be reported. */
  get isEmpty(): boolean {
    return this.lengths.size === 0;
  }

  succeeded({ kind, origin }: Pick<ChangeRecord, 'kind' | 'origin'>): void {
    // A tombstone has no value, so it gets through when nothing else does.
    if (kind !== 'tombstone') this.lengths.delete(origin.table);
  }

  /** Returns the error to stop with, if the run is now too long. */
  failed(identity: Identity, reason: string): FatalError | undefined {
    const length = (this.lengths.get(identity.table) ?? 0) + 1;
    this.lengths.set(identity.table, length);
    if (length <= this.longest) return undefined;
    return new FatalError(
      `More than ${this.longest} records in a row have failed, the last being ${describe(identity)}: ${reasonOf(reason)}.`,
      'Nothing is lost: remove the cause, or raise tailrace.dead.letter.max.consecutive.',
    );
  }
}
