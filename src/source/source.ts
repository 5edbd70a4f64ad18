import type { PluginContext } from '../plugin.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { ValueForm } from '../record/printed.js';
import type { DebeziumState } from '../state/debezium/state.js';
import type { Checkpoint, Lease } from '../state/store.js';
import type { Auditing } from './audit.js';
import type { BackfillProgress, Notification } from './backfill.js';
import type { SourceObserver } from './observer.js';
import type { Positions } from './positions.js';
import type { SignalInbox } from './signal.js';

/** A bounded run of records, possibly none, and where to carry on once they are delivered. */
export interface SourceBatch {
  readonly records: readonly ChangeRecord[];
  /** Absent if there is no place to resume from after these records. */
  readonly checkpoint?: Checkpoint;
  /** The records since the last checkpoint are about to come again. */
  readonly startsOver?: true;
  /** The checkpoint must be durable before any later record is sent. */
  readonly mustSave?: true;
  /** They follow the records. */
  readonly notifications?: readonly Notification[];
}

export interface Finding {
  /** An error stops `run`. */
  readonly level: 'error' | 'warning';
  readonly problem: string;
  /** The SQL, my.cnf line or property that fixes it. */
  readonly remedy: string;
}

export interface SourceReport {
  /** Such as `MySQL 8.4.2 at db:3306, over TLS`. */
  readonly server: string;
  readonly findings: readonly Finding[];
  readonly tables: readonly { readonly table: string; readonly topic: string }[];
}

export interface Takeover {
  readonly checkpoint: Checkpoint;
  /** Where it carries on, such as `binlog.000007:4711, with the definitions of 3 tables`. */
  readonly summary: string;
  /** Warnings of what could not be taken over. */
  readonly findings: readonly Finding[];
}

export interface SnapshotProgress {
  readonly table: string;
  readonly tablesDone: number;
  readonly tables: number;
  /** Rows read by this process. */
  readonly rows: number;
  /** The server's estimate of the rows that this process has to read. */
  readonly estimatedRows: number;
}

export interface ReadOptions {
  /** Ends the iteration, without an error. */
  readonly signal: AbortSignal;
  /** End after all that was committed before the call. */
  readonly untilCurrent: boolean;
  /** This process has read up to the checkpoint itself, so it is not a start. */
  readonly isRewound?: boolean;
  /** Called often while a snapshot runs, and with undefined when it is over. */
  readonly onSnapshotProgress: (progress: SnapshotProgress | undefined) => void;
  /** Given where replicas take turns: the log is followed only while it is valid. */
  readonly lease?: Lease | undefined;
  readonly signals?: SignalInbox;
  readonly observer?: SourceObserver;
  /** Called whenever a backfill has moved on, and once when streaming begins. */
  readonly onBackfillProgress?: (progress: BackfillProgress) => void;
}

export interface SourceContext extends PluginContext {
  /** What the value format needs; `connect` by default. */
  readonly valueForm?: ValueForm;
}

export interface Source {
  /** Identifies its saved state. */
  readonly name: string;
  /** What records call this kind of source, such as `mysql`. */
  readonly connector: string;
  /** Looks at the server and changes nothing. Throws a FatalError if it cannot get in. */
  check(saved: Checkpoint | undefined): Promise<SourceReport>;
  /** Changes nothing. Whether the result can be resumed from is for `check` to say. */
  takeOver(state: DebeziumState): Promise<Takeover>;
  positions(): Promise<Positions>;
  /** Loads what `tailrace verify` and its repairs need. */
  auditing(): Promise<Auditing>;
  /**
   * Yields changes in commit order, and reads ahead only a bounded amount, so a slow consumer
   * slows the server's sending. It reconnects by itself: an error is final.
   */
  read(saved: Checkpoint | undefined, options: ReadOptions): AsyncIterable<SourceBatch>;
}
