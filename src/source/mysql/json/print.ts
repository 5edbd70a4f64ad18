import type { ByteWriter } from '../../../bytes/byte-writer.js';
import { JsonReader, NULL } from './reader.js';

/** Appends MySQL's binary JSON as the very text that the server prints for it. */
export function printJson(buffer: Buffer, start: number, end: number, out: ByteWriter): void {
  // A NOT NULL column that was given no value holds no bytes.
  if (start === end) return out.fragment(NULL);
  new JsonReader(buffer, end - start).print(buffer[start]!, start + 1, end, 0, out);
}
