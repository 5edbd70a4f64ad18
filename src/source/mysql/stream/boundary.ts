import type { GtidSet } from '../binlog/gtid-set.js';
import { EventType, type BinlogEvent } from '../binlog/event.js';
import type { Transaction } from '../binlog/transactions.js';
import type { BinlogLocation, BinlogPosition } from '../position.js';
import type { Server } from '../server/server.js';

/** How much of a state store's own writing the position may stay behind. */
const MOST_UNREPORTED_BYTES = 1 << 20;

/** The end of the binlog at some moment. */
export interface Target {
  readonly end: BinlogPosition;
  /** The files before the one that it is in. */
  readonly earlierFiles: readonly string[];
}

/** The same, for a read that began after the stream did. */
export interface Watermark extends BinlogLocation {
  readonly gtids: GtidSet;
}

/** Of one server. `at` is not older than the file's name, which only a restart can change. */
export function isAtOrAfter(location: BinlogLocation, at: BinlogLocation): boolean {
  if (location.file === at.file) return location.offset >= at.offset;
  const [base, number] = location.file.split(/\.(?=\d+$)/);
  const [otherBase, otherNumber] = at.file.split(/\.(?=\d+$)/);
  return base === otherBase && Number(number) > Number(otherNumber);
}

/** The boundary after the last transaction that has been decoded whole. */
export class Boundary implements BinlogLocation {
  file: string;
  offset: number;
  /** Since `position` was last called. */
  hasMoved = false;
  hasPassedXa = false;
  private identity: string;
  private fileCreated: number | undefined;
  private byGtid: boolean;
  private readonly gtids: GtidSet;
  /** A stream by GTID starts at the top of a file, and passes over what we have. */
  private isSeeking: boolean;
  private unreportedBytes = 0;
  /** Another server's order differs, so this one may pass over transactions at any point. */
  private readonly hasFailedOver: boolean;

  constructor(
    private readonly server: Server,
    from: BinlogPosition,
  ) {
    ({
      file: this.file,
      offset: this.offset,
      server: this.identity,
      fileCreated: this.fileCreated,
    } = from);
    this.byGtid = this.isSeeking = from.byGtid && server.usesGtids;
    this.gtids = server.gtidSet(from.gtids);
    this.hasFailedOver = from.server !== server.identity;
  }

  get isByGtid(): boolean {
    return this.byGtid;
  }

  passTransaction(transaction: Transaction): void {
    const { file, offset, endOffset, opening, savesState, changes } = transaction;
    const hadMoved = this.hasMoved || file !== this.file;
    if (opening?.gtid) this.gtids.add(opening.gtid);
    this.byGtid = opening?.gtid !== undefined;
    this.isSeeking = false;
    this.moveTo(file, endOffset);
    if (!savesState || changes?.length !== 0) return;
    // If a save moved the position, each would call for the next.
    this.unreportedBytes += endOffset - offset;
    this.hasMoved = hadMoved || this.unreportedBytes > MOST_UNREPORTED_BYTES;
  }

  /** For an event between transactions, such as a rotation. */
  passEvent({ type, file, endOffset }: BinlogEvent, fileCreated: number | undefined): void {
    const isSameFile = file === this.file && this.identity === this.server.identity;
    if (!isSameFile || (!this.isSeeking && endOffset > this.offset)) this.moveTo(file, endOffset);
    if (type === EventType.formatDescription) this.fileCreated = fileCreated;
  }

  hasReached({ end, earlierFiles }: Target): boolean {
    if (this.byGtid && end.byGtid) return this.server.gtidSet(end.gtids).minus(this.gtids) === '';
    if (this.identity !== end.server) return false;
    return this.file === end.file ? this.offset >= end.offset : !earlierFiles.includes(this.file);
  }

  isPast(mark: Watermark): boolean {
    if (this.identity === this.server.identity && isAtOrAfter(this, mark)) return true;
    // The offset does not move over transactions that the server leaves out.
    const maySkip = this.isSeeking || this.hasFailedOver;
    return maySkip && this.byGtid && mark.gtids.minus(this.gtids) === '';
  }

  streamedGtids(): string {
    return this.gtids.toString();
  }

  position(): BinlogPosition {
    const { identity: server, file, offset, fileCreated, byGtid } = this;
    this.hasMoved = false;
    this.unreportedBytes = 0;
    return { server, file, offset, fileCreated, gtids: this.gtids.toString(), byGtid };
  }

  private moveTo(file: string, offset: number): void {
    if (file !== this.file) this.fileCreated = undefined;
    this.identity = this.server.identity;
    this.file = file;
    this.offset = offset;
    this.hasMoved = true;
  }
}
