import type { BinlogLocation, BinlogPosition } from '../position.js';
import type { Server } from '../server/server.js';
import { isFirstEver, type DebeziumOffset } from './offset.js';

/** `unsure` where two servers' files were compared, and their clocks disagree with the result. */
export type Placement = 'before' | 'after' | 'unsure';

/**
 * Tells whether a history record's DDL lies before the boundary, or will come in the stream.
 * Debezium's own rule is of no use, as it both applies the DDL at its offset and reads it again.
 */
export function placeRecord(
  server: Server,
  record: DebeziumOffset,
  saved: DebeziumOffset,
  boundary: BinlogPosition,
): Placement {
  if (saved.gtids !== undefined && server.usesGtids) {
    return isBeforeByGtids(server, record, boundary) ? 'before' : 'after';
  }
  // A snapshot's records describe the tables as of their position.
  const order = compare(record, isOfSnapshot(record) ? saved : boundary);
  // Once an event has been counted, the position is the start of the DDL and not its end.
  const isBefore = order < 0 || (order === 0 && (isOfSnapshot(record) || record.events === 0));
  const { serverId, seconds = 0 } = record;
  if (!serverId || !saved.serverId || serverId === saved.serverId || !saved.seconds || isBefore) {
    return isBefore ? 'before' : 'after';
  }
  return seconds < saved.seconds ? 'unsure' : 'after';
}

export function isOfSnapshot({ snapshot }: DebeziumOffset): boolean {
  return snapshot === 'initial' || snapshot === 'blocking';
}

function isBeforeByGtids(
  server: Server,
  record: DebeziumOffset,
  boundary: BinlogPosition,
): boolean {
  // From before GTIDs were turned on, or before the move from the other flavour.
  if (record.gtids === undefined || record.gtids.includes(':') === server.isMariaDb) return true;
  const [theirs, ours] = [server.gtidSet(record.gtids), server.gtidSet(boundary.gtids)];
  if (theirs.minus(ours) !== '') return false;
  // The record's set lacks its own transaction, so ours must hold more.
  if (isOfSnapshot(record) || ours.minus(theirs) !== '') return true;
  const order = compare(record, boundary);
  return (
    isFirstEver(record.gtids) &&
    boundary.server === server.identity &&
    (order < 0 || (order === 0 && record.events === 0))
  );
}

/** A file with another base name is from before a renaming. */
function compare(a: BinlogLocation, b: BinlogLocation): number {
  const [[baseA, numberA], [baseB, numberB]] = [split(a.file), split(b.file)];
  return baseA === baseB ? numberA - numberB || a.offset - b.offset : -1;
}

function split(file: string): [base: string, number: number] {
  const cut = file.lastIndexOf('.');
  return [file.slice(0, cut), Number(file.slice(cut + 1))];
}
