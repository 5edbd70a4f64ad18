// JSON string literals straight from UTF-8 bytes, with no JS string between.
import type { ByteWriter } from './byte-writer.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const LONGEST_PLAIN = 24;
/** From here on, reading by the word repays finding a view on the source. */
const WORDWISE_FROM = 16;

const views = new WeakMap<Buffer, DataView>();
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
export interface JsonDialect {
  /** For each byte, the one or two that stand for it, and above them their count. */
  readonly spellings: Int32Array;
  readonly upperCaseHex: boolean;
}

function dialectOf(upperCaseHex: boolean, escapesSurrogates: boolean): JsonDialect {
  const spellings = new Int32Array(256)
    .map((_, byte) => (1 << 16) | byte)
    .fill(AS_CODE_UNITS, 0, 0x20);
  if (escapesSurrogates) spellings.fill(AS_CODE_UNITS, 0xf0)[0xed] = AS_CODE_UNITS;
  for (const [character, letter] of Object.entries(SHORT_ESCAPES)) {
    spellings[character.charCodeAt(0)] = (2 << 16) | (letter.charCodeAt(0) << 8) | BACKSLASH;
  }
  return { spellings, upperCaseHex };
}

/** Kafka Connect's. A key spelt any other way would hash to another partition than Debezium's. */
export const CONNECT_JSON = dialectOf(true, true);

export const MYSQL_JSON = dialectOf(false, false);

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
  out.reserve((end - start) * 2 + 2);
  let { view, length } = out;
  view.setUint8(length++, QUOTE);
  const words = end - start >= WORDWISE_FROM ? viewOf(source) : undefined;
  for (let at = start; at < end;) {
    let stop = end;
    if (words) {
      for (; at + 4 <= end; at += 4, length += 4) {
        const word = words.getInt32(at, true);
        if (mayNeedEscape(word)) break;
        view.setInt32(length, word, true);
      }
      stop = Math.min(at + 4, end);
    }
    // No branch for a short escape, which comes at random in a JSON document.
    while (at < stop) {
      const spelling = spellings[source[at]!]!;
      if (spelling === AS_CODE_UNITS) {
        out.length = length;
        out.reserve((end - at) * 2 + 13);
        at += writeCodeUnits(out, dialect, source, at);
        ({ view, length } = out);
      } else {
        view.setUint16(length, spelling, true);
        length += spelling >> 16;
        at++;
      }
    }
  }
  view.setUint8(length++, QUOTE);
  out.length = length;
}

function viewOf(source: Buffer): DataView {
  let view = views.get(source);
  if (!view)
    views.set(source, (view = new DataView(source.buffer, source.byteOffset, source.length)));
  return view;
}

/** Whether any of four bytes is a control character, a quote, a backslash, or 0xED or more. */
function mayNeedEscape(word: number): boolean {
  const quotes = word ^ 0x22222222;
  const backslashes = word ^ 0x5c5c5c5c;
  const ascii = ((word - 0x20202020) | (quotes - 0x01010101) | (backslashes - 0x01010101)) & ~word;
  return ((ascii | (((word & 0x7f7f7f7f) + 0x13131313) & word)) & 0x80808080) !== 0;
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

function writeCodeUnit(out: ByteWriter, { upperCaseHex }: JsonDialect, unit: number): void {
  const hexDigits = upperCaseHex ? '0123456789ABCDEF' : '0123456789abcdef';
  out.byte(BACKSLASH);
  out.byte(0x75);
  for (let shift = 12; shift >= 0; shift -= 4) out.byte(hexDigits.charCodeAt((unit >> shift) & 15));
}
