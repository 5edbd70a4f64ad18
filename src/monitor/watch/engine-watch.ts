import type { Casualty } from '../../engine/dead-letters/letter.js';
import type { Message } from '../../engine/message.js';
import type { EngineObserver } from '../../engine/observer.js';
import type { Checkpoint } from '../../state/store.js';
import { SinkWatch, type SinkWatchContext } from './sink-watch.js';
import type { Tables } from './tables.js';

/** Follows waves into the sinks, and checkpoints into the store. */
export class EngineWatch implements EngineObserver {
  readonly sinks = new Map<string, SinkWatch>();
  deadLetters = 0;
  /** All before it is delivered. */
  checkpoint: Checkpoint | undefined;
  savedAt: number | null = null;
  /** On the monotonic clock, as is `unsavedSince`. */
  private sendingSince = 0;
  private inFlight: readonly Message[] | undefined;
  private unsavedSince: number | undefined;

  constructor(
    private readonly tables: Tables,
    private readonly context: SinkWatchContext,
  ) {}

  sink(name: string): SinkWatch {
    if (!this.sinks.has(name)) this.sinks.set(name, new SinkWatch(name, this.context));
    return this.sinks.get(name)!;
  }

  sending(messages: readonly Message[]): void {
    this.inFlight = messages;
    this.sendingSince = performance.now();
  }

  delivered(messages: readonly Message[], casualties: readonly Casualty[]): void {
    this.inFlight = undefined;
    if (casualties.length === 0) return this.tables.count(messages);
    const refused = new Set(casualties.map(({ refusal }) => refusal?.message));
    this.tables.count(messages.filter((message) => !refused.has(message)));
    this.deadLetters += casualties.length;
    for (const { refusal } of casualties) if (refusal) this.sink(refusal.sink).deadLetters++;
    const { table, topic, position } = casualties.at(-1)!;
    this.context.onError(
      `A record of ${table ?? topic} at ${position} was set aside as a dead letter.`,
    );
  }

  confirmed(checkpoint: Checkpoint): void {
    this.checkpoint = checkpoint;
    this.unsavedSince ??= performance.now();
  }

  saved(checkpoint: Checkpoint): void {
    this.savedAt = Date.now();
    this.unsavedSince = checkpoint === this.checkpoint ? undefined : performance.now();
  }

  /** How long the saved checkpoint has been out of date. An idle pipeline's never is. */
  get unsavedMs(): number {
    return this.unsavedSince === undefined ? 0 : performance.now() - this.unsavedSince;
  }

  /** The age of the oldest change that is on its way to the sinks. */
  get lagMs(): number {
    if (!this.inFlight?.length) return 0;
    return Math.max(ageOfFirst(this.inFlight), performance.now() - this.sendingSince);
  }

  get progressAt(): number {
    return Math.max(...[...this.sinks.values()].map(({ progressAt }) => progressAt));
  }
}

/** In milliseconds. Only a change from the log has an age. */
export function ageOfFirst(records: readonly Pick<Message, 'origin'>[]): number {
  const first = records.find(({ origin }) => origin.committedAt !== undefined);
  return first ? Date.now() - first.origin.committedAt! : 0;
}
