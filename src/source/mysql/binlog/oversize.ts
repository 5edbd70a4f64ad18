// An event past the limit is never held. Whether it stops capture depends on whose it is, so its
// head goes on in its place, and is refused by whoever needs the rest.
import { FatalError } from '../../../errors.js';
import { describeLocation } from '../position.js';
import { SKIP_TRANSACTION } from '../server/remedies.js';
import { describeExcess, raiseLimit } from '../server/size-limit.js';
import { EventType, type BinlogEvent } from './event.js';

/** The header, and enough of the body to tell the table of a rows event. */
export const HEAD_BYTES = 64;

/** An event that was cut to its head, or one whose content is still to be unpacked. */
export interface LimitedEvent extends BinlogEvent {
  readonly limit?: number;
  /** Only if it was cut. */
  readonly fullSize?: number;
}

export class EventTooLarge extends FatalError {
  constructor(
    private readonly event: BinlogEvent,
    private readonly size: number,
    private readonly limit: number,
    table?: string,
  ) {
    const subject = `${subjectOf(event)}${table ? ` to ${table}` : ''}`;
    super(
      `${subject} at ${describeLocation(event)} ${describeExcess(limit, size)}.`,
      table
        ? `${raiseLimit(size)}. Otherwise exclude the table, or ${SKIP_TRANSACTION}`
        : `${raiseLimit(size)}.`,
    );
  }

  /** The same, once it is known which table's change it is. */
  of(table: string): EventTooLarge {
    return new EventTooLarge(this.event, this.size, this.limit, table);
  }
}

export function assertWhole(event: LimitedEvent): void {
  if (event.fullSize !== undefined) throw new EventTooLarge(event, event.fullSize, event.limit!);
}

/** The text of the statement behind some rows, which is needed only if records show it. */
export function isAnnotation(type: number): boolean {
  return type === EventType.rowsQuery || type === EventType.mariaDbAnnotateRows;
}

function subjectOf({ type }: BinlogEvent): string {
  if (type === EventType.transactionPayload) return 'The compressed transaction';
  if (type === EventType.query || type === EventType.mariaDbCompressedQuery) return 'The statement';
  return isAnnotation(type) ? 'The statement behind the change' : 'The change';
}
