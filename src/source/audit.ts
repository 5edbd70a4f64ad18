import type { ChangeRecord } from '../record/change-record.js';
import type { Field, Value } from '../record/schema.js';
import type { Checkpoint } from '../state/store.js';

/** Made-up records, which show what transforms and a sink would make of real ones. */
export interface Samples {
  /** One row as it is read, created and updated. They differ in all that describes a change. */
  readonly writes: readonly ChangeRecord[];
  /** Like the first of those, but every column has another value. */
  readonly otherRow: ChangeRecord;
  /** What the deletion of each of the two rows sends. */
  readonly deletions: readonly (readonly ChangeRecord[])[];
}

export interface AuditedTable {
  /** As in the origin of its records. */
  readonly name: string;
  readonly keyFields: readonly Field[];
  samples(): Samples;
  /** What deletes the row with this key. The old row's other fields are null, or else empty. */
  deletion(key: readonly Value[]): ChangeRecord[];
}

export interface TableListing {
  readonly name: string;
  /** Absent if no records can be made of it. */
  readonly table?: AuditedTable;
  /** Why its copy need not equal it, as a sentence. */
  readonly obstacle?: string;
}

export interface AuditBatch {
  readonly records: readonly ChangeRecord[];
  /** Tables that DDL has touched, so that what was read of them is void. */
  readonly altered?: readonly string[];
}

export interface RowBatch extends AuditBatch {
  /** A backfill's condition for just that record's row, if there is one. It holds the raw key. */
  conditionFor(index: number): string | undefined;
}

export interface ChangeBatch extends AuditBatch {
  readonly checkpoint: Checkpoint;
}

/** Reads the source beside a running gateway, and disturbs neither. Throws only FatalErrors. */
export interface Audit {
  /** The captured tables. */
  tables(saved: Checkpoint): Promise<TableListing[]>;
  /** Whether a snapshot or backfill of the table has yet to be delivered. */
  isLoading(saved: Checkpoint, table: string): boolean;
  /** Each row once, no older than the checkpoint, as a snapshot would send it. */
  rows(saved: Checkpoint, tables: readonly string[]): AsyncIterable<RowBatch>;
  /** The position after all that a gateway can have read so far. */
  now(): Promise<Checkpoint['position']>;
  /** The stream, up to the end of some transaction at or after the position. */
  changes(from: Checkpoint, until: Checkpoint['position']): AsyncIterable<ChangeBatch>;
  /** Orders two delivered changes by their `source` blocks. */
  precedes(source: Record<string, unknown>, other: Record<string, unknown>): boolean;
  close(): void;
}

export interface Auditing {
  connect(saved: Checkpoint): Promise<Audit>;
  /** As the checkpoint knows it. It does no I/O. */
  tableAt(checkpoint: Checkpoint, name: string): AuditedTable | undefined;
}
