import type { Logger } from '../monitor/logger.js';

/** All that a source needs to carry on. Both parts are immutable JSON data that only it reads. */
export interface Checkpoint<Position = unknown, Schemas = unknown> {
  /** Includes a snapshot's progress. */
  readonly position: Position;
  /** The tables as of the position. The same object until they change, which spares a rewrite. */
  readonly schemas: Schemas;
}

/** The right to send records and to save, which `acquire` wins. */
export interface Lease {
  /** Cheap. True while no other replica can have taken over; false may pass, as an outage does. */
  isValid(): boolean;
  /** Resolves once it is valid. Rejects with the reason of `lost`, or that of the signal. */
  untilValid(signal: AbortSignal): Promise<void>;
  /** Aborts, with a FatalError, when the lease is gone for good. The process must then end. */
  readonly lost: AbortSignal;
}

/** That of a lock which ends only with its process. */
export const LIFELONG_LEASE: Lease = {
  isValid: () => true,
  untilValid: async () => {},
  lost: new AbortController().signal,
};

export interface Standby {
  /** Ends the wait: `acquire` rejects with its reason. */
  readonly signal: AbortSignal;
  /** Called for each holder of the lease that it waits for, such as `process 7 on tailrace-0`. */
  onWaiting(leader: string): void;
  /** Called each time that the store has answered, and the wait goes on. */
  onAnswer?(): void;
}

export interface StoreWarning {
  readonly problem: string;
  readonly remedy: string;
}

/** Keeps one pipeline's checkpoint. Damaged state is a FatalError, never a fresh start. */
export interface StateStore {
  /** Where the state is, for messages. */
  readonly location: string;
  /** Whether replicas on other machines can reach it, and so stand by. */
  readonly isShared: boolean;
  readonly lease: Lease;
  /** The saved checkpoint, or undefined before the first run. Needs no `acquire`. */
  load(): Promise<Checkpoint | undefined>;
  /**
   * Becomes the only writer; `load` after it. If another is alive, a shared store waits for its turn
   * when given `standby`, and otherwise this throws a FatalError. A dead process's claim does not
   * count, though a shared store has to let it run out.
   */
  acquire(standby?: Standby): Promise<void>;
  /**
   * Replaces the whole checkpoint atomically and durably. Calls do not overlap. It waits through an
   * outage, and throws a FatalError, having changed nothing, if another has taken over.
   */
  save(checkpoint: Checkpoint): Promise<void>;
  /** Where `save` commits a sink's transaction: aborts the open one, and returns the last commit. */
  rewind?(): Promise<Checkpoint | undefined>;
  /** Proves that state can be written, or throws a FatalError. It does not disturb a leader. */
  check(): Promise<readonly StoreWarning[]>;
  /** Hands the lease on, and fails a `save` that is still waiting. May be called twice. */
  close(): Promise<void>;
}

export interface StoreContext {
  /** The `topic.prefix`. */
  readonly pipeline: string;
  readonly log: Logger;
}

/** Does no I/O. */
export type CreateStore = (context: StoreContext) => StateStore;
