import { FatalError } from '../../errors.js';

export type JsonObject = Readonly<Record<string, unknown>>;

/** What Debezium left behind for one pipeline. Only a source can tell what it means. */
export interface DebeziumState {
  /** Where the offset is, for messages. */
  readonly location: string;
  readonly offset: JsonObject;
  /** Absent if the properties name none that can be read. */
  readonly history?: {
    readonly location: string;
    /** Oldest first. */
    records(): AsyncIterable<JsonObject>;
  };
}

/** One of Debezium's stores. It is only ever read, and one that does not exist is empty. */
export interface Stored<Item> {
  readonly location: string;
  /** Oldest first. */
  read(): AsyncIterable<Item>;
}

/** Two JSON texts. A null value deletes the key. */
export type OffsetEntry = readonly [key: string, value: string | null];

export const START_AFRESH =
  "To ignore Debezium's state and start as on a first run, which misses the deletes made " +
  'since, set tailrace.takeover.enabled=false.';

export function damagedState(location: string, reason: string): FatalError {
  return new FatalError(
    `Debezium's state in ${location} is damaged: ${reason}.`,
    `Restore it from a backup. ${START_AFRESH}`,
  );
}

export function isJsonObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
