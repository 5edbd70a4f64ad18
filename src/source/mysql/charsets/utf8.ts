import type { ByteWriter } from '../../../bytes/byte-writer.js';

/** Stands for a code that is malformed, or that the server knows no character for. */
export const REPLACEMENT = 0xfffd;

/** Turns the text of one character set into UTF-8. */
export interface Transcoder {
  /** True if bytes below 0x80, on their own, mean what they do in ASCII. */
  readonly extendsAscii: boolean;
  append(buffer: Buffer, start: number, end: number, out: ByteWriter): void;
}

export function utf8Size(codePoint: number): number {
  return codePoint < 0x800 ? (codePoint < 0x80 ? 1 : 2) : codePoint < 0x10000 ? 3 : 4;
}

/** A character's bytes as one little-endian word. Like the server, it encodes surrogates too. */
export function utf8Word(codePoint: number): number {
  if (codePoint < 0x80) return codePoint;
  let word = 0x80 | (codePoint & 0x3f);
  if (codePoint < 0x800) return (word << 8) | 0xc0 | (codePoint >> 6);
  word = (word << 8) | 0x80 | ((codePoint >> 6) & 0x3f);
  if (codePoint < 0x10000) return (word << 8) | 0xe0 | (codePoint >> 12);
  word = (word << 8) | 0x80 | ((codePoint >> 12) & 0x3f);
  return (word << 8) | 0xf0 | (codePoint >> 18);
}
