import type { Checkpoint } from '../state/store.js';

/** A statement that changed captured tables. It holds no literals and no comments. */
export interface SchemaEvent {
  readonly statement: string;
  readonly position: string;
  /** In milliseconds since the epoch, by the server's clock. */
  readonly committedAt: number;
  /** The captured tables that it made or changed, and those that it removed or renamed. */
  readonly present: readonly { readonly table: string; readonly topic: string }[];
  readonly gone: readonly string[];
  /** Begins the name of each table that went with its database. */
  readonly gonePrefix?: string | undefined;
}

export interface TableEstimate {
  readonly table: string;
  readonly estimatedRows: number;
}

/** The server that is being read, until the connection is lost. */
export interface SourceLink {
  readonly server: string;
  describe(checkpoint: Checkpoint): string;
  /** Asks the server how much log follows the checkpoint. Undefined if it cannot tell. */
  backlogBytes(checkpoint: Checkpoint): Promise<number | undefined>;
}

/** What a source tells monitoring. No call is made per record, and none carries row data. */
export interface SourceObserver {
  connected(link: SourceLink): void;
  disconnected(reason: string): void;
  /** The tables that the snapshot has yet to read. */
  snapshotPlanned(tables: readonly TableEstimate[]): void;
  /**
   * The log has been read up to a transaction of this time; undefined if none came since the last
   * call. `hasMore` if more may be waiting: the rest of that transaction, or what a pause holds up.
   */
  logRead(committedAt: number | undefined, hasMore: boolean): void;
  schemaChanged(event: SchemaEvent): void;
}
