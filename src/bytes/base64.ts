import type { ByteWriter } from './byte-writer.js';

const ALPHABET = Buffer.from('ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/');
const PAD = 0x3d;
/** From here on, Node's own base64 repays the cost of calling it. */
const LONG_BYTES = 96;
/** A multiple of three. It bounds the string that Node makes on the way. */
const PIECE_BYTES = 48 << 10;

/** The two letters for each twelve bits. */
const PAIRS = new Uint16Array(4096);
for (let bits = 0; bits < PAIRS.length; bits++) {
  PAIRS[bits] = (ALPHABET[bits >> 6]! << 8) | ALPHABET[bits & 63]!;
}

export function writeBase64(out: ByteWriter, source: Buffer, start: number, end: number): void {
  out.reserve((((end - start + 2) / 3) | 0) * 4);
  if (end - start >= LONG_BYTES) {
    for (let at = start; at < end; at += PIECE_BYTES) {
      const text = source.toString('base64', at, Math.min(at + PIECE_BYTES, end));
      out.length += out.buffer.write(text, out.length, 'latin1');
    }
    return;
  }
  const { view } = out;
  let { length } = out;
  let at = start;
  for (; at + 3 <= end; at += 3, length += 4) {
    view.setInt32(
      length,
      lettersOf((source[at]! << 16) | (source[at + 1]! << 8) | source[at + 2]!),
    );
  }
  if (at < end) {
    const hasTwo = at + 1 < end;
    view.setInt32(length, lettersOf((source[at]! << 16) | (hasTwo ? source[at + 1]! << 8 : 0)));
    if (!hasTwo) view.setUint8(length + 2, PAD);
    view.setUint8(length + 3, PAD);
    length += 4;
  }
  out.length = length;
}

function lettersOf(bits: number): number {
  return (PAIRS[bits >> 12]! << 16) | PAIRS[bits & 4095]!;
}
