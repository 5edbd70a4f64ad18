// What the channels that wait on something outside have in common.
import { pause } from '../../backoff.js';
import { messageOf } from '../../errors.js';
import type { Logger } from '../../monitor/logger.js';
import type { Inbox } from './inbox.js';

export interface ChannelContext {
  readonly inbox: Inbox;
  readonly log: Logger;
  readonly pollIntervalMs: number;
  readonly stopped: AbortSignal;
}

/**
 * Resolves after it was stopped, once it has noted which signals were handled. `onLook` is called
 * when it has passed on a signal, or found none.
 */
export type RunChannel = (context: ChannelContext, onLook: () => void) => Promise<void>;

const REMINDER_MS = 300_000;

/** A channel's trouble is logged and tried again, and never stops capture. */
export class Persistence {
  private failure: { readonly text: string; readonly at: number } | undefined;

  constructor(
    private readonly subject: string,
    private readonly context: ChannelContext,
  ) {}

  /** Tries at least once. Undefined if the channel is stopped before it succeeds. */
  async until<T>(step: () => Promise<T>): Promise<T | undefined> {
    const { stopped, pollIntervalMs } = this.context;
    do {
      try {
        const result = await step();
        if (this.failure) this.context.log.info(`${this.subject} works again.`);
        this.failure = undefined;
        return result;
      } catch (error) {
        if (!stopped.aborted) this.report(messageOf(error).replace(/\.?$/, '.'));
      }
      await pause(pollIntervalMs, stopped);
    } while (!stopped.aborted);
    return undefined;
  }

  private report(text: string): void {
    const at = performance.now();
    if (text === this.failure?.text && at - this.failure.at < REMINDER_MS) return;
    this.failure = { text, at };
    this.context.log.warn(`${this.subject} cannot be used; capture goes on. ${text}`);
  }
}

/** Undefined if stopped first. What has settled by then still counts. */
export function unlessStopped<T>(
  work: Promise<T>,
  stopped: AbortSignal,
): Promise<{ result: T } | undefined> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => void setImmediate(resolve, undefined);
    if (stopped.aborted) giveUp();
    stopped.addEventListener('abort', giveUp);
    work
      .then((result) => resolve({ result }), reject)
      .finally(() => stopped.removeEventListener('abort', giveUp));
  });
}
