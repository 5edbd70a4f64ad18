import type { ByteWriter } from '../../../bytes/byte-writer.js';
import { CONNECT_JSON, MYSQL_JSON, MYSQL_JSON_IN_CONNECT } from '../../../bytes/json-dialects.js';
import { writeJsonQuote } from '../../../bytes/json-string.js';
import { JsonReader, NULL } from './reader.js';

/** Appends MySQL's binary JSON as the very text that the server prints for it. */
export function printJson(
  buffer: Buffer,
  start: number,
  end: number,
  out: ByteWriter,
  dialect = MYSQL_JSON,
): void {
  // A NOT NULL column that was given no value holds no bytes.
  if (start === end) return out.fragment(NULL);
  new JsonReader(buffer, end - start, dialect).print(buffer[start]!, start + 1, end, 0, out);
}

/** Appends that text as a string of Connect's JSON. */
export function printJsonAsString(
  buffer: Buffer,
  start: number,
  end: number,
  out: ByteWriter,
): void {
  writeJsonQuote(out, CONNECT_JSON);
  printJson(buffer, start, end, out, MYSQL_JSON_IN_CONNECT);
  writeJsonQuote(out, CONNECT_JSON);
}
