import type { SourceBatch } from '../../source.js';
import type { MysqlCheckpoint } from '../position.js';

/** Small enough that records are garbage before the collector first sees them. */
export const BATCH_RECORDS = 512;
/** Records are views on their events, so a few large rows must fill a batch too. */
export const BATCH_PINNED_BYTES = 4 << 20;
/** The same, for the rows of a SELECT. */
export const BATCH_ROW_BYTES = 256 << 10;

export interface MysqlBatch extends SourceBatch {
  readonly checkpoint?: MysqlCheckpoint;
}
