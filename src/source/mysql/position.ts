// The source's part of the checkpoint. This is a stored format: old ones must stay readable.
import type { Checkpoint } from '../../state/store.js';
import type { CatalogState } from './schema/catalog.js';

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

export interface SnapshotPosition {
  /** The `tableKey` of each table that has been delivered whole. */
  readonly done: readonly string[];
  readonly current?: {
    readonly table: string;
    /** The key's columns and types. If they have changed, `after` means nothing. */
    readonly order: string;
    /** The last key that was delivered, as SQL literals. */
    readonly after: readonly string[];
  };
}

export interface MysqlPosition {
  /** Where streaming carries on, or will begin once the snapshot is over. */
  readonly binlog: BinlogPosition;
  /** Absent once the snapshot is over. */
  readonly snapshot?: SnapshotPosition;
}

export type MysqlCheckpoint = Checkpoint<MysqlPosition, CatalogState>;

export function describeLocation({ file, offset }: BinlogLocation): string {
  return `${file}:${offset}`;
}
