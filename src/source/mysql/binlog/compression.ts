import { constants, inflateSync } from 'node:zlib';
import { ByteReader } from './byte-reader.js';
import { HEADER_SIZE, type BinlogEvent } from './event.js';
import { EventTooLarge, HEAD_BYTES, type LimitedEvent } from './oversize.js';
import { inflateZstd } from './zstd.js';

/** The server's own ceiling: `max_allowed_packet` goes no higher. */
const LARGEST_EVENT = 2 ** 30 + 1024;

const END_OF_FIELDS = 0;
const COMPRESSION_FIELD = 2;
const ZSTD = 0;
const UNCOMPRESSED = 255;

/**
 * The events inside one of MySQL's compressed transactions, unpacked as they are asked for. One that
 * states a size past the limit is cut to its head, and the rest is dropped as it unpacks.
 */
export function* unpackTransaction(
  payload: BinlogEvent,
  limit = LARGEST_EVENT,
): Generator<LimitedEvent, undefined> {
  const { file, offset, endOffset } = payload;
  const eventIn = (buffer: Buffer, at: number, end: number): BinlogEvent => {
    const type = buffer[at + 4]!;
    return { type, file, offset, endOffset, buffer, start: at + HEADER_SIZE, end };
  };
  /** Less than a header, from the end of the last piece. */
  let rest: Buffer | undefined;
  /** An event that goes on in later pieces. */
  let open: { readonly kept: Buffer; readonly size: number; received: number } | undefined;
  for (const piece of payloadBytes(payload)) {
    const buffer: Buffer = rest ? Buffer.concat([rest, piece]) : piece;
    let at = 0;
    while (open ? at < buffer.length : buffer.length - at >= HEADER_SIZE) {
      if (!open) {
        const size = buffer.readUInt32LE(at + 9);
        if (size < HEADER_SIZE || size > LARGEST_EVENT)
          throw new Error('its content has a wrong size');
        if (size <= buffer.length - at) {
          yield eventIn(buffer, at, at + size);
          at += size;
          continue;
        }
        open = { kept: Buffer.allocUnsafe(size > limit ? HEAD_BYTES : size), size, received: 0 };
      }
      const { kept, size, received } = open;
      const end = Math.min(at + size - received, buffer.length);
      if (received < kept.length) buffer.copy(kept, received, at, end);
      open.received += end - at;
      at = end;
      if (open.received < size) break;
      open = undefined;
      const event = eventIn(kept, 0, kept.length);
      yield size > limit ? { ...event, limit, fullSize: size } : event;
    }
    rest = at < buffer.length ? buffer.subarray(at) : undefined;
  }
  if (open || rest) throw new Error('its content ends too soon');
}

function payloadBytes({ buffer, start, end }: BinlogEvent): Iterable<Buffer> {
  const reader = new ByteReader(buffer, start, end);
  let compression = UNCOMPRESSED;
  for (let field = reader.packedInt(); field !== END_OF_FIELDS; field = reader.packedInt()) {
    const value = reader.section(reader.packedInt());
    if (field === COMPRESSION_FIELD) compression = value.packedInt();
  }
  const bytes = reader.bytes(reader.remaining);
  if (compression === ZSTD) return inflateZstd(bytes);
  if (compression === UNCOMPRESSED) return [bytes];
  throw new Error(`it uses an unknown compression, ${compression}`);
}

/** The rest of one of MariaDB's compressed events. */
export function inflateRest(reader: ByteReader, event?: LimitedEvent): ByteReader {
  const lengthSize = reader.byte() & 7;
  if (lengthSize < 1 || lengthSize > 4) throw new Error('its content has a wrong size');
  const length = reader.buffer.readUIntBE(reader.skip(lengthSize), lengthSize);
  if (length > LARGEST_EVENT) throw new Error('its content has a wrong size');
  if (event?.limit && length > event.limit) throw new EventTooLarge(event, length, event.limit);
  // With room to spare in its first chunk, zlib has nothing to join.
  const room = { maxOutputLength: length, chunkSize: Math.max(length + 1, constants.Z_MIN_CHUNK) };
  try {
    const plain = inflateSync(reader.bytes(reader.remaining), room);
    return new ByteReader(plain, 0, plain.length);
  } catch {
    throw new Error('its content does not unpack to the size that it states');
  }
}
