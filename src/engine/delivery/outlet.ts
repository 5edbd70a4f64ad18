import type { Format } from '../../converters/converter.js';
import type { Logger } from '../../monitor/logger.js';
import type { Lease } from '../../state/store.js';
import { sizeIn } from './batches.js';
import { Delivery } from './delivery.js';
import { identifyMessage } from '../describe.js';
import { FailureRuns } from '../dead-letters/failure-runs.js';
import type { Casualty } from '../dead-letters/letter.js';
import { type Message, redirected } from '../message.js';
import type { SinkObserver } from '../observer.js';
import type { NamedSink, SendFailure } from '../sink.js';

/** How long a topic is taken to be missing before it is tried again. */
const MISSING_FOR_MS = 60_000;
const ORIGINAL_TOPIC_HEADER = '__tailrace.topic';

interface OutletPolicy {
  readonly title: string;
  readonly defaultDestination: string | undefined;
  readonly headerFormat: Format;
  /** How many rejections in a row may be set aside. Undefined if none may. */
  readonly longestRun: number | undefined;
  readonly observer?: SinkObserver | undefined;
  readonly lease?: Lease | undefined;
}

/** One sink, and what becomes of the messages that it refuses. */
export class Outlet {
  private readonly direct: Delivery;
  private readonly fallback: Delivery;
  private readonly runs: FailureRuns;
  /** When each topic that does not exist is due to be tried again. */
  private readonly missing = new Map<string, number>();

  constructor(
    private readonly target: NamedSink,
    private readonly policy: OutletPolicy,
    private readonly log: Logger,
  ) {
    const { title, defaultDestination, longestRun, observer, lease } = policy;
    const tolerates: SendFailure['verdict'][] = longestRun === undefined ? [] : ['rejected'];
    this.fallback = new Delivery(target.sink, log, { title, tolerates, observer, lease });
    this.direct = new Delivery(target.sink, log, {
      title,
      observer,
      lease,
      tolerates: defaultDestination === undefined ? tolerates : [...tolerates, 'no-destination'],
    });
    this.runs = new FailureRuns(longestRun ?? 0);
  }

  /** Resolves once the sink has confirmed all but what is returned, to be set aside. */
  async deliver(messages: readonly Message[]): Promise<Casualty[]> {
    const { missing } = this;
    for (const [topic, dueAt] of missing) if (dueAt <= performance.now()) missing.delete(topic);
    const routable = missing.size === 0 ? messages : messages.filter((m) => !missing.has(m.topic));
    const homeless = new Set(
      missing.size === 0 ? [] : messages.filter((m) => missing.has(m.topic)),
    );
    const rejected = new Map<Message, string>();
    for (const { verdict, reason, messages: refused } of await this.direct.deliver(routable)) {
      for (const message of refused) {
        if (verdict === 'rejected') rejected.set(message, reason);
        else homeless.add(this.noteMissing(message));
      }
    }
    if (homeless.size > 0) {
      const inOrder = messages.filter((message) => homeless.has(message));
      const originals = new Map(inOrder.map((message) => [this.redirect(message), message]));
      for (const { reason, messages: refused } of await this.fallback.deliver([
        ...originals.keys(),
      ])) {
        for (const copy of refused) rejected.set(originals.get(copy)!, reason);
      }
    }
    return rejected.size === 0 && this.runs.isEmpty ? [] : this.setAside(messages, rejected);
  }

  giveUp(error: unknown): void {
    this.direct.giveUp(error);
    this.fallback.giveUp(error);
  }

  private noteMissing(message: Message): Message {
    const { topic } = message;
    const { title, defaultDestination } = this.policy;
    if (!this.missing.has(topic)) {
      this.log.warn(`The ${title} has no topic ${topic}; its records go to ${defaultDestination}.`);
      this.missing.set(topic, performance.now() + MISSING_FOR_MS);
    }
    return message;
  }

  private redirect(message: Message): Message {
    const { defaultDestination, headerFormat } = this.policy;
    const topic = headerFormat.content === 'json' ? JSON.stringify(message.topic) : message.topic;
    const header = { name: ORIGINAL_TOPIC_HEADER, value: Buffer.from(topic) };
    return redirected(message, defaultDestination!, header);
  }

  private setAside(messages: readonly Message[], rejected: Map<Message, string>): Casualty[] {
    const { name, sink } = this.target;
    const casualties: Casualty[] = [];
    for (const message of messages) {
      const why = rejected.get(message);
      if (why === undefined) {
        this.runs.succeeded(message);
        continue;
      }
      const identity = identifyMessage(message);
      const reason = `the ${name} sink cannot accept it (${sizeIn(sink.limits, message)} bytes): ${why}`;
      const overrun = this.runs.failed(identity, reason);
      if (overrun) throw overrun;
      casualties.push({ ...identity, reason, refusal: { sink: name, message } });
    }
    return casualties;
  }
}
