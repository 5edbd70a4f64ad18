import type { ChangeRecord } from '../../../record/change-record.js';
import { StreamedId } from '../records/change-ids.js';

/**
 * Takes out what Debezium delivered of one rows event, whose records start at `from`. All the
 * records of a row share one offset, so its last row is repeated if it makes several: a delete and
 * its tombstone, or the three of a key change.
 */
export function dropSentRows(records: ChangeRecord[], from: number, rowsDone: number): void {
  const rowOf = ({ id }: ChangeRecord): number => (id instanceof StreamedId ? id.row : -1);
  const ofEvent = records.splice(from);
  const isLastInDoubt = ofEvent.filter((record) => rowOf(record) === rowsDone - 1).length > 1;
  const first = isLastInDoubt ? rowsDone - 1 : rowsDone;
  for (const record of ofEvent) if (rowOf(record) >= first) records.push(record);
}
