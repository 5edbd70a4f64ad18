// What `/q/status` answers. Anyone may read it, so it holds no row data, key or secret.
// Times are in milliseconds since the epoch, and null stands for what is not known.

export type State =
  | 'starting'
  | 'standby'
  | 'snapshotting'
  | 'streaming'
  | 'source-down'
  | 'sink-down'
  | 'stalled'
  | 'stopping';

export interface ChangeCounts {
  create: number;
  update: number;
  delete: number;
  truncate: number;
  read: number;
}

export interface TableSnapshot {
  readonly kind: 'initial' | 'incremental';
  readonly state: 'waiting' | 'reading' | 'paused' | 'done' | 'stopped' | 'failed';
  readonly rows: number;
  readonly estimatedRows: number | null;
}

export interface TableStatus {
  readonly table: string;
  /** Where its last change went. */
  readonly topic: string | null;
  readonly changes: Readonly<ChangeCounts>;
  readonly lastChangeAt: number | null;
  readonly snapshot?: TableSnapshot | undefined;
  readonly dropped?: true | undefined;
}

export interface SnapshotStatus {
  readonly kind: TableSnapshot['kind'];
  readonly isPaused: boolean;
  readonly tables: number;
  readonly tablesDone: number;
  readonly rows: number;
  readonly estimatedRows: number | null;
}

export interface SinkStatus {
  readonly name: string;
  /** Why it is down or stalled. */
  readonly problem: string | null;
  readonly records: number;
  readonly retries: number;
  readonly deadLetters: number;
  readonly bytesInFlight: number;
  /** Of its recent sends. */
  readonly latencyMs: number | null;
}

export interface Incident {
  readonly at: number;
  readonly text: string;
}

export interface SchemaStatement {
  readonly at: number;
  readonly position: string;
  readonly statement: string;
}

export interface Sample {
  readonly at: number;
  readonly changesPerSecond: number;
  readonly lagSeconds: number | null;
}

export interface Setting {
  readonly key: string;
  /** Null if it is hidden. */
  readonly value: string | null;
  readonly isDefault: boolean;
}

export interface Status {
  readonly pipeline: string;
  readonly version: string;
  readonly now: number;
  readonly startedAt: number;
  readonly state: State;
  /** One sentence on the state. */
  readonly detail: string;
  readonly isLive: boolean;
  readonly isReady: boolean;
  readonly isLeader: boolean;
  readonly lastError: Incident | null;
  readonly lag: { readonly seconds: number | null; readonly bytes: number | null };
  readonly changesPerSecond: number;
  readonly changes: Readonly<ChangeCounts>;
  readonly deadLetters: number;
  readonly source: {
    readonly server: string | null;
    readonly isConnected: boolean;
    readonly disconnects: number;
    /** All before it is delivered. */
    readonly position: string | null;
  };
  readonly checkpoint: { readonly savedAt: number | null; readonly ageSeconds: number };
  readonly sinks: readonly SinkStatus[];
  /** The one that is under way. */
  readonly snapshot: SnapshotStatus | null;
  readonly tables: readonly TableStatus[];
  /** Newest first. */
  readonly ddl: readonly SchemaStatement[];
  /** Oldest first: the last minutes closely, and the last hours. */
  readonly history: { readonly minutes: readonly Sample[]; readonly hours: readonly Sample[] };
  readonly configuration: readonly Setting[];
}
