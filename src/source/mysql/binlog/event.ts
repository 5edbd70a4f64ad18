import { uintAt } from '../../../bytes/numbers.js';
import { FatalError, messageOf } from '../../../errors.js';
import { describeLocation, type BinlogLocation } from '../position.js';

export const EventType = {
  query: 2,
  stop: 3,
  rotate: 4,
  formatDescription: 15,
  xid: 16,
  executeLoadQuery: 18,
  tableMap: 19,
  incident: 26,
  heartbeat: 27,
  rowsQuery: 29,
  gtid: 33,
  anonymousGtid: 34,
  previousGtids: 35,
  xaPrepare: 38,
  partialUpdateRows: 39,
  transactionPayload: 40,
  heartbeatV2: 41,
  taggedGtid: 42,
  mariaDbAnnotateRows: 160,
  mariaDbGtid: 162,
  mariaDbStartEncryption: 164,
  mariaDbCompressedQuery: 165,
} as const;

export const HEADER_SIZE = 19;

/** Set on an event that a reader may skip if it does not know the type. */
export const IGNORABLE_FLAG = 0x80;

/** One event. Inside a compressed transaction, `offset` and `endOffset` are those of the whole. */
export interface BinlogEvent extends BinlogLocation {
  readonly type: number;
  readonly endOffset: number;
  readonly buffer: Buffer;
  /** Where the body starts; the header is just before it. */
  readonly start: number;
  /** Where the body ends, before any checksum. */
  readonly end: number;
}

export function secondsOf({ buffer, start }: BinlogEvent): number {
  return uintAt(buffer, start - HEADER_SIZE, 4);
}

export function serverIdOf({ buffer, start }: BinlogEvent): number {
  return uintAt(buffer, start - HEADER_SIZE + 5, 4);
}

export function flagsOf({ buffer, start }: BinlogEvent): number {
  return buffer.readUInt16LE(start - 2);
}

/** The six bytes that open a table map, a rows event or a commit. */
export function leadingNumberOf({ buffer, start, end }: BinlogEvent): number {
  if (end - start < 6) throw new Error('it ends too soon');
  const low = uintAt(buffer, start, 4);
  const high = uintAt(buffer, start + 4, 2);
  // A sum would be a double, which is slower as a key.
  return high === 0 ? low : low + high * 2 ** 32;
}

export function damaged(at: BinlogLocation, cause: unknown): FatalError {
  if (cause instanceof FatalError) return cause;
  return new FatalError(
    `The binlog event at ${describeLocation(at)} is damaged: ${messageOf(cause)}.`,
    'If `mysqlbinlog --verify-binlog-checksum` reads that file, the damage happened on the way: ' +
      'start again. If not, read from a replica or take a new snapshot.',
    { cause },
  );
}
