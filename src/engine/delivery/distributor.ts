import type { Converters } from '../../converters/index.js';
import type { Logger } from '../../monitor/logger.js';
import type { StateStore } from '../../state/store.js';
import { type DeadLetterDestination, DeadLetters } from '../dead-letters/dead-letters.js';
import type { Casualty } from '../dead-letters/letter.js';
import type { Message } from '../message.js';
import type { EngineObserver } from '../observer.js';
import type { DeliveryOptions } from '../options.js';
import { Outlet } from './outlet.js';
import type { NamedSink } from '../sink.js';
import { Throttle } from './throttle.js';

export interface Destinations {
  /** Each gets every record. */
  readonly sinks: readonly NamedSink[];
  readonly deadLetters?: DeadLetterDestination;
  readonly delivery?: Partial<DeliveryOptions>;
  readonly observer?: EngineObserver;
}

/** Gets each wave into every sink, and what they cannot take into the dead-letter destination. */
export class Distributor {
  private readonly outlets: readonly Outlet[];
  private readonly deadLetters: DeadLetters | undefined;
  private readonly throttle: Throttle | undefined;
  private readonly observer: EngineObserver | undefined;

  constructor(
    parts: Destinations & {
      readonly converters: Converters;
      readonly log: Logger;
      readonly store: StateStore;
    },
    stopping: AbortSignal,
  ) {
    const { sinks, deadLetters, delivery = {}, converters, log, observer } = parts;
    this.observer = observer;
    const { defaultDestination, megabytesPerSecond } = delivery;
    const lease = parts.store.isShared ? parts.store.lease : undefined;
    lease?.lost.addEventListener('abort', () => this.giveUp(lease.lost.reason));
    const policy = {
      lease,
      defaultDestination,
      headerFormat: converters.header.format,
      longestRun: deadLetters?.longestRun,
    };
    this.outlets = sinks.map((target) => {
      const title = sinks.length === 1 ? 'sink' : `${target.name} sink`;
      return new Outlet(target, { ...policy, title, observer: observer?.sink(target.name) }, log);
    });
    this.deadLetters = deadLetters && new DeadLetters(deadLetters, log, observer, lease);
    if (megabytesPerSecond) this.throttle = new Throttle(megabytesPerSecond * 1e6, stopping);
  }

  /** Resolves once the slowest has confirmed. Calls must not overlap. */
  async deliver(messages: readonly Message[], casualties: readonly Casualty[]): Promise<void> {
    this.observer?.sending(messages);
    for await (const slice of this.throttle?.pace(messages) ?? [messages]) {
      const refused = await Promise.all(this.outlets.map((outlet) => outlet.deliver(slice)));
      casualties = casualties.concat(...refused);
    }
    if (casualties.length > 0) await this.deadLetters!.post(casualties);
    this.observer?.delivered(messages, casualties);
  }

  /** Fails the delivery under way, and every later one. */
  giveUp(error: unknown): void {
    for (const outlet of this.outlets) outlet.giveUp(error);
    this.deadLetters?.giveUp(error);
  }
}
