// The integers, floats and text that Avro and Protobuf have in common.
import { endianness } from 'node:os';
import { ByteWriter } from '../bytes/byte-writer.js';

const TWO_TO_32 = 2 ** 32;
const LARGEST_INT64 = 2n ** 63n - 1n;
const int64 = new BigInt64Array(1);
const words = new Int32Array(int64.buffer);
const LOW = endianness() === 'LE' ? 0 : 1;
const ONE_BYTE_LENGTH = 64;
const scratch = new ByteWriter();

/** From 0 to 2^31 - 1. */
export function varintSize(value: number): number {
  return value < 0x80 ? 1 : Math.ceil((32 - Math.clz32(value)) / 7);
}

/** Writes into room that is there, and returns where it ended. From 0 to 2^31 - 1. */
export function putVarint(buffer: Buffer, start: number, value: number): number {
  let at = start;
  for (; value > 0x7f; value >>= 7) buffer[at++] = value | 0x80;
  buffer[at] = value;
  return at + 1;
}

/** From 0 to 2^31 - 1. */
export function writeVarint(out: ByteWriter, value: number): void {
  out.reserve(5);
  out.length = putVarint(out.buffer, out.length, value);
}

/** A safe integer: in zigzag form for Avro, in two's complement for Protobuf. */
export function writeInteger(out: ByteWriter, value: number, zigzag: boolean): void {
  if (value >= 0 && value < 2 ** 30) writeVarint(out, zigzag ? value << 1 : value | 0);
  else writeWords(out, value | 0, Math.floor(value / TWO_TO_32) | 0, zigzag);
}

export function writeBigint(out: ByteWriter, value: bigint, zigzag: boolean): void {
  if (value > LARGEST_INT64) {
    throw new Error(
      'a BIGINT UNSIGNED of 2^63 or more does not fit in the int64 of this format. ' +
        'Set debezium.source.bigint.unsigned.handling.mode=precise.',
    );
  }
  int64[0] = value;
  writeWords(out, words[LOW]!, words[1 - LOW]!, zigzag);
}

function writeWords(out: ByteWriter, low: number, high: number, zigzag: boolean): void {
  if (zigzag) {
    const sign = high >> 31;
    high = ((high << 1) | (low >>> 31)) ^ sign;
    low = (low << 1) ^ sign;
  }
  out.reserve(10);
  const { buffer } = out;
  let { length } = out;
  while (high !== 0 || (low & ~0x7f) !== 0) {
    buffer[length++] = low | 0x80;
    low = (low >>> 7) | (high << 25);
    high >>>= 7;
  }
  buffer[length] = low;
  out.length = length + 1;
}

/** Its length in bytes, then its UTF-8. */
export function writeText(out: ByteWriter, value: string, zigzag: boolean): void {
  const { length } = value;
  if (length < ONE_BYTE_LENGTH) {
    out.reserve(length + 1);
    const { buffer, length: start } = out;
    let allBits = 0;
    for (let i = 0; i < length; i++) allBits |= buffer[start + 1 + i] = value.charCodeAt(i);
    if (allBits < 0x80) {
      buffer[start] = zigzag ? length << 1 : length;
      out.length = start + 1 + length;
      return;
    }
  }
  scratch.clear();
  scratch.text(value);
  writeInteger(out, scratch.length, zigzag);
  out.bytes(scratch.buffer, 0, scratch.length);
}

export function writeFloat32(out: ByteWriter, value: number): void {
  out.reserve(4);
  out.view.setFloat32(out.length, value, true);
  out.length += 4;
}

export function writeFloat64(out: ByteWriter, value: number): void {
  out.reserve(8);
  out.view.setFloat64(out.length, value, true);
  out.length += 8;
}
