import type { ChangeRecord } from '../../record/change-record.js';
import type { Field, Value } from '../../record/schema.js';
import type { Digest } from '../tally/digest.js';
import type { StoredRow } from '../tally/tally.js';

/** Why a table cannot be verified, as a sentence. The other tables still are. */
export class Obstacle extends Error {}

export const ROUTED_BY_ROW =
  'Its rows are routed by what they hold, so it has no one copy to compare with.';

/** What a record becomes at the sink, spelt out for comparing samples. */
export interface Outline {
  readonly destination: string;
  readonly key: string | null;
  /** By their paths. Null if the record removes its key. */
  readonly fields: ReadonlyMap<string, string | null> | null;
}

/** How one table's rows look at the sink. */
export interface Form {
  readonly destination: string;
  /** A row as the transforms leave it. */
  readonly sample: ChangeRecord;
  /** The paths of the fields that follow from the row alone. */
  readonly compared: readonly string[];
  /** What marks a deletion that still has fields, such as `op` being `d`. */
  readonly marker: { readonly path: string; readonly text: string } | undefined;
}

/** A key, and the digest of the row that a record leaves under it. */
export interface Effect {
  readonly key: Digest;
  readonly row: number;
}

export interface CopiedRow extends StoredRow {
  /** For people. */
  keyText(): string;
  /** A guess at the source's key, if every field can be found. */
  keyValues(fields: readonly Field[]): Value[] | undefined;
}

/** A destination at one moment. */
export interface View {
  /** A later row replaces an earlier one of the same key. */
  rows(): AsyncIterable<readonly CopiedRow[]>;
  /** If messages can vanish during a reading: a later view, and the rows to add to this one's. */
  extend?(): Promise<{ view: View; added: AsyncIterable<readonly CopiedRow[]> }>;
  hasLostRows(): Promise<boolean>;
}

/** One topic or target table. */
export interface Target {
  /** For a record that the transforms have seen. Throws an Obstacle if it does not fit the form. */
  effectsOf(record: ChangeRecord, table: number): readonly Effect[];
  view(): Promise<View>;
}

/** All that one sink has delivered. */
export interface Copy {
  readonly noun: 'topic' | 'table';
  outline(record: ChangeRecord): Outline[];
  /** The forms are by the numbers of their tables. `tag` tells its keys from other targets'. */
  target(forms: ReadonlyMap<number, Form>, tag: number): Target;
  /** Comes before the targets' views are taken. */
  freeze(): Promise<void>;
  /** Comes when they are no longer needed. */
  release(): Promise<void>;
}
