/** One table that was asked for. */
export interface TableBackfill {
  /** The id of the request. */
  readonly id: string;
  readonly table: string;
  readonly state: 'waiting' | 'reading' | 'done' | 'stopped' | 'failed';
  readonly rows: number;
  /** The server's estimate, once reading has begun. */
  readonly estimatedRows?: number;
  /** Why it failed, or is being tried again. Holds no row data. */
  readonly problem?: string;
}

export interface BackfillProgress {
  readonly paused: boolean;
  /** Those that ended lately, then the unfinished ones in the order of reading. */
  readonly tables: readonly TableBackfill[];
}

/** Debezium's notice of a step in a snapshot. */
export interface Notification {
  readonly id: string;
  readonly aggregate: 'Initial Snapshot' | 'Incremental Snapshot';
  readonly type:
    | 'STARTED'
    | 'IN_PROGRESS'
    | 'TABLE_SCAN_COMPLETED'
    | 'PAUSED'
    | 'RESUMED'
    | 'COMPLETED'
    | 'ABORTED'
    | 'SKIPPED';
  /** Debezium's `additional_data`, without `connector_name`. */
  readonly details: Readonly<Record<string, string>>;
}
