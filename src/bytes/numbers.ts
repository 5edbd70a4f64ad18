// Numbers that the runtime is slow to read or print, with no JS string between.
import type { ByteWriter } from './byte-writer.js';

const BILLION = 1e9;
/** A double keeps this many digits of any decimal number. */
const SAFE_DIGITS = 15;
const PLACES = 8;
/** All that a double holds exactly. */
export const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, n) => Number(`1e${n}`));
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

// The compiler inlines 64-bit access to a typed array, but not to a DataView.
const int64 = new BigInt64Array([1n]);
const halves = new Int32Array(int64.buffer);
const float64 = new Float64Array(int64.buffer);
const LOW = halves.indexOf(1);
const HIGH = 1 - LOW;

/** Little-endian. Node's own readers check their arguments, which costs more than the read. */
export function int32At(buffer: Buffer, at: number): number {
  return buffer[at]! | (buffer[at + 1]! << 8) | (buffer[at + 2]! << 16) | (buffer[at + 3]! << 24);
}

/** Little-endian, of up to six bytes. */
export function uintAt(buffer: Buffer, at: number, size: number): number {
  if (size === 2) return buffer[at]! | (buffer[at + 1]! << 8);
  if (size === 4) return int32At(buffer, at) >>> 0;
  let value = 0;
  for (let i = size - 1; i >= 0; i--) value = value * 256 + buffer[at + i]!;
  return value;
}

/** Little-endian. */
export function float64At(buffer: Buffer, at: number): number {
  halves[LOW] = int32At(buffer, at);
  halves[HIGH] = int32At(buffer, at + 4);
  return float64[0]!;
}

/** From its halves, each as 32 bits of either sign. */
export function int64Of(high: number, low: number): bigint {
  halves[LOW] = low;
  halves[HIGH] = high;
  return int64[0]!;
}

/** A thousand times a safe integer that is not negative. `BigInt()` is a call into the runtime. */
export function thousandfold(value: number): bigint {
  const high = Math.floor(value / 2 ** 32);
  const low = (value - high * 2 ** 32) * 1000;
  return int64Of(high * 1000 + Math.floor(low / 2 ** 32), low);
}

export function writeBigint(out: ByteWriter, value: bigint): void {
  int64[0] = value;
  if (int64[0] !== value) return out.text(value.toString());
  let low = halves[LOW]! >>> 0;
  let high = halves[HIGH]!;
  if (high < 0) {
    out.byte(MINUS);
    high = low === 0 ? -high : ~high;
    low = -low >>> 0;
  }
  // Long division by a billion, in two steps that a double holds exactly.
  const top = high * 2 ** 16 + (low >>> 16);
  const quotient = Math.floor(top / BILLION);
  const rest = (top - quotient * BILLION) * 2 ** 16 + (low & 0xffff);
  const carry = Math.floor(rest / BILLION);
  const billions = quotient * 2 ** 16 + carry;
  if (billions === 0) return out.decimal(rest);
  out.decimal(billions);
  out.digits(rest - carry * BILLION, 9);
}

/** Of a finite number. `String` gives the same, but through a cache that fractions only churn. */
export function shortestText(value: number): string {
  return JSON.stringify(value);
}

/**
 * Writes a size from 0.001 to 10,000,000, with at least one place, if 15 digits hold it: no other
 * spelling as short then reads back the same. Otherwise returns false.
 */
export function writeShortFraction(out: ByteWriter, value: number): boolean {
  const size = Math.abs(value);
  if (!(size >= 1e-3 && size < 1e7)) return false;
  const whole = size | 0;
  let places = SAFE_DIGITS;
  while (whole >= POWERS_OF_TEN[SAFE_DIGITS - places]!) places--;
  const scale = POWERS_OF_TEN[places]!;
  const scaled = Math.floor(size * scale + 0.5);
  if (scaled / scale !== size) return false;
  const fraction = scaled - whole * scale;
  const restScale = POWERS_OF_TEN[places - PLACES]!;
  const firstPlaces = (fraction / restScale) | 0;
  const rest = (fraction - firstPlaces * restScale) | 0;
  if (value < 0) out.byte(MINUS);
  out.decimal(whole);
  out.byte(POINT);
  const shortest = out.length + 1;
  out.digits(firstPlaces, PLACES);
  if (rest > 0) out.digits(rest, places - PLACES);
  let { length } = out;
  while (length > shortest && out.buffer[length - 1] === ZERO) length--;
  out.length = length;
  return true;
}
