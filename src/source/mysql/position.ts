// The source's part of the checkpoint. This is a stored format: old ones must stay readable.
import type { Checkpoint } from '../../state/store.js';
import type { CatalogState } from './schema/catalog.js';
import type { TableName } from './schema/definitions.js';

export interface BinlogLocation {
  readonly file: string;
  readonly offset: number;
}

/** A boundary between transactions. */
export interface BinlogPosition extends BinlogLocation {
  /** The identity of the server whose files these are. */
  readonly server: string;
  /** Every transaction before the boundary, delivered or filtered. */
  readonly gtids: string;
  /** Whether `gtids` alone say where to resume, on this server or another. */
  readonly byGtid: boolean;
  /** When `file` was created, which tells it from a later file of the same name. */
  readonly fileCreated?: number;
  /** The transaction after the boundary, if its first events have been delivered. */
  readonly partial?: BinlogLocation & {
    readonly server: string;
    readonly eventsDone: number;
    /** Of the event after those. Only a position taken over from Debezium has any. */
    readonly rowsDone?: number;
    readonly gtid?: string;
  };
  /** Where each XA transaction is that was prepared before the boundary and not yet decided. */
  readonly prepared?: readonly (BinlogLocation & { readonly xid: string })[];
}

/** How far a table has been read. */
export interface Cursor {
  /** Its `tableKey`. */
  readonly table: string;
  /** The key's columns and types. If they have changed, `after` means nothing. */
  readonly order: string;
  /** The last key that was delivered, as SQL literals. */
  readonly after: readonly string[];
}

export interface SnapshotPosition {
  /** For notifications. */
  readonly id?: string;
  /** The `tableKey` of each table that has been delivered whole. */
  readonly done: readonly string[];
  readonly current?: Cursor;
}

export interface BackfillRequest {
  readonly id: string;
  /** Of its signal. It tells a repeat of that from another signal with the same id. */
  readonly digest?: string;
  /** A signal of either kind, the rest of the first snapshot, or a change of the filters. */
  readonly cause: 'incremental' | 'blocking' | 'first' | 'added';
  /** When it was made, in milliseconds since the epoch. */
  readonly since: number;
  /** Those that are left; never none. */
  readonly tables: readonly TableName[];
  /** The first that names a table applies. Their SQL has been checked. */
  readonly filters?: readonly {
    readonly tables: readonly string[];
    readonly condition?: string;
    readonly select?: string;
  }[];
  readonly surrogateKey?: string;
  /** Of the first table. */
  readonly current?: Cursor;
  readonly rows?: number;
  /** The `tableKey` of each added table of which the stream has sent changes. */
  readonly streamed?: readonly string[];
  /** An earlier table could not be read. */
  readonly hasFailed?: true;
}

export interface BackfillPosition {
  /** In the order of reading; never none. */
  readonly requests: readonly BackfillRequest[];
  readonly paused?: true;
}

/** The filters that choose tables. Each pattern is a printed RegExp. */
export interface CapturedTables {
  readonly includeDatabases?: readonly string[];
  readonly excludeDatabases?: readonly string[];
  readonly includeTables?: readonly string[];
  readonly excludeTables?: readonly string[];
  readonly ignoreBuiltIn: boolean;
  readonly skipShadowTables: boolean;
}

export interface MysqlPosition {
  /** Where streaming carries on, or will begin once the snapshot is over. */
  readonly binlog: BinlogPosition;
  /** Absent once the snapshot is over, or goes on as a backfill. */
  readonly snapshot?: SnapshotPosition;
  readonly backfill?: BackfillPosition;
  /** What the last run captured. */
  readonly captured?: CapturedTables;
}

export type MysqlCheckpoint = Checkpoint<MysqlPosition, CatalogState>;

export function describeLocation({ file, offset }: BinlogLocation): string {
  return `${file}:${offset}`;
}
