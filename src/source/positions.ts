// What `tailrace position` needs of a source. Times are milliseconds since 1970.
import type { Checkpoint } from '../state/store.js';

export interface Advice {
  readonly problem: string;
  readonly remedy?: string;
}

/** A position in the server's own notations. */
export interface Place {
  readonly location: string;
  /** All transactions before it, if the server names them. */
  readonly transactionIds?: string;
}

/** Where a position stands in the server's log. */
export interface Standing {
  readonly server: string;
  /** The server's clock. */
  readonly now: number;
  /** When the first transaction after the position was committed; absent if there is none. */
  readonly pendingSince?: number;
  /** The log after the position. */
  readonly pendingBytes: number;
  /** The log that is purged before any that the position needs. */
  readonly marginBytes: number;
  /** The soonest that the server purges it for its age; absent if it does not. */
  readonly expiresAt?: number;
  /** How much more the server can log before it purges it for room; absent if it does not. */
  readonly roomBytes?: number;
}

export type MoveTarget =
  | { readonly kind: 'location' | 'transactionIds'; readonly text: string }
  | { readonly kind: 'time'; readonly time: number }
  | { readonly kind: 'earliest' | 'latest' }
  /** After the first transaction that has not been delivered. */
  | { readonly kind: 'next' }
  /** Exactly as it was saved. */
  | { readonly kind: 'checkpoint'; readonly checkpoint: Checkpoint };

/** Transactions that change captured tables. */
export interface Stretch {
  readonly transactions: number;
  /** How many of them are DDL. */
  readonly schemaChanges: number;
  readonly firstTime: number;
  readonly lastTime: number;
  readonly tables: readonly string[];
}

export interface Move {
  readonly server: string;
  readonly checkpoint: Checkpoint;
  readonly repeated?: Stretch;
  readonly skipped?: Stretch;
  /** All after the target, where there is no position that it can be compared with. */
  readonly ahead?: Stretch;
  readonly warnings: readonly Advice[];
}

/** Changes nothing, and is safe beside a running gateway. */
export interface Positions {
  placeOf(saved: Checkpoint): Place;
  /** What the checkpoint has under way beside the stream, such as `snapshot`. */
  unfinishedIn(saved: Checkpoint): string[];
  /** Throws a FatalError if capture cannot carry on from there. */
  standingOf(saved: Checkpoint): Promise<Standing>;
  /** Throws a FatalError unless capture can start at the target and decode all that it repeats. */
  planMove(saved: Checkpoint | undefined, target: MoveTarget): Promise<Move>;
}
