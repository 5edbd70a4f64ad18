import type { ByteWriter } from '../../../bytes/byte-writer.js';
import { REPLACEMENT, utf8Size, utf8Word, type Transcoder } from './utf8.js';

/** Not through JS strings, which would lose the lone surrogates that ucs2 can hold. */
class WideTranscoder implements Transcoder {
  readonly extendsAscii = false;

  constructor(
    private readonly unitBytes: 2 | 4,
    private readonly pairsSurrogates: boolean,
    private readonly isLittleEndian = false,
  ) {}

  append(buffer: Buffer, start: number, end: number, out: ByteWriter): void {
    const { unitBytes, pairsSurrogates } = this;
    out.reserve(Math.ceil((end - start) * 1.5) + 4);
    const { view } = out;
    let { length } = out;
    for (let at = start; at < end; at += unitBytes) {
      let codePoint = this.unitAt(buffer, at, end);
      if (pairsSurrogates && (codePoint & 0xf800) === 0xd800) {
        const low = this.unitAt(buffer, at + 2, end);
        if (codePoint < 0xdc00 && (low & 0xfc00) === 0xdc00) {
          codePoint = 0x10000 + ((codePoint & 0x3ff) << 10) + (low & 0x3ff);
          at += 2;
        } else {
          codePoint = REPLACEMENT;
        }
      }
      view.setInt32(length, utf8Word(codePoint), true);
      length += utf8Size(codePoint);
    }
    out.length = length;
  }

  private unitAt(buffer: Buffer, at: number, end: number): number {
    if (at + this.unitBytes > end) return REPLACEMENT;
    if (this.isLittleEndian) return buffer[at]! | (buffer[at + 1]! << 8);
    const first = (buffer[at]! << 8) | buffer[at + 1]!;
    if (this.unitBytes === 2) return first;
    return first > 0x10 ? REPLACEMENT : (first << 16) | (buffer[at + 2]! << 8) | buffer[at + 3]!;
  }
}

export const WIDE_SETS: ReadonlyMap<string, Transcoder> = new Map([
  ['ucs2', new WideTranscoder(2, false)],
  ['utf16', new WideTranscoder(2, true)],
  ['utf16le', new WideTranscoder(2, true, true)],
  ['utf32', new WideTranscoder(4, false)],
]);
