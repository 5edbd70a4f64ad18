// What a service must offer to keep shared state. Election, timing, retries and the format are
// `LeasedStore`'s work: a backend makes one attempt, and connects again when it has to.
//
// A FatalError is final. Any other error counts as an outage, in which the step may or may not have
// been taken, and may even be taken later. A signal aborts when its step has taken too long: drop
// the connection then. Lease steps overlap with `read` and `write`, and must not queue behind them.
// No step may hold a lock while it waits for this process, which may be frozen.
import type { StateDocument } from '../format.js';
import type { StoreWarning } from '../store.js';

/** It holds no time of day, so clocks need not agree. */
export interface Claim {
  /** Unique to one `acquire`, and readable. Empty once the lease has been released. */
  readonly owner: string;
  /** Grows with each renewal. */
  readonly beat: number;
  /** How long it must be seen unchanged before another may take it. */
  readonly durationMs: number;
}

export interface LeaseBackend {
  /** Undefined if there has never been one. */
  readClaim(signal: AbortSignal): Promise<Claim | undefined>;
  /**
   * Atomically, and only if the stored owner and beat are those of `seen`. From then on, no `write`
   * of an earlier owner succeeds.
   */
  takeClaim(seen: Claim | undefined, next: Claim, signal: AbortSignal): Promise<boolean>;
  /** Atomically, and only if `owner` is the stored one. Renews, or with an empty owner releases. */
  updateClaim(owner: string, next: Claim, signal: AbortSignal): Promise<boolean>;
}

/** The texts of one checkpoint. A part that is not in the store is undefined. */
export interface StoredState {
  readonly head: string | undefined;
  readonly schemas: string | undefined;
}

export interface StateWrite {
  readonly owner: string;
  /** Grows with each of an owner's attempts. One that arrives after a later one must do nothing. */
  readonly sequence: number;
  readonly head: string;
  /** Of the schemas that the head names. */
  readonly checksum: string;
  /** Absent if the stored ones still hold. */
  readonly schemas?: StateDocument;
}

export interface Backend extends LeaseBackend {
  /** Such as `the Redis key tailrace:shop`. */
  readonly location: string;
  /** The keys that say how to connect, such as `debezium.source.offset.storage.redis.*`. */
  readonly keys: string;
  /** Creates what is missing. Comes before any step that writes; other replicas run it too. */
  prepare(signal: AbortSignal): Promise<void>;
  /** As of one moment, also beside a writer. Creates nothing, and needs no `prepare`. */
  read(signal: AbortSignal): Promise<StoredState>;
  /**
   * Atomically and durably. False, with nothing changed, unless the claim is `owner`'s and, where
   * no schemas are given, the head's are stored: a service may have gone back to an earlier state.
   */
  write(write: StateWrite, signal: AbortSignal): Promise<boolean>;
  /** Proves that `prepare` and the writing steps are allowed, leaving claim and state alone. */
  check(signal: AbortSignal): Promise<readonly StoreWarning[]>;
  /** Releases every handle without waiting for the service. */
  close(): Promise<void>;
}
