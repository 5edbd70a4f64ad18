import type { ByteWriter } from '../../../bytes/byte-writer.js';
import { shortestText, uintAt, writeShortFraction } from '../../../bytes/numbers.js';
import { damagedJson } from './format.js';

/** The server writes no exponent while the point is within this many places of the first digit. */
const PLAIN_PLACES = 15;

export function printInt64(buffer: Buffer, at: number, isSigned: boolean, out: ByteWriter): void {
  const high = uintAt(buffer, at + 4, 4);
  const value = (isSigned ? high | 0 : high) * 2 ** 32 + uintAt(buffer, at, 4);
  if (Number.isSafeInteger(value)) return out.decimal(value);
  out.text(String(isSigned ? buffer.readBigInt64LE(at) : buffer.readBigUInt64LE(at)));
}

export function printDouble(value: number, out: ByteWriter): void {
  if (!Number.isFinite(value)) throw damagedJson('a number is not finite');
  if (writeShortFraction(out, value)) return;
  if (value < 0 || Object.is(value, -0)) out.byte(0x2d);
  const size = Math.abs(value);
  if (size < 1e15 && Number.isInteger(size)) {
    out.decimal(size);
    out.text('.0');
  } else {
    out.text(size >= 1e-6 && size < 1e15 ? shortestText(size) : formatExtreme(size));
  }
}

/** Outside the range in which JavaScript and the server choose the same notation. */
function formatExtreme(size: number): string {
  const [mantissa, exponentText] = size.toExponential().split('e') as [string, string];
  const exponent = Number(exponentText);
  const digits = mantissa.replace('.', '');
  if (exponent < 0 && exponent >= -PLAIN_PLACES) return `0.${'0'.repeat(-exponent - 1)}${digits}`;
  const hasFraction = exponent > 0 && digits.length > exponent + 1;
  return hasFraction ? String(size) : `${mantissa}e${exponent}`;
}
