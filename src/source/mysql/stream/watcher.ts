import type { Placement } from '../records/bound-fields.js';
import type { Cells } from '../records/row.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';

/** `isAdmitted` is what the row filter says of `after`; `isSent`, whether a record came of it. */
export type RowWatcher = (
  before: Cells | undefined,
  after: Cells | undefined,
  isAdmitted: boolean,
  isSent: boolean,
) => void;

/** Hears of committed changes as they are decoded. */
export interface ChangeWatcher {
  /** Called for each rows event. Undefined if its rows are of no interest. */
  rowsOf(table: TableDefinition, place: Placement): RowWatcher | undefined;
  /** The table changed in a way that no rows show. Undefined stands for any table. */
  disturb(table: TableName | undefined): void;
}
