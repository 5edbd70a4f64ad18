import { FatalError } from '../../errors.js';
import type { DeadLetterDestination } from './dead-letters.js';
import { describe, type Identity } from '../describe.js';
import { FailureRuns } from './failure-runs.js';
import type { Outbox } from '../outbox.js';

/** What a casualty costs beside its reason. */
const CASUALTY_OVERHEAD = 512;

/** Decides, for one stage, whether a record that it failed on stops capture or is set aside. */
export class Triage {
  readonly runs: FailureRuns;

  constructor(
    private readonly verb: 'transform' | 'convert',
    private readonly outbox: Outbox,
    private readonly deadLetters: DeadLetterDestination | undefined,
  ) {
    this.runs = new FailureRuns(deadLetters?.longestRun ?? 0);
  }

  /** Returns the error to stop with, if any. */
  judge(identity: Identity, reason: string, cause: unknown): FatalError | undefined {
    if (!this.deadLetters) {
      const problem = `Cannot ${this.verb} ${describe(identity)}: ${reason}`;
      return new FatalError(problem, undefined, { cause });
    }
    const overrun = this.runs.failed(identity, reason);
    if (overrun) return overrun;
    const wave = this.outbox.filling;
    wave.casualties.push({ ...identity, reason });
    wave.otherBytes += reason.length + CASUALTY_OVERHEAD;
    return undefined;
  }
}
