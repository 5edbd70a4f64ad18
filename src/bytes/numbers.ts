// Numbers that the runtime is slow to read or print, with no JS string between.
import type { ByteWriter } from './byte-writer.js';

const BILLION = 1e9;
const PLACES = 8;
const SCALE = 10 ** PLACES;
const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

const scratch = new DataView(new ArrayBuffer(8));

/** From its halves, each as 32 bits of either sign. */
export function int64Of(high: number, low: number): bigint {
  scratch.setInt32(0, low, true);
  scratch.setInt32(4, high, true);
  return scratch.getBigInt64(0, true);
}

export function writeBigint(out: ByteWriter, value: bigint): void {
  if (BigInt.asIntN(64, value) !== value) return out.text(value.toString());
  scratch.setBigInt64(0, value, true);
  let low = scratch.getUint32(0, true);
  let high = scratch.getInt32(4, true);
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

/**
 * Writes a size from 0.001 to 10,000,000 that has at most eight places, with at least one. That is
 * 15 digits at most, so no other spelling as short reads back the same. Otherwise returns false.
 */
export function writeShortFraction(out: ByteWriter, value: number): boolean {
  const size = Math.abs(value);
  const scaled = Math.round(size * SCALE);
  if (!(size >= 1e-3 && size < 1e7) || scaled / SCALE !== size) return false;
  const whole = size | 0;
  if (value < 0) out.byte(MINUS);
  out.decimal(whole);
  out.byte(POINT);
  const firstPlace = out.length;
  out.digits(scaled - whole * SCALE, PLACES);
  while (out.length > firstPlace + 1 && out.buffer[out.length - 1] === ZERO) out.length--;
  return true;
}
