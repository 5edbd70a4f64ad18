import type { PrintedColumn } from '../../record/printed.js';
import type { Respell } from './cell-writer.js';
import { wktOf } from './wkt.js';

const SRID_SIZE = 4;
const SPATIAL = /point$|linestring$|polygon$|^geometry/;
const ZERO_DATE = '0000-00-00';

const unquoted: Respell = (buffer, start, end, writer) => {
  if (writer.mayBeRewritten && !isJsonLine(buffer.toString('utf8', start, end))) {
    writer.utf8(buffer, start, end);
  } else {
    writer.out.bytes(buffer, start, end);
  }
};

function isJsonLine(text: string): boolean {
  try {
    JSON.parse(text);
    return !/[\r\n]/.test(text);
  } catch {
    return false;
  }
}

const asWkt: Respell = (buffer, start, end, writer) => {
  if (end - start <= SRID_SIZE) writer.null();
  else writer.string(wktOf(buffer.subarray(start + SRID_SIZE, end)));
};

const asArray: Respell = (buffer, start, end, writer) => {
  const labels = start < end ? buffer.toString('utf8', start, end).split(',') : [];
  writer.out.text(JSON.stringify(labels));
};

const emptyAsNull: Respell = (buffer, start, end, writer) => {
  if (start === end) writer.null();
  else writer.utf8(buffer, start, end);
};

const zeroAsNull: Respell = (buffer, start, end, writer) => {
  const isZero = buffer.toString('latin1', start, start + ZERO_DATE.length) === ZERO_DATE;
  if (isZero) writer.null();
  else writer.utf8(buffer, start, end);
};

export function maxwellSpelling(
  { type, labels }: PrintedColumn,
  nullZeroDates: boolean,
): Respell | undefined {
  if (type === 'decimal' || type === 'json') return unquoted;
  if (type === 'set') return asArray;
  // Index 0, which a lax server stores for a value that is not in the list.
  if (type === 'enum') return labels?.includes('') ? undefined : emptyAsNull;
  if (SPATIAL.test(type)) return asWkt;
  return nullZeroDates && /^date|^timestamp$/.test(type) ? zeroAsNull : undefined;
}
