import { backoffDelay, pause } from '../backoff.js';
import { FatalError, messageOf } from '../errors.js';
import type { Logger } from '../monitor/logger.js';
import { describeMessage } from './describe.js';
import type { Message } from './message.js';
import type { SendFailure, Sink, SinkLimits } from './sink.js';

const LONGEST_BACKOFF_MS = 2000;

/** Gets messages into one sink, in order, through its limits and its outages. */
export class Delivery {
  private readonly givenUp = new AbortController();
  private interruptSend: ((error: unknown) => void) | undefined;

  constructor(
    private readonly sink: Sink,
    private readonly log: Logger,
  ) {}

  /** Resolves once the sink has confirmed them all. Calls must not overlap. */
  async deliver(messages: readonly Message[]): Promise<void> {
    for (const batch of cutIntoBatches(messages, this.sink.limits)) await this.deliverBatch(batch);
  }

  /** Fails the delivery under way, and every later one. */
  giveUp(error: FatalError): void {
    this.givenUp.abort(error);
    this.interruptSend?.(error);
  }

  private async deliverBatch(batch: readonly Message[]): Promise<void> {
    let pending = batch;
    let reason = 'it did not answer';
    const timeoutMs = this.sink.limits.deliveryTimeoutMs;
    const expire = (): void => this.giveUp(timedOut(pending[0]!, timeoutMs, reason));
    const deadline = timeoutMs > 0 ? setTimeout(expire, timeoutMs) : undefined;
    try {
      for (let attempt = 1; ; attempt++) {
        const failures = await this.send(pending);
        if (failures.length === 0) {
          if (attempt > 1) this.log.info('The sink is taking records again.');
          return;
        }
        const rejection = failures.find(({ verdict }) => verdict === 'rejected');
        if (rejection) throw rejected(rejection);

        const failed = new Set(failures.flatMap(({ messages }) => messages));
        // A sink that takes part of each attempt is slow, not down.
        if (failed.size < pending.length) deadline?.refresh();
        pending = pending.filter((message) => failed.has(message));
        reason = failures[0]!.reason;
        this.log.warn(`The sink did not confirm; trying again: ${reason}`, {
          records: pending.length,
          attempt,
        });
        await pause(backoffDelay(attempt, LONGEST_BACKOFF_MS), this.givenUp.signal);
      }
    } finally {
      clearTimeout(deadline);
    }
  }

  private async send(messages: readonly Message[]): Promise<readonly SendFailure[]> {
    const { signal } = this.givenUp;
    try {
      signal.throwIfAborted();
      return await new Promise((resolve, reject) => {
        this.interruptSend = reject;
        this.sink.send(messages, signal).then(resolve, reject);
      });
    } catch (error) {
      if (error instanceof FatalError) throw error;
      return [{ verdict: 'retry', messages, reason: messageOf(error) }];
    }
  }
}

function* cutIntoBatches(
  messages: readonly Message[],
  { batchMessages = Infinity, batchBytes = Infinity }: SinkLimits,
): Generator<readonly Message[]> {
  let start = 0;
  let bytes = 0;
  for (let at = 0; at < messages.length; at++) {
    const size = batchBytes === Infinity ? 0 : messages[at]!.size;
    if (at > start && (at - start >= batchMessages || bytes + size > batchBytes)) {
      yield messages.slice(start, at);
      start = at;
      bytes = 0;
    }
    bytes += size;
  }
  if (start < messages.length) yield start === 0 ? messages : messages.slice(start);
}

function timedOut(message: Message, timeoutMs: number, reason: string): FatalError {
  return new FatalError(
    `The sink did not confirm ${describeMessage(message)} within ${timeoutMs} ms (${reason}).`,
    'Nothing is lost: restore the sink and start again, or raise its delivery timeout.',
  );
}

function rejected({ messages, reason }: SendFailure): FatalError {
  const message = messages[0]!;
  return new FatalError(
    `The sink cannot accept ${describeMessage(message)} (${message.size} bytes): ${reason}`,
  );
}
