import type { ByteWriter } from '../../../bytes/byte-writer.js';

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

// MySQL packs nine digits into four big-endian bytes, outwards from the point. It inverts every
// bit of a negative number, and then the first bit of any number, so that the bytes sort.
const GROUP_DIGITS = 9;
const GROUP_BYTES = Uint8Array.of(0, 1, 1, 2, 2, 3, 3, 4, 4, 4);
const POWERS_OF_TEN = Int32Array.of(1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9);

export function packedDecimalSize(precision: number, scale: number): number {
  return sizeOfDigits(precision - scale) + sizeOfDigits(scale);
}

function sizeOfDigits(count: number): number {
  return ((count / GROUP_DIGITS) | 0) * 4 + GROUP_BYTES[count % GROUP_DIGITS]!;
}

/** As the server prints it without ZEROFILL. The caller checks that all its bytes are there. */
export function writePackedDecimalText(
  buffer: Buffer,
  start: number,
  precision: number,
  scale: number,
  out: ByteWriter,
): void {
  const inversion = inversionOf(buffer, start);
  if (inversion !== 0) out.byte(MINUS);
  const firstDigitAt = out.length;
  let at = start;
  for (let left = precision - scale; left > 0;) {
    const width = left % GROUP_DIGITS || GROUP_DIGITS;
    const group = readGroup(buffer, at, width, inversion, at === start);
    if (out.length > firstDigitAt) out.digits(group, width);
    else if (group > 0) out.decimal(group);
    at += GROUP_BYTES[width]!;
    left -= width;
  }
  if (out.length === firstDigitAt) out.byte(ZERO);
  if (scale > 0) out.byte(POINT);
  for (let left = scale; left > 0; left -= GROUP_DIGITS, at += 4) {
    const width = Math.min(left, GROUP_DIGITS);
    out.digits(readGroup(buffer, at, width, inversion, at === start), width);
  }
}

function inversionOf(buffer: Buffer, start: number): number {
  return buffer[start]! & 0x80 ? 0 : 0xff;
}

function readGroup(
  buffer: Buffer,
  at: number,
  width: number,
  inversion: number,
  holdsSign: boolean,
): number {
  let group = buffer[at]! ^ inversion ^ (holdsSign ? 0x80 : 0);
  for (let i = 1; i < GROUP_BYTES[width]!; i++)
    group = (group << 8) | (buffer[at + i]! ^ inversion);
  if (group < 0 || group >= POWERS_OF_TEN[width]!) throw new Error('A DECIMAL value is damaged.');
  return group;
}

/** How many digits each group has, from the first. */
export function groupWidths(precision: number, scale: number): number[] {
  const widthsOf = (digits: number): number[] =>
    Array.from({ length: Math.ceil(digits / GROUP_DIGITS) }, (_, group) =>
      Math.min(digits - group * GROUP_DIGITS, GROUP_DIGITS),
    );
  return [...widthsOf(precision - scale).reverse(), ...widthsOf(scale)];
}

const LIMB = 1 << 24;

/** Least significant first. Room for 65 digits and a sign. */
const limbs = new Int32Array(11);

/** From a packed -12.50 to what Java's `BigInteger.toByteArray` gives for -1250. */
export function writePackedUnscaled(
  buffer: Buffer,
  start: number,
  widths: readonly number[],
  out: ByteWriter,
): void {
  const inversion = inversionOf(buffer, start);
  let count = 0;
  for (let i = 0, at = start; i < widths.length; i++) {
    const width = widths[i]!;
    count = appendDigits(count, readGroup(buffer, at, width, inversion, i === 0), width);
    at += GROUP_BYTES[width]!;
  }
  writeSigned(count, inversion !== 0, out);
}

/** The same, from text such as `-0012.50`. */
export function writeUnscaledBytes(
  text: Buffer,
  start: number,
  end: number,
  out: ByteWriter,
): void {
  const isNegative = text[start] === MINUS;
  let count = 0;
  for (let at = isNegative ? start + 1 : start; at < end;) {
    let group = 0;
    let width = 0;
    for (; at < end && width < GROUP_DIGITS; at++) {
      const byte = text[at]!;
      if (byte === POINT) continue;
      group = group * 10 + byte - ZERO;
      width++;
    }
    count = appendDigits(count, group, width);
  }
  writeSigned(count, isNegative, out);
}

/** Returns the new count of limbs. */
function appendDigits(count: number, group: number, width: number): number {
  const factor = POWERS_OF_TEN[width]!;
  let carry = group;
  for (let i = 0; i < count; i++) {
    // Exact in a double, since a billion has only 21 bits above its zeros.
    const high = (limbs[i]! * factor * (1 / LIMB)) | 0;
    const low = (Math.imul(limbs[i]!, factor) & (LIMB - 1)) + carry;
    limbs[i] = low & (LIMB - 1);
    carry = high + (low >> 24);
  }
  for (; carry > 0; carry >>= 24) limbs[count++] = carry & (LIMB - 1);
  return count;
}

function writeSigned(count: number, isNegative: boolean, out: ByteWriter): void {
  if (count === 0) return out.byte(0);
  if (count >= limbs.length) throw new Error('A DECIMAL value has more than 65 digits.');
  // -n is the inverse of n - 1.
  if (isNegative) for (let i = 0; --limbs[i]! < 0; i++) limbs[i] = LIMB - 1;
  writeLimbs(count, isNegative ? 0xff : 0, out);
}

function writeLimbs(count: number, inversion: number, out: ByteWriter): void {
  while (count > 1 && limbs[count - 1] === 0) count--;
  out.reserve(count * 3 + 1);
  let { length } = out;
  const { buffer } = out;
  const top = limbs[count - 1]!;
  // Starts at the byte that has room for the sign bit.
  for (let shift = (32 - Math.clz32(top)) & ~7; shift >= 0; shift -= 8) {
    buffer[length++] = (top >> shift) ^ inversion;
  }
  for (let i = count - 2; i >= 0; i--) {
    const limb = limbs[i]!;
    buffer[length++] = (limb >> 16) ^ inversion;
    buffer[length++] = (limb >> 8) ^ inversion;
    buffer[length++] = limb ^ inversion;
  }
  out.length = length;
}
