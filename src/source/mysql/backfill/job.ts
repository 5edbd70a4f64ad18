import type { Cursor } from '../position.js';
import type { RecordOutput } from '../records/row-emitter.js';
import type { TableName } from '../schema/definitions.js';
import type { ChangeWatcher } from '../stream/watcher.js';

/** What a job has come to with the table that it is reading. */
export type Step =
  | {
      readonly kind: 'rows';
      readonly rows: number;
      readonly cursor: Cursor | undefined;
      readonly endsTable: boolean;
      /** For notifications, unless the keys are secret. */
      readonly keys?: () => Readonly<Record<string, string>>;
    }
  | { readonly kind: 'planned'; readonly estimatedRows: number }
  /** It does not exist any more. */
  | { readonly kind: 'gone' }
  /** It cannot be read in chunks. */
  | { readonly kind: 'unordered' }
  /** The stream must now wait. */
  | { readonly kind: 'ready' };

/** A way to read the tables at the head of the queue. After any trouble a new one takes over. */
export interface Job extends ChangeWatcher {
  /** Something happened to its tables that what it has read may not show. */
  readonly isSpoiled: boolean;
  /** Called between transactions, and never waits. Undefined if there is nothing new. */
  step(out: RecordOutput): Step | undefined;
  abandon(): void;
}

/** Errs towards yes, which costs no more than a second read. */
export function looseName({ database, name }: TableName): string {
  return `${database}\0${name}`.toLowerCase();
}
