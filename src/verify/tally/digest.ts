// 64-bit digests, seeded anew in each run so that no collision repeats. A native hash would spend
// more on being called for each field than on hashing it.
import { randomInt } from 'node:crypto';

export interface Digest {
  readonly high: number;
  readonly low: number;
}

/** In place of a row's digest. */
export const ABSENT = 0;
/** A row's digest leaves room for its table's number in two words. */
export const ROW_HIGH_BITS = 12;

const [SEED_HIGH, SEED_LOW] = [randomInt(2 ** 32) | 0, randomInt(2 ** 32) | 0];

/** Adds up the digests of several parts, each with a tag of its own, in any order. */
export class DigestSum {
  private high = 0;
  private low = 0;
  private a = 0;
  private b = 0;

  addBytes(tag: number, bytes: Buffer, start: number, end: number): this {
    this.begin(tag, end - start);
    let at = start;
    for (; at + 4 <= end; at += 4) {
      this.mix(
        bytes[at]! | (bytes[at + 1]! << 8) | (bytes[at + 2]! << 16) | (bytes[at + 3]! << 24),
      );
    }
    for (; at < end; at++) this.mix(bytes[at]!);
    return this.end();
  }

  addText(tag: number, text: string): this {
    this.begin(tag, text.length);
    let at = 0;
    for (; at + 2 <= text.length; at += 2) {
      this.mix(text.charCodeAt(at) | (text.charCodeAt(at + 1) << 16));
    }
    if (at < text.length) this.mix(text.charCodeAt(at));
    return this.end();
  }

  /** Starts a new sum too. */
  takeKey(): Digest {
    const { high, low } = this;
    this.high = this.low = 0;
    return { high, low };
  }

  /** A safe integer, never ABSENT. Starts a new sum too. */
  takeRow(): number {
    const { high, low } = this.takeKey();
    return (high >>> (32 - ROW_HIGH_BITS)) * 2 ** 32 + (low >>> 0) || 1;
  }

  private begin(tag: number, length: number): void {
    this.a = SEED_HIGH;
    this.b = SEED_LOW;
    this.mix(tag);
    this.mix(length);
  }

  /** Every step can be undone, so inputs that differ in one word never collide. */
  private mix(word: number): void {
    let a = Math.imul(this.a ^ word, 0x85ebca6b);
    a ^= a >>> 15;
    let b = Math.imul(this.b ^ a, 0xc2b2ae35);
    b ^= b >>> 13;
    this.a = (Math.imul(a, 0x27d4eb2f) + b) | 0;
    this.b = b;
  }

  private end(): this {
    this.mix(0);
    this.mix(0);
    this.high = (this.high + this.a) | 0;
    this.low = (this.low + this.b) | 0;
    return this;
  }
}
