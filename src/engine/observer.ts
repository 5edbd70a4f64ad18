import type { Checkpoint } from '../state/store.js';
import type { Casualty } from './dead-letters/letter.js';
import type { Message } from './message.js';

/** What the delivery to one sink tells monitoring. */
export interface SinkObserver {
  began(messages: readonly Message[]): void;
  /** One attempt has been answered. `retryReason` is the service's text, and may quote a record. */
  attempted(ms: number, confirmed: number, toRetry: number, retryReason: string | undefined): void;
  ended(): void;
}

export interface LedgerObserver {
  confirmed(checkpoint: Checkpoint): void;
  saved(checkpoint: Checkpoint): void;
}

/** What the engine tells monitoring. No call is made per record. */
export interface EngineObserver extends LedgerObserver {
  /** The same observer for the same name. */
  sink(name: string): SinkObserver;
  sending(messages: readonly Message[]): void;
  /** The sinks have confirmed all but the casualties, which are in the dead-letter destination. */
  delivered(messages: readonly Message[], casualties: readonly Casualty[]): void;
}
