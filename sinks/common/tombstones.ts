// For services that have no tombstone of their own.
import type { Message } from '../../src/index.js';

/** Marks a record that has no value, and holds its key. */
export const TOMBSTONE_ATTRIBUTE = '__tailrace.tombstone';

/** It only repeats the delete before it. Any other record without a value is all there is to tell. */
export function followsDelete({ kind, valueSize }: Message): boolean {
  return kind === 'tombstone' && valueSize < 0;
}
