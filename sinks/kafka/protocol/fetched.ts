// The reply to a Fetch of one topic, versions 4 to 10, and the committed records in it.
import { crc32c } from '@node-rs/crc32';
import { FatalError, type MessageHeader } from '../../../src/index.js';
import { loadDecompressor, MOST_UNPACKED_BYTES } from './decompression.js';
import { BATCH_HEADER_SIZE, CHECKSUM_START, MAGIC, TRANSACTIONAL } from './record-batch.js';
import { WireReader } from './wire.js';

/** Its buffers are views of a whole reply: copy what is kept for long. */
export interface TopicRecord {
  readonly partition: number;
  readonly offset: number;
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly MessageHeader[];
}

export interface FetchedPartition {
  readonly partition: number;
  readonly errorCode: number;
  readonly aborted: readonly { readonly producerId: number; readonly firstOffset: number }[];
  readonly batches: Buffer;
}

export interface FetchReply {
  readonly errorCode: number;
  readonly partitions: readonly FetchedPartition[];
}

interface Wanted {
  readonly topic: string;
  readonly from: number;
  readonly end: number;
  /** Is told of a batch that is too large to unpack, which is then passed over and not an error. */
  readonly onTooLarge?: ((problem: string) => void) | undefined;
}

const [CODEC_MASK, APPEND_TIME, CONTROL] = [0x07, 0x08, 0x20];
/** A batch's offset and length, which the length does not count. */
const LOG_OVERHEAD = 12;
const MAGIC_AT = 16;
const RUN_BYTES = 256 << 10;
/** A tiny record takes far more as an object, and one batch may hold millions. */
const RUN_RECORDS = 10_000;
const NO_HEADERS: readonly MessageHeader[] = [];

export function readFetchReply(payload: Buffer, version: number): FetchReply {
  const reply = new WireReader(payload);
  reply.int32(); // Throttle time.
  const errorCode = version >= 7 ? reply.int16() : 0;
  if (version >= 7) reply.int32(); // Session.
  const topics = reply.array(() => {
    reply.bytes(reply.int16()); // Name.
    return reply.array((): FetchedPartition => {
      const [partition, errorCode] = [reply.int32(), reply.int16()];
      reply.at += version >= 5 ? 24 : 16; // High, stable and start offsets.
      const aborted = reply.array(() => ({
        producerId: reply.int64(),
        firstOffset: reply.int64(),
      }));
      const batches = reply.bytes(reply.int32()) ?? Buffer.alloc(0);
      return { partition, errorCode, aborted, batches };
    });
  });
  return { errorCode, partitions: topics.flat() };
}

/**
 * Yields runs of the committed records in `[from, end)`, each with the offset to go on from. Only
 * one run is unpacked at a time.
 */
export async function* committedRuns(
  { partition, aborted, batches }: FetchedPartition,
  { topic, from, end, onTooLarge = refuse }: Wanted,
): AsyncGenerator<{ records: TopicRecord[]; next: number }> {
  const upcoming = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  const aborting = new Set<number>();
  let records: TopicRecord[] = [];
  let [next, bytes] = [from, 0];
  const where = `partition ${partition} of topic ${topic}`;
  for (const batch of wholeBatches(batches)) {
    assertIntact(batch, where);
    const header = readHeader(batch);
    const { attributes, producerId, baseOffset, lastOffset } = header;
    if (baseOffset >= end) break;
    while ((upcoming.at(-1)?.firstOffset ?? Infinity) <= lastOffset) {
      aborting.add(upcoming.pop()!.producerId);
    }
    if (attributes & CONTROL) aborting.delete(producerId);
    else if (!(attributes & TRANSACTIONAL && aborting.has(producerId))) {
      const codec = attributes & CODEC_MASK;
      const packed = batch.subarray(BATCH_HEADER_SIZE);
      const body = codec && header.count > 0 ? (await loadDecompressor(codec))(packed) : packed;
      if (body) {
        const reader = new WireReader(body);
        for (let left = header.count; left > 0; left--) {
          const record = readRecord(reader, header, partition);
          if (record.offset < from || record.offset >= end) continue;
          if (records.push(record) < RUN_RECORDS) continue;
          yield { records, next: record.offset + 1 };
          records = [];
        }
        bytes += body.length;
      } else {
        onTooLarge(
          `The batch at offset ${baseOffset} in ${where} unpacks to more than ${MOST_UNPACKED_BYTES >> 20} MiB.`,
        );
      }
    }
    next = Math.min(Math.max(next, lastOffset + 1), end);
    if (bytes < RUN_BYTES) continue;
    yield { records, next };
    [records, bytes] = [[], 0];
  }
  yield { records, next };
}

function refuse(problem: string): never {
  throw new FatalError(problem, 'Have its producer send smaller batches, or uncompressed ones.');
}

/** The size limit of a fetch may cut the last one short. */
function* wholeBatches(bytes: Buffer): Generator<Buffer> {
  for (let at = 0; at + LOG_OVERHEAD <= bytes.length;) {
    const end = at + LOG_OVERHEAD + bytes.readUInt32BE(at + 8);
    if (end > bytes.length) return;
    yield bytes.subarray(at, (at = end));
  }
}

function assertIntact(batch: Buffer, where: string): void {
  if (batch[MAGIC_AT] !== MAGIC) {
    throw new FatalError(`The records in ${where} have the format of Kafka 0.10 or earlier.`);
  }
  if (batch.readUInt32BE(MAGIC_AT + 1) !== crc32c(batch.subarray(CHECKSUM_START))) {
    throw new FatalError(`The batch at offset ${batch.readBigInt64BE()} in ${where} is corrupt.`);
  }
}

function readHeader(batch: Buffer) {
  const reader = new WireReader(batch);
  const baseOffset = reader.int64();
  reader.at = CHECKSUM_START;
  const attributes = reader.int16();
  const lastOffset = baseOffset + reader.int32();
  const [baseTime, lastTime, producerId] = [reader.int64(), reader.int64(), reader.int64()];
  const count = batch.readInt32BE(BATCH_HEADER_SIZE - 4);
  return { baseOffset, lastOffset, attributes, baseTime, lastTime, producerId, count };
}

function readRecord(
  reader: WireReader,
  { baseOffset, baseTime, lastTime, attributes }: ReturnType<typeof readHeader>,
  partition: number,
): TopicRecord {
  reader.varint(); // Length.
  reader.at++; // Attributes.
  const createdAt = baseTime + reader.varint();
  const offset = baseOffset + reader.varint();
  const key = reader.bytes(reader.varint());
  const value = reader.bytes(reader.varint());
  const length = reader.varint();
  const headers =
    length === 0
      ? NO_HEADERS
      : Array.from({ length }, () => ({
          name: reader.bytes(reader.varint())!.toString(),
          value: reader.bytes(reader.varint()),
        }));
  const timestamp = attributes & APPEND_TIME ? lastTime : createdAt;
  return { partition, offset, timestamp, key, value, headers };
}
