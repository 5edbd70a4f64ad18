// Kafka's primitive types.
import type { ByteWriter } from '../../../src/index.js';

export function writeInt16(out: ByteWriter, value: number): void {
  out.reserve(2);
  out.view.setInt16(out.length, value);
  out.length += 2;
}

export function writeInt32(out: ByteWriter, value: number): void {
  out.reserve(4);
  out.view.setInt32(out.length, value);
  out.length += 4;
}

export function writeString(out: ByteWriter, value: string): void {
  writeInt16(out, 0);
  const start = out.length;
  out.text(value);
  out.view.setInt16(start - 2, out.length - start);
}

export function writeVarint(out: ByteWriter, value: number): void {
  out.reserve(5);
  const { buffer } = out;
  let { length } = out;
  let rest = zigzag(value);
  for (; rest > 0x7f; rest >>>= 7) buffer[length++] = rest | 0x80;
  buffer[length++] = rest;
  out.length = length;
}

export function varintSize(value: number): number {
  return ((38 - Math.clz32(zigzag(value) | 1)) / 7) | 0;
}

function zigzag(value: number): number {
  return ((value << 1) ^ (value >> 31)) >>> 0;
}

export class WireReader {
  at = 0;

  constructor(readonly buffer: Buffer) {}

  int16(): number {
    return this.buffer.readInt16BE((this.at += 2) - 2);
  }

  int32(): number {
    return this.buffer.readInt32BE((this.at += 4) - 4);
  }

  /** Exact up to 2^53, which offsets, times and producer ids stay below. */
  int64(): number {
    return this.int32() * 2 ** 32 + (this.int32() >>> 0);
  }

  varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.buffer[this.at++]!;
      value += (byte & 0x7f) * scale;
      if (!(byte & 0x80)) return value % 2 === 0 ? value / 2 : -(value + 1) / 2;
    }
  }

  /** A view, or null for a negative length. */
  bytes(length: number): Buffer | null {
    return length < 0 ? null : this.buffer.subarray(this.at, (this.at += length));
  }

  array<T>(readOne: () => T): T[] {
    return Array.from({ length: Math.max(this.int32(), 0) }, readOne);
  }
}
