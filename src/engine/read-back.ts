// What a sink may offer to `tailrace verify`: a way to read what it has delivered.
import type { ChangeRecord } from '../record/change-record.js';
import type { Field, Value } from '../record/schema.js';

export type ReadBack = TopicReadBack | TableReadBack;

/** Its buffers last only until the next run of messages is asked for. */
export interface StoredMessage {
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  /** When it was sent, in milliseconds. */
  readonly timestamp: number;
}

/** A topic up to where it ended at some moment. A topic that does not exist is empty. */
export interface TopicView {
  /** In the order of sending; with `since`, only what that earlier view lacks. */
  read(since?: this): AsyncIterable<readonly StoredMessage[]>;
  /** Whether old messages have been removed, other than by compaction. */
  hasLostMessages(): Promise<boolean>;
}

export interface TopicReadBack {
  readonly holds: 'topics';
  view(topic: string): Promise<TopicView>;
  close(): void;
}

export interface TableShape {
  readonly table: string;
  /** The key's come first. */
  readonly columns: readonly { readonly name: string }[];
  readonly keySize: number;
}

/** Texts that are equal exactly when the values are. */
export type ComparableRow = readonly (string | null)[];

export interface RowChange {
  /** The same object for all records of one schema. */
  readonly shape: TableShape;
  readonly action: 'write' | 'delete';
  /** A delete's has only the key. */
  readonly row: ComparableRow;
}

export interface TableReadBack {
  readonly holds: 'tables';
  /** What sending the record would do. */
  changesOf(record: ChangeRecord): RowChange[];
  /** Until `release`, `rows` shows every table as it is now. */
  freeze(): Promise<void>;
  release(): Promise<void>;
  /** The columns come from `changesOf`. A missing table is empty, and a missing column null. */
  rows(shape: TableShape): AsyncIterable<readonly ComparableRow[]>;
  /** The value of a key's field that has this text, if one can be told. */
  valueOf(field: Field, text: string): Value | undefined;
  close(): void;
}
