// Kafka's primitive types.
import type { ByteWriter } from '../../src/index.js';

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
