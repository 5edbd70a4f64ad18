import { setMaxListeners } from 'node:events';
import { backoffDelay, pause } from '../../backoff.js';
import { FatalError, messageOf, reasonOf } from '../../errors.js';
import type { Logger } from '../../monitor/logger.js';
import type { Lease } from '../../state/store.js';
import { unlessAborted } from '../abort.js';
import { cutIntoBatches, sizeIn, splitIntoLanes } from './batches.js';
import { describeMessage } from '../describe.js';
import type { Message } from '../message.js';
import type { SinkObserver } from '../observer.js';
import type { SendFailure, Sink } from '../sink.js';

const LONGEST_BACKOFF_MS = 2000;
/** An outage fails every lane at once, and one line says it. */
const WARNING_INTERVAL_MS = 1000;

interface DeliveryPolicy {
  /** What messages call the sink, such as `http sink`. */
  readonly title?: string;
  /** Final verdicts that the caller deals with. Any other stops capture. */
  readonly tolerates?: readonly SendFailure['verdict'][];
  readonly observer?: SinkObserver | undefined;
  /** Nothing is sent, or sent again, while it is in doubt. */
  readonly lease?: Lease | undefined;
}

/** Gets messages into one sink, in order, through its limits and its outages. */
export class Delivery {
  private readonly givenUp = new AbortController();
  private readonly title: string;
  private readonly tolerates: readonly SendFailure['verdict'][];
  private readonly observer: SinkObserver | undefined;
  private readonly lease: Lease | undefined;
  private deadline: NodeJS.Timeout | undefined;
  private refusals: SendFailure[] = [];
  /** For each lane that is at work, what it waits for. */
  private readonly unconfirmed = new Set<{ messages: readonly Message[]; reason: string }>();
  private warnedAt: number | undefined;

  constructor(
    private readonly sink: Sink,
    private readonly log: Logger,
    { title = 'sink', tolerates = [], observer, lease }: DeliveryPolicy = {},
  ) {
    this.title = title;
    this.tolerates = tolerates;
    this.observer = observer;
    this.lease = lease;
    setMaxListeners(0, this.givenUp.signal);
  }

  /**
   * Resolves once the sink has confirmed all but the refusals that it returns, which are of the
   * tolerated kinds. Calls must not overlap.
   */
  async deliver(messages: readonly Message[]): Promise<readonly SendFailure[]> {
    const { signal } = this.givenUp;
    signal.throwIfAborted();
    if (messages.length === 0) return [];
    const timeoutMs = this.sink.limits.deliveryTimeoutMs;
    if (timeoutMs > 0) this.deadline = setTimeout(() => this.giveUp(this.timedOut()), timeoutMs);
    this.refusals = [];
    this.observer?.began(messages);
    try {
      await unlessAborted(this.sendLanes(this.screen(messages)), signal);
      for (const refusal of this.refusals) this.assertTolerated(refusal);
    } catch (error) {
      this.giveUp(error);
      throw error;
    } finally {
      clearTimeout(this.deadline);
      this.deadline = undefined;
      this.observer?.ended();
    }
    if (this.warnedAt !== undefined) this.log.info(`The ${this.title} is taking records again.`);
    this.warnedAt = undefined;
    return this.refusals;
  }

  /** Fails the delivery under way, and every later one. */
  giveUp(error: unknown): void {
    this.givenUp.abort(error);
  }

  /** Leaves out what the sink skips or cannot hold, and all that follows a record that stops it. */
  private screen(messages: readonly Message[]): readonly Message[] {
    const { sink } = this;
    const { messageBytes } = sink.limits;
    if (!sink.skips && messageBytes === undefined) return messages;
    const fit: Message[] = [];
    for (const message of messages) {
      if (sink.skips?.(message)) continue;
      if (messageBytes === undefined || sizeIn(sink.limits, message) <= messageBytes) {
        fit.push(message);
        continue;
      }
      const reason = `its limit is ${messageBytes} bytes`;
      this.refusals.push({ verdict: 'rejected', messages: [message], reason });
      if (!this.tolerates.includes('rejected')) break;
    }
    return fit;
  }

  private async sendLanes(messages: readonly Message[]): Promise<void> {
    const { limits } = this.sink;
    const lanes = splitIntoLanes(messages, limits);
    const count = Math.min(Math.max(limits.concurrency ?? 1, 1), lanes.length);
    // Each worker takes the next lane from the one iterator.
    const waiting = lanes.values();
    await Promise.all(Array.from({ length: count }, () => this.work(waiting)));
  }

  private async work(lanes: Iterable<readonly Message[]>): Promise<void> {
    const { signal } = this.givenUp;
    const pending = { messages: [] as readonly Message[], reason: '' };
    this.unconfirmed.add(pending);
    for (const lane of lanes) {
      for (pending.messages of cutIntoBatches(lane, this.sink.limits)) {
        pending.reason = 'it did not answer';
        for (let attempt = 0; ;) {
          while (this.lease?.isValid() === false) {
            pending.reason = 'sending was paused, as the state store is out of reach';
            await this.lease.untilValid(signal);
          }
          signal.throwIfAborted();
          const { messages } = pending;
          const sentAt = performance.now();
          const failures = await this.send(messages);
          const refusalsBefore = this.refusals.length;
          const retries = this.sortOut(failures);
          const failed = retries.length === 0 ? undefined : messagesOf(retries);
          this.observer?.attempted(
            performance.now() - sentAt,
            messages.length - (failures.length === 0 ? 0 : messagesOf(failures).size),
            failed?.size ?? 0,
            retries[0]?.reason,
          );
          // A sink that takes part of each attempt is slow, not down.
          if (!failed || failed.size < messages.length) this.deadline?.refresh();
          if (!failed) break;
          pending.messages = messages.filter((message) => failed.has(message));
          pending.reason = retries[0]!.reason;
          // They may only have been held back behind a record that is now out of the way.
          if (this.refusals.length > refusalsBefore) continue;
          this.warn(pending.reason, failed.size, ++attempt);
          await pause(backoffDelay(attempt, LONGEST_BACKOFF_MS), signal);
        }
      }
    }
    this.unconfirmed.delete(pending);
  }

  private async send(messages: readonly Message[]): Promise<readonly SendFailure[]> {
    try {
      return await this.sink.send(messages, this.givenUp.signal);
    } catch (error) {
      if (error instanceof FatalError) throw error;
      this.givenUp.signal.throwIfAborted();
      return [{ verdict: 'retry', messages, reason: messageOf(error) }];
    }
  }

  /** Notes the final verdicts, and returns the others. */
  private sortOut(failures: readonly SendFailure[]): readonly SendFailure[] {
    if (failures.length === 0) return failures;
    const real = failures.filter(({ messages }) => messages.length > 0);
    for (const failure of real) {
      if (failure.verdict === 'retry') continue;
      this.assertTolerated(failure);
      this.refusals.push(failure);
    }
    return real.filter(({ verdict }) => verdict === 'retry');
  }

  private assertTolerated({ verdict, messages, reason }: SendFailure): void {
    if (this.tolerates.includes(verdict)) return;
    const message = messages[0]!;
    const why = reasonOf(reason);
    if (verdict === 'no-destination') {
      throw new FatalError(
        `The ${this.title} has no destination for ${describeMessage(message)}: ${why}.`,
        'Create it, or name one that exists in tailrace.delivery.default.destination.',
      );
    }
    const size = sizeIn(this.sink.limits, message);
    throw new FatalError(
      `The ${this.title} cannot accept ${describeMessage(message)} (${size} bytes): ${why}.`,
      'Nothing is lost: remove the cause, or set such records aside with tailrace.dead.letter.type.',
    );
  }

  private warn(reason: string, records: number, attempt: number): void {
    const now = performance.now();
    if (this.warnedAt !== undefined && now - this.warnedAt < WARNING_INTERVAL_MS) return;
    this.warnedAt = now;
    this.log.warn(`The ${this.title} did not confirm; trying again: ${reason}`, {
      records,
      attempt,
    });
  }

  private timedOut(): FatalError {
    const [pending] = this.unconfirmed;
    const { deliveryTimeoutMs } = this.sink.limits;
    const record = describeMessage(pending!.messages[0]!);
    return new FatalError(
      `The ${this.title} did not confirm ${record} within ${deliveryTimeoutMs} ms (${pending!.reason}).`,
      'Nothing is lost: restore the sink and start again, or raise its delivery timeout.',
    );
  }
}

export function messagesOf(failures: readonly SendFailure[]): Set<Message> {
  return new Set(failures.flatMap(({ messages }) => messages));
}
