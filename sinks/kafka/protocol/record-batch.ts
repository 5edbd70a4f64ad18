// Kafka's record batch, format 2.
import { crc32c } from '@node-rs/crc32';
import { ByteWriter, Fragment, memoizeBy, objectList, type Message } from '../../../src/index.js';
import type { ProducerId } from '../producer/producer-ids.js';
import { varintSize, writeVarint } from './wire.js';

export const BATCH_HEADER_SIZE = 61;

export const MAGIC = 2;
export const CHECKSUM_START = 21;
/** Among a batch's attributes. */
export const TRANSACTIONAL = 0x10;

/** Fixed when a batch is first sent, so that each resend is the same byte for byte. */
interface Seal {
  /** Absent without idempotence. */
  readonly producer: ProducerId | undefined;
  readonly sequence: number;
  readonly timestamp: number;
}

/** Consecutive records of one partition. */
export class RecordBatch {
  readonly messages = objectList<Message>();
  /** Encoded, before compression. */
  size = BATCH_HEADER_SIZE;
  seal: Seal | undefined;
  compressed: { readonly codecId: number; readonly records: Uint8Array } | undefined;
  /** For a batch of one: why it can never be stored. */
  refusal: string | undefined;

  /** `standInKey` is for a batch of one message that has no key and needs one. */
  constructor(readonly standInKey?: Buffer) {}

  /** Adds the message unless that would pass `limit`. The first always fits. */
  add(message: Message, limit: number): boolean {
    const count = this.messages.length;
    const body = bodySize(message, count, this.standInKey?.length ?? message.keySize);
    const size = this.size + varintSize(body) + body;
    if (size > limit && count > 0) return false;
    this.messages.push(message);
    this.size = size;
    return true;
  }

  get wireSize(): number {
    return this.compressed ? BATCH_HEADER_SIZE + this.compressed.records.length : this.size;
  }

  write(out: ByteWriter): void {
    const { producer, sequence, timestamp } = this.seal!;
    const start = out.length;
    out.reserve(this.wireSize);
    out.length += BATCH_HEADER_SIZE;
    if (this.compressed) out.bytes(this.compressed.records);
    else this.writeRecords(out);

    const { view, buffer, length } = out;
    view.setBigInt64(start, 0n); // Base offset.
    view.setInt32(start + 8, length - start - 12);
    view.setInt32(start + 12, -1); // Leader epoch.
    view.setInt8(start + 16, MAGIC);
    view.setInt16(
      start + 21,
      (this.compressed?.codecId ?? 0) | (producer?.transactionalId ? TRANSACTIONAL : 0),
    );
    view.setInt32(start + 23, this.messages.length - 1);
    view.setBigInt64(start + 27, BigInt(timestamp));
    view.setBigInt64(start + 35, BigInt(timestamp));
    view.setBigInt64(start + 43, producer?.id ?? -1n);
    view.setInt16(start + 51, producer?.epoch ?? -1);
    view.setInt32(start + 53, producer ? sequence : -1);
    view.setInt32(start + 57, this.messages.length);
    view.setUint32(start + 17, crc32c(buffer.subarray(start + CHECKSUM_START, length)));
  }

  writeRecords(out: ByteWriter): void {
    const { messages, standInKey } = this;
    for (let index = 0; index < messages.length; index++) {
      const message = messages[index]!;
      const keySize = standInKey ? standInKey.length : message.keySize;
      writeVarint(out, bodySize(message, index, keySize));
      out.byte(0); // Attributes.
      out.byte(0); // Timestamp delta.
      writeVarint(out, index);
      writeVarint(out, keySize);
      if (standInKey) out.bytes(standInKey);
      else message.writeKey(out);
      writeVarint(out, message.valueSize);
      message.writeValue(out);
      writeVarint(out, message.headers.length);
      if (message.headers.length > 0) writeHeaders(out, message);
    }
  }
}

function writeHeaders(out: ByteWriter, { headers }: Message): void {
  for (const { name, value } of headers) {
    out.fragment(nameField(name));
    writeVarint(out, value?.length ?? -1);
    if (value) out.bytes(value);
  }
}

/** Header names are few, and measuring one is a call into the runtime. */
const nameField = memoizeBy((name: string): Fragment => {
  const out = new ByteWriter(name.length);
  writeVarint(out, Buffer.byteLength(name));
  out.text(name);
  return new Fragment(out.copy());
});

function bodySize({ valueSize, headers }: Message, index: number, keySize: number): number {
  let size = 2 + varintSize(index) + fieldSize(keySize) + fieldSize(valueSize);
  for (let i = 0; i < headers.length; i++) {
    const { name, value } = headers[i]!;
    size += nameField(name).size + fieldSize(value?.length ?? -1);
  }
  return size + varintSize(headers.length);
}

function fieldSize(length: number): number {
  return length < 0 ? 1 : varintSize(length) + length;
}
