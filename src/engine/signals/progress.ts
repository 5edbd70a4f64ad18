import { FatalError } from '../../errors.js';
import type { BackfillProgress, TableBackfill } from '../../source/backfill.js';
import type { SignalOutcome } from './inbox.js';

export const SIGNALS_PATH = '/api/signals';
export const SNAPSHOTS_PATH = '/api/snapshots';

/** The answer at `SNAPSHOTS_PATH`. */
export interface SnapshotsReport extends BackfillProgress {
  /** Until then no signal is obeyed, and what an earlier run left unfinished is not listed. */
  readonly isStreaming: boolean;
  readonly signals: readonly SignalOutcome[];
}

/** How a client sees an answer with `Retry-After`: the request had no effect. */
export class GatewayBusy extends FatalError {}

export function isUnfinished({ state }: TableBackfill): boolean {
  return state === 'waiting' || state === 'reading';
}
