import { crc32 } from '@node-rs/crc32';
import type { PayloadCollector } from '../server/mysql2-internals.js';
import type { Packet } from '../server/packet-queue.js';
import { CHECKSUM_SIZE } from './checksums.js';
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
  private readonly size: number;
  private readonly kept: Buffer;
  private readonly checksum = Buffer.alloc(CHECKSUM_SIZE);
  private received = -MARKER_SIZE;
  private crc = 0;

  constructor(
    head: Buffer,
    limit: number,
    private readonly onEnd: (packet: CutPacket) => void,
  ) {
    this.size = head.readUInt32LE(MARKER_SIZE + 9);
    this.kept = Buffer.allocUnsafe(this.size > limit ? HEAD_BYTES : this.size);
  }

  add(piece: Buffer): void {
    const { kept, size } = this;
    const bytes = this.received < 0 ? piece.subarray(MARKER_SIZE) : piece;
    const at = Math.max(this.received, 0);
    this.received += piece.length;
    if (at < kept.length) bytes.copy(kept, at);
    if (kept.length === size || this.received > size) return;
    // A damaged head could pass for that of a table that is not captured.
    const covered = Math.max(size - CHECKSUM_SIZE - at, 0);
    this.crc = crc32(bytes.subarray(0, covered), this.crc);
    bytes.subarray(covered).copy(this.checksum, Math.max(at - (size - CHECKSUM_SIZE), 0));
  }

  end(): void {
    const { kept: buffer, size } = this;
    // The parser refuses an empty event, as one whose header misstates its size.
    if (this.received !== size) return this.onEnd({ buffer, start: 0, end: 0 });
    if (buffer.length === size) return this.onEnd({ buffer, start: 0, end: size });
    const hasValidChecksum = this.crc === this.checksum.readUInt32LE();
    this.onEnd({ buffer, start: 0, end: buffer.length, cut: { size, hasValidChecksum } });
  }
}
