import { createRequire } from 'node:module';
import type iconv from 'iconv-lite';
import { REPLACEMENT } from './utf8.js';

let library: typeof iconv | undefined;

export function libraryCodePoint(encoding: string, code: Buffer): number {
  library ??= createRequire(import.meta.url)('iconv-lite') as typeof iconv;
  const [character, extra] = library.decode(code, encoding as iconv.Encoding, { stripBOM: false });
  return character === undefined || extra !== undefined ? REPLACEMENT : character.codePointAt(0)!;
}

interface Correction {
  readonly first: number;
  readonly last: number;
  /** Of the first code, and counting up from there. Null if the codes have no character. */
  readonly codePoint: number | null;
}

/** What each code of a legacy set means to the server: the library's answer, corrected. */
export class CodeMap {
  readonly extendsAscii: boolean;
  private readonly corrections: readonly Correction[];

  constructor(
    private readonly encoding: string,
    corrections = '',
  ) {
    this.corrections = Array.from(
      corrections.matchAll(/(\w+)(?:-(\w+))?(?:=(\w+))?/g),
      ([, first, last = first, codePoint]) => ({
        first: parseInt(first!, 16),
        last: parseInt(last!, 16),
        codePoint: codePoint === undefined ? null : parseInt(codePoint, 16),
      }),
    );
    this.extendsAscii = this.corrections.every(({ first }) => first >= 0x80);
  }

  codePointOf(code: Buffer): number {
    const number = code.readUIntBE(0, code.length);
    const correction = this.corrections.find(
      ({ first, last }) => first <= number && number <= last,
    );
    if (!correction) return libraryCodePoint(this.encoding, code);
    const { codePoint, first } = correction;
    return codePoint === null ? REPLACEMENT : codePoint + number - first;
  }
}
