import type { ByteWriter } from '../../../bytes/byte-writer.js';
import { CodeMap } from './code-map.js';
import type { ByteRange, LegacySet } from './legacy-sets.js';
import { REPLACEMENT, utf8Size, utf8Word, type Transcoder } from './utf8.js';

// A code of one or two bytes is its own slot in the table. Longer codes are numbered after those.
const SHORT_CODES = 0x10000;

const EUC_THIRD_PLANE = 0x8f;

// GB 18030 numbers its four-byte codes: first what is left of the basic plane, later all the rest.
const GB_BASIC_CODES = 39420;
const GB_FIRST_SUPPLEMENTARY = 189000;

/** Transcodes a legacy set by a table of UTF-8 bytes, which fills as codes are first met. */
export class TableTranscoder implements Transcoder {
  readonly extendsAscii: boolean;
  private readonly codes: CodeMap;
  private readonly isLead: Uint8Array;
  private readonly isTrail: Uint8Array;
  private readonly longCodeBytes: number;
  private readonly words: Int32Array;
  /** Zero in a slot that is still empty. */
  private readonly sizes: Uint8Array;

  constructor({ encoding, leads, trails, longCodeBytes }: LegacySet, corrections?: string) {
    this.codes = new CodeMap(encoding, corrections);
    this.extendsAscii = this.codes.extendsAscii;
    this.isLead = flagsOf(leads);
    this.isTrail = flagsOf(trails);
    this.longCodeBytes = longCodeBytes ?? 0;
    const slots = longCodeBytes ? SHORT_CODES * 2 : leads ? SHORT_CODES : 0x100;
    this.words = new Int32Array(slots);
    this.sizes = new Uint8Array(slots);
  }

  append(buffer: Buffer, start: number, end: number, out: ByteWriter): void {
    const { isLead, isTrail, longCodeBytes, words, sizes } = this;
    out.reserve((end - start) * 3 + 1);
    const { view } = out;
    let { length } = out;
    for (let at = start; at < end;) {
      const codeStart = at;
      let slot = buffer[at++]!;
      if (isLead[slot] === 1 && at < end && isTrail[buffer[at]!] === 1) {
        slot = (slot << 8) | buffer[at++]!;
      } else if (slot > 0x80 && longCodeBytes !== 0 && codeStart + longCodeBytes <= end) {
        const number = this.numberLongCode(buffer, codeStart);
        if (number >= 0) {
          at = codeStart + longCodeBytes;
          if (longCodeBytes === 4 && number >= GB_BASIC_CODES) {
            const codePoint = supplementaryCodePoint(number);
            view.setInt32(length, utf8Word(codePoint), true);
            length += utf8Size(codePoint);
            continue;
          }
          slot = SHORT_CODES + number;
        }
      }
      if (sizes[slot] === 0) this.fill(slot, buffer.subarray(codeStart, at));
      view.setInt32(length, words[slot]!, true);
      length += sizes[slot]!;
    }
    out.length = length;
  }

  /** -1 if the bytes are not a long code. */
  private numberLongCode(buffer: Buffer, at: number): number {
    const { isLead, isTrail } = this;
    const first = buffer[at]!;
    const second = buffer[at + 1]!;
    const third = buffer[at + 2]!;
    if (this.longCodeBytes === 3) {
      const isCode = first === EUC_THIRD_PLANE && isTrail[second] && isTrail[third];
      return isCode ? (second << 8) | third : -1;
    }
    const fourth = buffer[at + 3]!;
    if (!isLead[first] || !isDigit(second) || !isLead[third] || !isDigit(fourth)) return -1;
    return (((first - 0x81) * 10 + second - 0x30) * 126 + third - 0x81) * 10 + fourth - 0x30;
  }

  private fill(slot: number, code: Buffer): void {
    const codePoint = this.codes.codePointOf(code);
    this.words[slot] = utf8Word(codePoint);
    this.sizes[slot] = utf8Size(codePoint);
  }
}

function supplementaryCodePoint(number: number): number {
  const codePoint = 0x10000 + number - GB_FIRST_SUPPLEMENTARY;
  return codePoint >= 0x10000 && codePoint <= 0x10ffff ? codePoint : REPLACEMENT;
}

function isDigit(byte: number): boolean {
  return byte >= 0x30 && byte <= 0x39;
}

function flagsOf(ranges: readonly ByteRange[] = []): Uint8Array {
  const flags = new Uint8Array(0x100);
  for (const [first, last] of ranges) flags.fill(1, first, last + 1);
  return flags;
}
