import { setMaxListeners } from 'node:events';
import { backoffDelay, pause } from '../../backoff.js';
import { unlessAborted } from '../../engine/abort.js';
import { FatalError, reasonOf } from '../../errors.js';
import type { Logger } from '../../monitor/logger.js';

const LONGEST_BACKOFF_MS = 500;
const WARNING_INTERVAL_MS = 10_000;

export type Step<T> = (signal: AbortSignal) => Promise<T>;

/** Takes a backend's steps: each within a time limit, and again and again through an outage. */
export class Link {
  private readonly ending = new AbortController();
  /** Aborts when the store is closed or the lease is lost, and with it every step. */
  readonly ended: AbortSignal = this.ending.signal;

  constructor(
    readonly location: string,
    private readonly outageMs: number,
    private readonly log: Logger,
  ) {
    setMaxListeners(0, this.ended);
  }

  end(reason: unknown): void {
    this.ending.abort(reason);
  }

  async once<T>(step: Step<T>, limitMs: number): Promise<T> {
    this.ended.throwIfAborted();
    return within(step, limitMs, this.ended);
  }

  /** `limitMs` is given the number of the attempt, from 1. */
  async persistently<T>(step: Step<T>, limitMs: (attempt: number) => number): Promise<T> {
    let failingSince: number | undefined;
    let warnedAt: number | undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        const result = await this.once(step, limitMs(attempt));
        if (warnedAt !== undefined)
          this.log.info(`The state in ${this.location} is in reach again.`);
        return result;
      } catch (cause) {
        this.ended.throwIfAborted();
        if (cause instanceof FatalError) throw cause;
        const now = performance.now();
        const problem = `Cannot reach the state in ${this.location}`;
        failingSince ??= now;
        if (this.outageMs > 0 && now - failingSince >= this.outageMs) {
          throw new FatalError(
            `${problem} for ${this.outageMs} ms: ${reasonOf(cause)}.`,
            'Nothing is lost: start again once it is back, or raise tailrace.state.outage.timeout.ms.',
            { cause },
          );
        }
        // One failure is usually an idle connection that was closed.
        if (attempt > 1 && now - (warnedAt ?? -Infinity) >= WARNING_INTERVAL_MS) {
          warnedAt = now;
          this.log.warn(`${problem}; trying again: ${reasonOf(cause)}.`, { attempt });
        }
        await pause(backoffDelay(attempt, LONGEST_BACKOFF_MS), this.ended);
      }
    }
  }
}

/** The step's signal aborts only if the step is given up. */
export async function within<T>(step: Step<T>, limitMs: number, ended?: AbortSignal): Promise<T> {
  const attempt = new AbortController();
  const end = (): void => attempt.abort(ended?.reason);
  const timer = setTimeout(() => attempt.abort(new Error('it did not answer in time')), limitMs);
  ended?.addEventListener('abort', end);
  try {
    return await unlessAborted(step(attempt.signal), attempt.signal);
  } finally {
    clearTimeout(timer);
    ended?.removeEventListener('abort', end);
  }
}
