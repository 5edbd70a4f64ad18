import { inflateSync } from 'node:zlib';
import { ByteReader } from './byte-reader.js';
import { HEADER_SIZE, type BinlogEvent } from './event.js';
import { inflateZstd } from './zstd.js';

/** The server's own ceiling: `max_allowed_packet` goes no higher. */
const LARGEST_EVENT = 2 ** 30 + 1024;

const END_OF_FIELDS = 0;
const COMPRESSION_FIELD = 2;
const ZSTD = 0;
const UNCOMPRESSED = 255;

/** The events inside one of MySQL's compressed transactions, unpacked as they are asked for. */
export function* unpackTransaction(payload: BinlogEvent): Generator<BinlogEvent, undefined> {
  const { file, offset, endOffset } = payload;
  let parts: Buffer[] = [];
  let available = 0;
  let needed = HEADER_SIZE;
  for (const piece of payloadBytes(payload)) {
    parts.push(piece);
    available += piece.length;
    if (available < needed) continue;
    const buffer = parts.length === 1 ? piece : Buffer.concat(parts);
    let at = 0;
    for (needed = HEADER_SIZE; buffer.length - at >= HEADER_SIZE; needed = HEADER_SIZE) {
      needed = buffer.readUInt32LE(at + 9);
      if (needed < HEADER_SIZE || needed > LARGEST_EVENT)
        throw new Error('its content has a wrong size');
      if (needed > buffer.length - at) break;
      const type = buffer[at + 4]!;
      yield { type, file, offset, endOffset, buffer, start: at + HEADER_SIZE, end: at + needed };
      at += needed;
    }
    available = buffer.length - at;
    parts = available > 0 ? [buffer.subarray(at)] : [];
  }
  if (available > 0) throw new Error('its content ends too soon');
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
export function inflateRest(reader: ByteReader): ByteReader {
  const lengthSize = reader.byte() & 7;
  if (lengthSize < 1 || lengthSize > 4) throw new Error('its content has a wrong size');
  const length = reader.buffer.readUIntBE(reader.skip(lengthSize), lengthSize);
  const limit = { maxOutputLength: Math.min(length, LARGEST_EVENT) };
  try {
    const plain = inflateSync(reader.bytes(reader.remaining), limit);
    return new ByteReader(plain, 0, plain.length);
  } catch (cause) {
    throw new Error('its content does not unpack to the size that it states', { cause });
  }
}
