import type { GtidSet } from '../binlog/gtid-set.js';
import { EventType, type BinlogEvent } from '../binlog/event.js';
import type { Transaction } from '../binlog/transactions.js';
import type { BinlogLocation, BinlogPosition } from '../position.js';
import type { Server } from '../server/server.js';

/** The end of the binlog at some moment. */
export interface Target {
  readonly end: BinlogPosition;
  /** The files before the one that it is in. */
  readonly earlierFiles: readonly string[];
}

/** The boundary after the last transaction that has been decoded whole. */
export class Boundary implements BinlogLocation {
  file: string;
  offset: number;
  /** Since `position` was last called. */
  hasMoved = false;
  private identity: string;
  private fileCreated: number | undefined;
  private byGtid: boolean;
  private readonly gtids: GtidSet;
  /** A stream by GTID starts at the top of a file, and passes over what we have. */
  private isSeeking: boolean;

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
  }

  passTransaction({ file, endOffset, opening }: Transaction): void {
    if (opening?.gtid) this.gtids.add(opening.gtid);
    this.byGtid = opening?.gtid !== undefined;
    this.isSeeking = false;
    this.moveTo(file, endOffset);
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

  position(): BinlogPosition {
    const { identity: server, file, offset, fileCreated, byGtid } = this;
    this.hasMoved = false;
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
