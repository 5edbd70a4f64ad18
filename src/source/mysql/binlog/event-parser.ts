import { int32At } from '../../../bytes/numbers.js';
import type { BinlogLocation } from '../position.js';
import type { Packet } from '../server/packet-queue.js';
import { ByteReader } from './byte-reader.js';
import { CHECKSUM_SIZE, hasValidChecksum } from './checksums.js';
import { damaged, EventType, HEADER_SIZE, type BinlogEvent } from './event.js';

/** On an event that the server makes up for this connection, and that no file holds. */
const ARTIFICIAL_FLAG = 0x20;
const FIRST_OFFSET = 4;

/** Turns the packets of a replication stream into verified events that know where they are. */
export class EventParser implements BinlogLocation {
  file = '';
  /** Where the next event starts. */
  offset = FIRST_OFFSET;
  /** From the file's format description; undefined until that has come. */
  fileCreated: number | undefined;
  private checksumSize: number | undefined;

  /** Undefined for a heartbeat. A rotation's location is the one that it leads to. */
  parse({ buffer, start, end }: Packet, isVerified = false): BinlogEvent | undefined {
    try {
      if (end - start < HEADER_SIZE || int32At(buffer, start + 9) !== end - start) {
        throw new Error('its size is not the one in its header');
      }
      const type = buffer[start + 4]!;
      if (type === EventType.heartbeat || type === EventType.heartbeatV2) return undefined;
      if (type === EventType.rotate) return this.rotate(buffer, start, end);
      if (type === EventType.formatDescription) this.describeFormat(buffer, start, end);
      else if (this.checksumSize && !isVerified) verifyChecksum(buffer, start, end);
      const offset = this.advance(buffer, start, end - start, type);
      const { file, offset: endOffset, checksumSize = 0 } = this;
      return {
        type,
        file,
        offset,
        endOffset,
        buffer,
        start: start + HEADER_SIZE,
        end: end - checksumSize,
      };
    } catch (error) {
      throw damaged(this, error);
    }
  }

  /** Returns where the event starts. */
  private advance(buffer: Buffer, start: number, size: number, type: number): number {
    const statedEnd = int32At(buffer, start + 13) >>> 0;
    if (statedEnd === 0) {
      // MariaDB states no offsets inside a transaction; the others without one are not in the file.
      const isMadeUp =
        type === EventType.formatDescription || buffer[start + 17]! & ARTIFICIAL_FLAG;
      if (isMadeUp) return this.offset;
      this.offset += size;
    } else if (type === EventType.mariaDbStartEncryption && statedEnd < this.offset) {
      // From the top of the file, whichever offset was asked for.
      return this.offset;
    } else if (statedEnd >= this.offset || this.offset < 2 ** 31) {
      this.offset = statedEnd;
    } else {
      // The header has only the low 32 bits.
      this.offset += (statedEnd - this.offset) >>> 0;
    }
    return this.offset - size;
  }

  private describeFormat(buffer: Buffer, start: number, end: number): void {
    // This event always ends in the algorithm and a checksum's room.
    this.checksumSize = buffer[end - CHECKSUM_SIZE - 1] === 1 ? CHECKSUM_SIZE : 0;
    this.fileCreated = buffer.readUInt32LE(start);
  }

  private rotate(buffer: Buffer, start: number, end: number): BinlogEvent {
    // The first one comes before any format description has said whether there are checksums.
    this.checksumSize ??= hasValidChecksum(buffer, start, end) ? CHECKSUM_SIZE : 0;
    if (this.checksumSize) verifyChecksum(buffer, start, end);
    const body = new ByteReader(buffer, start + HEADER_SIZE, end - this.checksumSize);
    this.offset = Number(body.uint64());
    this.file = body.text(body.remaining);
    this.fileCreated = undefined;
    const { file, offset } = this;
    return {
      type: EventType.rotate,
      file,
      offset,
      endOffset: offset,
      buffer,
      start: start + HEADER_SIZE,
      end: body.end,
    };
  }
}

function verifyChecksum(buffer: Buffer, start: number, end: number): void {
  if (!hasValidChecksum(buffer, start, end)) throw new Error('its checksum does not match');
}
