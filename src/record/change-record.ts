import type { Schema, Value } from './schema.js';

export type RecordKind =
  | 'read'
  | 'create'
  | 'update'
  | 'delete'
  | 'tombstone'
  | 'truncate'
  | 'ddl'
  | 'transaction'
  | 'heartbeat'
  | 'notification';

/** True for records that tell of capture itself, and neither of a table nor of its rows. */
export function isBookkeeping(kind: RecordKind): boolean {
  return kind === 'heartbeat' || kind === 'transaction' || kind === 'notification';
}

/** Where a record came from. Transforms pass it on unchanged. It holds no row data. */
export interface RecordOrigin {
  /** Such as `shop.orders`. Null for records that belong to no table. */
  readonly table: string | null;
  /** True if a key column is masked or excluded, so that the key must stay out of logs. */
  readonly hasSecretKey: boolean;
  /** The statement that last changed the table, if capture saw it. For messages to people. */
  readonly ddl?: string | undefined;
  /** The number that the server gave the transaction at its commit. */
  readonly transactionNumber?: number | undefined;
  /** In milliseconds since the epoch, by the server's clock. A snapshot's row has none. */
  readonly committedAt?: number | undefined;
  /** True for the last captured row of a transaction. */
  readonly endsTransaction?: boolean;
  /** For people, such as `binlog.000007:4711 row 2`. */
  describePosition(): string;
}

/** Unique per record and the same on replay. Its text is built only when it is asked for. */
export interface ChangeId {
  toString(): string;
}

export interface Header {
  readonly name: string;
  readonly schema: Schema;
  readonly value: Value;
}

/** Immutable. Its values may be views that pin a network buffer, so do not hoard records. */
export interface ChangeRecord {
  /** What the source made it as, whatever transforms did since. */
  readonly kind: RecordKind;
  readonly origin: RecordOrigin;
  readonly id: ChangeId;
  readonly topic: string;
  /** Null leaves the choice to the sink. */
  readonly partition: number | null;
  /** A null schema means that there is no key at all. */
  readonly keySchema: Schema | null;
  readonly key: Value;
  /** A null schema makes a tombstone. */
  readonly valueSchema: Schema | null;
  readonly value: Value;
  readonly headers: readonly Header[];
}
