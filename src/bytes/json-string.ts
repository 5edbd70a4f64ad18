// JSON string literals straight from UTF-8 bytes, with no JS string between.
import type { ByteWriter } from './byte-writer.js';
import { viewOf } from './views.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const TOP_BITS = 0x80808080 | 0;
const LONGEST_PLAIN = 24;
/** From here on, reading by the word repays looking for a view on the source. */
const WORDWISE_FROM = 8;
/** The quotes, and the words that are copied past the end. */
const SPARE_ROOM = 10;

const SHORT_ESCAPES = {
  '"': '"',
  '\\': '\\',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
};

/** In a dialect's table, for a byte that starts a character which is written as \uXXXX. */
const AS_CODE_UNITS = 0;

/** Printers agree on what JSON means but not on its spelling, and consumers compare bytes. */
interface JsonDialect {
  /** For each byte, the one or two that stand for it, and above them their count. */
  readonly spellings: Int32Array;
  /** For each byte, its two hex digits. */
  readonly hexPairs: Uint16Array;
}

function dialectOf(hexDigits: string, escapesSurrogates: boolean): JsonDialect {
  const spellings = new Int32Array(256)
    .map((_, byte) => (1 << 16) | byte)
    .fill(AS_CODE_UNITS, 0, 0x20);
  if (escapesSurrogates) spellings.fill(AS_CODE_UNITS, 0xf0)[0xed] = AS_CODE_UNITS;
  for (const [character, letter] of Object.entries(SHORT_ESCAPES)) {
    spellings[character.charCodeAt(0)] = (2 << 16) | (letter.charCodeAt(0) << 8) | BACKSLASH;
  }
  const hexPairs = new Uint16Array(256).map(
    (_, byte) => (hexDigits.charCodeAt(byte >> 4) << 8) | hexDigits.charCodeAt(byte & 15),
  );
  return { spellings, hexPairs };
}

/** Kafka Connect's. A key spelt any other way would hash to another partition than Debezium's. */
export const CONNECT_JSON = dialectOf('0123456789ABCDEF', true);

export const MYSQL_JSON = dialectOf('0123456789abcdef', false);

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
): void {
  const { spellings } = dialect;
  out.reserve((end - start) * 2 + SPARE_ROOM);
  let { view, length } = out;
  view.setUint8(length++, QUOTE);
  const words = end - start >= WORDWISE_FROM ? viewOf(source) : undefined;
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
    const spelling = spellings[source[at]!]!;
    if (spelling === AS_CODE_UNITS) {
      out.length = length;
      out.reserve((end - at) * 2 + 12 + SPARE_ROOM);
      at += writeCodeUnits(out, dialect, source, at);
      ({ view, length } = out);
    } else {
      view.setUint16(length, spelling, true);
      length += spelling >> 16;
      at++;
    }
  }
  view.setUint8(length++, QUOTE);
  out.length = length;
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
function writeCodeUnits(out: ByteWriter, dialect: JsonDialect, source: Buffer, at: number): number {
  const lead = source[at]!;
  if (lead < 0x20) {
    writeCodeUnit(out, dialect, lead);
    return 1;
  }
  const middle = ((source[at + 1]! & 0x3f) << 6) | (source[at + 2]! & 0x3f);
  if (lead === 0xed) {
    // MySQL stores lone surrogates, which are not valid in UTF-8 but are in an escape.
    if (middle >= 0x800) writeCodeUnit(out, dialect, 0xd000 | middle);
    else out.bytes(source, at, at + 3);
    return 3;
  }
  const offset = (((lead & 7) << 18) | (middle << 6) | (source[at + 3]! & 0x3f)) - 0x10000;
  writeCodeUnit(out, dialect, 0xd800 | (offset >> 10));
  writeCodeUnit(out, dialect, 0xdc00 | (offset & 0x3ff));
  return 4;
}

function writeCodeUnit(out: ByteWriter, { hexPairs }: JsonDialect, unit: number): void {
  const { view, length } = out;
  view.setUint16(length, (BACKSLASH << 8) | 0x75);
  view.setUint16(length + 2, hexPairs[unit >> 8]!);
  view.setUint16(length + 4, hexPairs[unit & 0xff]!);
  out.length = length + 6;
}
