/** Asks for tables to be read again. */
export interface SnapshotRequest {
  readonly type: 'execute-snapshot';
  readonly id: string;
  /** Regular expressions, each matched against whole names such as `shop.orders`. */
  readonly tables: readonly string[];
  /** Whether the stream waits meanwhile. */
  readonly blocking: boolean;
  /** `table` is a regular expression too; `filter` is SQL, as its author wrote it. */
  readonly conditions: readonly { readonly table: string; readonly filter: string }[];
  /** The column to read in the order of, instead of the key. */
  readonly surrogateKey?: string;
}

export type Signal =
  | SnapshotRequest
  | { readonly type: 'stop-snapshot'; readonly id: string; readonly tables?: readonly string[] }
  | { readonly type: 'pause-snapshot' | 'resume-snapshot'; readonly id: string }
  | { readonly type: 'log'; readonly id: string; readonly message: string };

/** A signal that is malformed or cannot be obeyed. It never stops capture. */
export class SignalRefused extends Error {}

export interface PendingSignal {
  readonly signal: Signal;
  /** Called before it takes effect. Until then its sender may withdraw it. */
  claim(): void;
  /** Called once: when its effect has been saved, so that its channel may forget it, or to refuse. */
  settle(refusal?: SignalRefused): void;
}

/** Signals from outside the source's own log, in order of arrival. */
export interface SignalInbox {
  /** Once claimed, it stays the same until it is settled, so that a lost connection cannot drop it. */
  readonly next: PendingSignal | undefined;
  /** Replaces the one listener. */
  onArrival(listener: () => void): void;
}
