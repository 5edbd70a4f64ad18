import { int32At, int64Of, uintAt } from '../../../bytes/numbers.js';

/** Reads a range from front to back. The buffer holds other packets too, so it checks each step. */
export class ByteReader {
  constructor(
    readonly buffer: Buffer,
    public at: number,
    readonly end: number,
  ) {}

  get remaining(): number {
    return this.end - this.at;
  }

  /** Returns where the skipped bytes start. */
  skip(count: number): number {
    const start = this.at;
    if (!(count >= 0 && count <= this.end - start)) throw new Error('it ends too soon');
    this.at += count;
    return start;
  }

  byte(): number {
    return this.buffer[this.skip(1)]!;
  }

  /** Little-endian, of up to six bytes. */
  uint(size: number): number {
    return uintAt(this.buffer, this.skip(size), size);
  }

  uint64(): bigint {
    const { buffer } = this;
    const at = this.skip(8);
    return BigInt.asUintN(64, int64Of(int32At(buffer, at + 4), int32At(buffer, at)));
  }

  /** The protocol's length-encoded integer. */
  packedInt(): number {
    const first = this.byte();
    if (first < 0xfc) return first;
    return first === 0xfe ? Number(this.uint64()) : this.uint(first - 0xfa);
  }

  bytes(count: number): Buffer {
    return this.buffer.subarray(this.skip(count), this.at);
  }

  text(count: number): string {
    return this.buffer.toString('utf8', this.skip(count), this.at);
  }

  /** A reader of the next bytes. */
  section(count: number): ByteReader {
    return new ByteReader(this.buffer, this.skip(count), this.at);
  }
}

export function bitAt(buffer: Buffer, start: number, index: number): boolean {
  return (buffer[start + (index >> 3)]! & (1 << (index & 7))) !== 0;
}

export function bitmapSize(bits: number): number {
  return (bits + 7) >> 3;
}

export function sameBytes(
  a: Buffer,
  aStart: number,
  b: Buffer,
  bStart: number,
  count: number,
): boolean {
  if (count > 256) return a.compare(b, bStart, bStart + count, aStart, aStart + count) === 0;
  for (let i = 0; i < count; i++) if (a[aStart + i] !== b[bStart + i]) return false;
  return true;
}
