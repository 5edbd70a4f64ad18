import { crc32 } from '@node-rs/crc32';
import type { PayloadCollector } from '../server/frames.js';
import type { Packet } from '../server/packet-queue.js';
import { CHECKSUM_SIZE } from './checksums.js';
import { HEADER_SIZE } from './event.js';
import { HEAD_BYTES } from './oversize.js';

/** The byte that marks a packet as an event. */
const MARKER_SIZE = 1;

/** One that has lost all but its head. */
export interface CutPacket extends Packet {
  readonly cut?: { readonly size: number; readonly hasValidChecksum: boolean };
}

/**
 * An event that comes in many pieces. Its header states its size, so it is either copied once, into
 * a buffer of that size, or dropped piece by piece.
 */
export class LargeEvent implements PayloadCollector {
  /** The pieces so far, until they hold the size. */
  private head: Buffer | undefined = Buffer.alloc(0);
  private size = 0;
  private kept = Buffer.alloc(0);
  private readonly checksum = Buffer.alloc(CHECKSUM_SIZE);
  private received = 0;
  private crc = 0;

  constructor(
    private readonly limit: number,
    private readonly onEnd: (packet: CutPacket) => void,
  ) {}

  add(piece: Buffer): void {
    if (!this.head) return this.keep(piece);
    const head = (this.head = Buffer.concat([this.head, piece]));
    if (head.length < MARKER_SIZE + HEADER_SIZE) return;
    this.head = undefined;
    this.size = head.readUInt32LE(MARKER_SIZE + 9);
    this.kept = Buffer.allocUnsafe(this.size > this.limit ? HEAD_BYTES : this.size);
    this.keep(head.subarray(MARKER_SIZE));
  }

  end(): void {
    const { kept: buffer, size } = this;
    // The parser refuses an empty event, as one whose header misstates its size.
    if (this.received !== size) return this.onEnd({ buffer, start: 0, end: 0 });
    if (buffer.length === size) return this.onEnd({ buffer, start: 0, end: size });
    const hasValidChecksum = this.crc === this.checksum.readUInt32LE();
    this.onEnd({ buffer, start: 0, end: buffer.length, cut: { size, hasValidChecksum } });
  }

  private keep(bytes: Buffer): void {
    const { kept, size, received: at } = this;
    this.received += bytes.length;
    if (at < kept.length) bytes.copy(kept, at);
    if (kept.length === size || this.received > size) return;
    // A damaged head could pass for that of a table that is not captured.
    const covered = Math.max(size - CHECKSUM_SIZE - at, 0);
    this.crc = crc32(bytes.subarray(0, covered), this.crc);
    bytes.subarray(covered).copy(this.checksum, Math.max(at - (size - CHECKSUM_SIZE), 0));
  }
}
