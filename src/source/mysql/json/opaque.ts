// Values of SQL types that JSON lacks, which a document keeps under their column type.
import type { ByteWriter } from '../../../bytes/byte-writer.js';
import { uintAt } from '../../../bytes/numbers.js';
import type { JsonDialect } from '../../../bytes/json-dialects.js';
import { writeJsonQuote, writeJsonString } from '../../../bytes/json-string.js';
import { packedDecimalSize, writePackedDecimalText } from '../columns/decimal-bytes.js';
import { damagedJson } from './format.js';

const TIMESTAMP = 7;
const DATE = 10;
const TIME = 11;
const DATETIME = 12;
const DECIMAL = 246;
const VAR_STRING = 253;

const NEWLINE = 0x0a;
const DASH = 0x2d;
const COLON = 0x3a;
const BYTES_PER_BASE64_LINE = 57;

export function printOpaque(
  columnType: number,
  buffer: Buffer,
  start: number,
  end: number,
  out: ByteWriter,
  dialect: JsonDialect,
): void {
  if (columnType === DECIMAL) return printDecimal(buffer, start, end, out);
  if (columnType === VAR_STRING) return writeJsonString(out, dialect, buffer, start, end);
  writeJsonQuote(out, dialect);
  switch (columnType) {
    case TIMESTAMP:
    case DATE:
    case TIME:
    case DATETIME:
      if (end - start !== 8) throw damagedJson('a date or time has the wrong size');
      printTemporal(columnType, buffer, start, out);
      break;
    default:
      printBase64(columnType, buffer, start, end, out, dialect);
  }
  writeJsonQuote(out, dialect);
}

function printDecimal(buffer: Buffer, start: number, end: number, out: ByteWriter): void {
  const precision = buffer[start]!;
  const scale = buffer[start + 1]!;
  if (
    end - start < 3 ||
    scale > precision ||
    packedDecimalSize(precision, scale) !== end - start - 2
  ) {
    throw damagedJson('a decimal has the wrong size');
  }
  writePackedDecimalText(buffer, start + 2, precision, scale, out);
}

/** A signed 64-bit number: year * 13 + month, day (5 bits), hour (5), minute, second (6), µs (24). */
function printTemporal(columnType: number, buffer: Buffer, at: number, out: ByteWriter): void {
  let low = uintAt(buffer, at, 4);
  let high = uintAt(buffer, at + 4, 4) | 0;
  if (high < 0) {
    out.byte(DASH);
    high = low === 0 ? -high : ~high;
    low = -low >>> 0;
  }
  if (columnType === TIME) {
    const hours = (high >>> 4) & 0x3ff;
    out.digits(hours, hours < 100 ? 2 : 3);
  } else {
    const months = high >>> 14;
    out.digits(Math.floor(months / 13), 4);
    printPart(DASH, months % 13, 2, out);
    printPart(DASH, (high >>> 9) & 31, 2, out);
    if (columnType === DATE) return;
    printPart(0x20, (high >>> 4) & 31, 2, out);
  }
  printPart(COLON, ((high & 15) << 2) | (low >>> 30), 2, out);
  printPart(COLON, (low >>> 24) & 63, 2, out);
  printPart(0x2e, low & 0xffffff, 6, out);
}

function printPart(separator: number, value: number, width: number, out: ByteWriter): void {
  out.byte(separator);
  out.digits(value, width);
}

function printBase64(
  columnType: number,
  buffer: Buffer,
  start: number,
  end: number,
  out: ByteWriter,
  dialect: JsonDialect,
): void {
  out.text(`base64:type${columnType}:`);
  for (let at = start; at < end; at += BYTES_PER_BASE64_LINE) {
    if (at > start) out.text(dialect.controls[NEWLINE]!);
    out.text(buffer.toString('base64', at, Math.min(at + BYTES_PER_BASE64_LINE, end)));
  }
}
