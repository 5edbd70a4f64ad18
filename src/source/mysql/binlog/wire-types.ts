// The protocol's column types, and how a table map describes each.
import { packedDecimalSize } from '../columns/decimal-bytes.js';
import type { ByteReader } from './byte-reader.js';

export const WireType = {
  tiny: 1,
  short: 2,
  long: 3,
  float: 4,
  double: 5,
  oldTimestamp: 7,
  longlong: 8,
  int24: 9,
  date: 10,
  oldTime: 11,
  oldDatetime: 12,
  year: 13,
  varchar: 15,
  bit: 16,
  timestamp: 17,
  datetime: 18,
  time: 19,
  compressedBlob: 140,
  compressedVarchar: 141,
  vector: 242,
  json: 245,
  decimal: 246,
  enum: 247,
  set: 248,
  blob: 252,
  string: 254,
  geometry: 255,
} as const;

export interface WireColumn {
  readonly type: number;
  /** The bytes of a cell; if negative, the bytes of the length that comes before each cell. */
  readonly width: number;
  /** The most bytes of a string; else bits, precision or fraction digits. */
  readonly size: number;
  readonly scale: number;
}

const FIXED_WIDTHS: Readonly<Record<number, number>> = {
  [WireType.tiny]: 1,
  [WireType.short]: 2,
  [WireType.int24]: 3,
  [WireType.long]: 4,
  [WireType.longlong]: 8,
  [WireType.year]: 1,
  [WireType.date]: 3,
  [WireType.oldTime]: 3,
  [WireType.oldTimestamp]: 4,
  [WireType.oldDatetime]: 8,
};

const WHOLE_SECONDS_WIDTHS = {
  [WireType.time]: 3,
  [WireType.timestamp]: 4,
  [WireType.datetime]: 5,
};

/** Takes the column's part of a table map's metadata from the reader. */
export function readWireColumn(type: number, metadata: ByteReader): WireColumn {
  const column = (width: number, size = 0, scale = 0): WireColumn => ({ type, width, size, scale });
  switch (type) {
    case WireType.float:
    case WireType.double:
      metadata.skip(1);
      return column(type === WireType.float ? 4 : 8);
    case WireType.time:
    case WireType.timestamp:
    case WireType.datetime: {
      const digits = metadata.byte();
      return column(WHOLE_SECONDS_WIDTHS[type] + ((digits + 1) >> 1), digits);
    }
    case WireType.decimal: {
      const [precision, scale] = [metadata.byte(), metadata.byte()];
      return column(packedDecimalSize(precision, scale), precision, scale);
    }
    case WireType.bit: {
      const bits = metadata.byte() + metadata.byte() * 8;
      return column((bits + 7) >> 3, bits);
    }
    case WireType.varchar:
    case WireType.compressedVarchar: {
      const size = metadata.uint(2);
      return column(size > 255 ? -2 : -1, size);
    }
    case WireType.blob:
    case WireType.compressedBlob:
    case WireType.json:
    case WireType.geometry:
    case WireType.vector: {
      const lengthSize = metadata.byte();
      if (lengthSize < 1 || lengthSize > 4)
        throw new Error('it has a column of an impossible size');
      return column(-lengthSize);
    }
    case WireType.string:
      return readStringColumn(metadata.byte(), metadata.byte());
    default: {
      const width = FIXED_WIDTHS[type];
      if (width === undefined) throw new Error(`it has a column of the unknown type ${type}`);
      return column(width);
    }
  }
}

/** CHAR, ENUM and SET share a type. The real one follows, and lends two bits to a long size. */
function readStringColumn(realType: number, low: number): WireColumn {
  const type = realType | 0x30;
  const size = low | ((~realType & 0x30) << 4);
  const isLabel = type === WireType.enum || type === WireType.set;
  return { type, width: isLabel ? size : size > 255 ? -2 : -1, size, scale: 0 };
}
