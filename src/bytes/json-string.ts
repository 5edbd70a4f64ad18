// JSON string literals straight from UTF-8 bytes, with no JS string between.
import type { ByteWriter } from './byte-writer.js';
import { AS_CODE_UNITS, type JsonDialect } from './json-dialects.js';
import { viewOf } from './views.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const TOP_BITS = 0x80808080 | 0;
const MALFORMED = -1;
const LONGEST_PLAIN = 24;
/** From here on, reading by the word repays looking for a view on the source. */
const WORDWISE_FROM = 8;
/** The quotes, and the words that are written past the end. */
const SPARE_ROOM = 14;

/** For each byte, its two hex digits. */
const HEX_PAIRS = new Uint16Array(256).map((_, byte) => {
  const digits = '0123456789ABCDEF';
  return (digits.charCodeAt(byte >> 4) << 8) | digits.charCodeAt(byte & 15);
});

export interface ConnectJsonWriter {
  /** Set while all that `utf8` would do is append a string here, which a value may do itself. */
  readonly stringsOut?: ByteWriter | undefined;
}

/** For short ASCII that no dialect escapes. Returns false, with nothing written, for other text. */
export function writePlainJsonString(out: ByteWriter, text: string): boolean {
  const size = text.length;
  if (size > LONGEST_PLAIN) return false;
  out.reserve(size + 2);
  const { buffer, length } = out;
  for (let i = 0; i < size; i++) {
    const code = text.charCodeAt(i);
    if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH) return false;
    buffer[length + 1 + i] = code;
  }
  buffer[length] = buffer[length + size + 1] = QUOTE;
  out.length = length + size + 2;
  return true;
}

export function writeJsonString(
  out: ByteWriter,
  dialect: JsonDialect,
  source: Buffer,
  start: number,
  end: number,
  words = end - start >= WORDWISE_FROM ? viewOf(source) : undefined,
): void {
  const { quote, quoteSize, spellings, sizes, growth } = dialect;
  out.reserve((end - start) * growth + SPARE_ROOM);
  let { view, length } = out;
  view.setUint16(length, quote, true);
  length += quoteSize;
  const lastWords = words === undefined ? -1 : Math.min(end - 1, source.length - 8);
  for (let at = start; at < end;) {
    // Eight bytes are copied on trust, and then counted up to the first that is in doubt.
    while (at <= lastWords) {
      const first = words!.getInt32(at, true);
      const second = words!.getInt32(at + 4, true);
      view.setInt32(length, first, true);
      view.setInt32(length + 4, second, true);
      const inFirst = doubtfulBytes(first);
      const inSecond = doubtfulBytes(second);
      if ((inFirst | inSecond) !== 0) {
        const plain = inFirst === 0 ? 4 + lowestByte(inSecond) : lowestByte(inFirst);
        at += plain;
        length += plain;
        break;
      }
      at += 8;
      length += 8;
    }
    if (at >= end) {
      length -= at - end;
      break;
    }
    const byte = source[at]!;
    const spelling = spellings[byte]!;
    if (spelling === AS_CODE_UNITS) {
      out.length = length;
      out.reserve((end - at) * growth + 12 + SPARE_ROOM);
      at += writeCodeUnits(out, dialect, source, at, end);
      ({ view, length } = out);
    } else {
      view.setInt32(length, spelling, true);
      length += sizes[byte]!;
      at++;
    }
  }
  view.setUint16(length, quote, true);
  out.length = length + quoteSize;
}

export function writeJsonQuote(out: ByteWriter, { quote, quoteSize }: JsonDialect): void {
  out.reserve(2);
  out.view.setUint16(out.length, quote, true);
  out.length += quoteSize;
}

function lowestByte(bits: number): number {
  return (31 - Math.clz32(bits & (~bits + 1))) >> 3;
}

/**
 * The top bit of each byte that is a control character, a quote, a backslash, or 0xED or more.
 * Bytes above the lowest of those may be marked too.
 */
function doubtfulBytes(word: number): number {
  // Flipping one bit puts the quote next to the control characters.
  const low = ((word ^ 0x02020202) - 0x21212121) | 0;
  const backslashes = ((word ^ 0x5c5c5c5c) - 0x01010101) | 0;
  return (
    (((low | backslashes) & ~word) | ((((word & 0x7f7f7f7f) + 0x13131313) | 0) & word)) & TOP_BITS
  );
}

/** Writes the character at `at` into reserved room, and returns how many bytes it took up. */
function writeCodeUnits(
  out: ByteWriter,
  dialect: JsonDialect,
  source: Buffer,
  at: number,
  end: number,
): number {
  const lead = source[at]!;
  if (lead < 0x20) {
    out.text(dialect.controls[lead]!);
    return 1;
  }
  const size = lead === 0xed ? 3 : 4;
  const codePoint = at + size <= end ? codePointAt(source, at, size) : MALFORMED;
  if (size === 4 && codePoint >= 0x10000 && codePoint <= 0x10ffff) {
    writeCodeUnit(out, 0xd800 | ((codePoint - 0x10000) >> 10));
    writeCodeUnit(out, 0xdc00 | (codePoint & 0x3ff));
  } else if (size === 3 && codePoint >= 0xd800) {
    // MySQL stores lone surrogates, which are not valid in UTF-8 but are in an escape.
    writeCodeUnit(out, codePoint);
  } else {
    // Hangul needs no escape, and a byte that starts no character passes like any other such byte.
    const count = size === 3 && codePoint !== MALFORMED ? 3 : 1;
    out.bytes(source, at, at + count);
    return count;
  }
  return size;
}

function codePointAt(source: Buffer, at: number, size: number): number {
  let codePoint = source[at]! & 0x0f;
  for (let i = 1; i < size; i++) {
    const byte = source[at + i]!;
    if ((byte & 0xc0) !== 0x80) return MALFORMED;
    codePoint = (codePoint << 6) | (byte & 0x3f);
  }
  return codePoint;
}

function writeCodeUnit(out: ByteWriter, unit: number): void {
  const { view, length } = out;
  view.setUint16(length, (BACKSLASH << 8) | 0x75);
  view.setUint16(length + 2, HEX_PAIRS[unit >> 8]!);
  view.setUint16(length + 4, HEX_PAIRS[unit & 0xff]!);
  out.length = length + 6;
}
