// The hashes that Debezium computes, so that a row goes to the partition where it would put it.
import type { Schema, Value } from '../../record/schema.js';
import { isDecimal, scaleOf, unscaledOf } from '../../record/decimal.js';
import { CONNECT_DATE, DAY_MS } from './time.js';

type Hash = (value: NonNullable<Value>) => number;

const scratch = Buffer.alloc(8);

/** Java's `hashCode` of the object that Connect holds for this schema. */
export function javaHash(schema: Schema): Hash {
  if (isDecimal(schema)) return (value) => decimalHash(value as Buffer, scaleOf(schema));
  if (schema.name === CONNECT_DATE) return (days) => longHash(Number(days) * DAY_MS);
  switch (schema.type) {
    case 'string':
      return (value) => stringHash(value as string);
    case 'boolean':
      return (value) => (value ? 1231 : 1237);
    case 'int64':
      return (value) => longHash(value as number | bigint);
    case 'float32':
      return (value) => (scratch.writeFloatLE(value as number), scratch.readInt32LE(0));
    case 'float64':
      return (value) => (scratch.writeDoubleLE(value as number), foldScratch());
    case 'bytes':
      return (value) =>
        (value as Buffer).reduceRight((hash, byte) => step(hash, (byte << 24) >> 24), 1);
    case 'struct':
    case 'array':
    case 'map':
      throw new Error(`a ${schema.type} has no stable hash. Name the fields inside it.`);
    default:
      return (value) => value as number;
  }
}

function step(hash: number, next: number): number {
  return (Math.imul(hash, 31) + next) | 0;
}

function stringHash(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = step(hash, text.charCodeAt(at));
  return hash;
}

function foldScratch(): number {
  return scratch.readInt32LE(0) ^ scratch.readInt32LE(4);
}

function longHash(value: number | bigint): number {
  if (typeof value === 'number') return value ^ Math.floor(value / 2 ** 32);
  scratch.writeBigUInt64LE(BigInt.asUintN(64, value));
  return foldScratch();
}

function decimalHash(bytes: Buffer, scale: number): number {
  const unscaled = unscaledOf(bytes);
  const words: number[] = [];
  for (let rest = unscaled < 0n ? -unscaled : unscaled; rest > 0n; rest >>= 32n) {
    words.unshift(Number(BigInt.asUintN(32, rest)));
  }
  const magnitude = words.reduce(step, 0);
  return step(unscaled < 0n ? -magnitude : magnitude, scale);
}

/** Of a string's UTF-8, or else of the four bytes of the Java hash. */
export function murmurHash(schema: Schema): Hash {
  if (schema.type === 'string') return (value) => draftMurmur3(Buffer.from(value as string));
  const hash = javaHash(schema);
  return (value) => {
    scratch.writeInt32LE(hash(value));
    return draftMurmur3(scratch.subarray(0, 4));
  };
}

const SEED = 9001n;
const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const rotate = (value: bigint, bits: bigint): bigint =>
  wrap(value << bits) | (value >> (64n - bits));

/** Debezium's is an early draft of MurmurHash3's x64 variant, which no library offers. */
function draftMurmur3(bytes: Buffer): number {
  let [h1, h2] = [0x9368e53c2f6af274n ^ SEED, 0x586dcd208f7cd3fdn ^ SEED];
  let [c1, c2] = [0x87c37b91114253d5n, 0x4cf5ad432745937fn];
  for (let at = 0; at < bytes.length; at += 16) {
    const word = (start: number): bigint => {
      if (at + 16 <= bytes.length) return bytes.readBigUInt64LE(start);
      // The bytes of the last, short block are sign-extended.
      let bits = 0n;
      for (let index = start; index < Math.min(start + 8, bytes.length); index++) {
        bits ^= BigInt(bytes.readInt8(index)) << BigInt((index - start) * 8);
      }
      return bits;
    };
    h1 = wrap((h1 ^ (rotate(wrap(word(at) * c1), 23n) * c2)) + h2);
    h2 = wrap((rotate(h2, 41n) ^ (rotate(wrap(word(at + 8) * c2), 23n) * c1)) + h1);
    [h1, h2] = [wrap(h1 * 3n + 0x52dce729n), wrap(h2 * 3n + 0x38495ab5n)];
    [c1, c2] = [wrap(c1 * 5n + 0x7b7d159cn), wrap(c2 * 5n + 0x6bce6396n)];
  }
  h2 ^= BigInt(bytes.length);
  h1 = wrap(h1 + h2);
  return Number(BigInt.asIntN(32, (avalanche(h1) + avalanche(wrap(h1 + h2))) >> 32n));
}

function avalanche(start: bigint): bigint {
  let bits = wrap((start ^ (start >> 33n)) * 0xff51afd7ed558ccdn);
  bits = wrap((bits ^ (bits >> 33n)) * 0xc4ceb9fe1a85ec53n);
  return bits ^ (bits >> 33n);
}
