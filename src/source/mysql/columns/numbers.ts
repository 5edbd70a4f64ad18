import { ByteWriter } from '../../../bytes/byte-writer.js';
import { float64At, int32At, int64Of } from '../../../bytes/numbers.js';
import { DECIMAL_NAME, decimalText } from '../../../record/decimal.js';
import { required, type PrimitiveType, type Schema } from '../../../record/schema.js';
import { catchValue } from '../../../record/values.js';
import type { ColumnDefinition, IntegerType } from '../schema/definitions.js';
import { logical, type ColumnCodec } from './codec.js';
import { groupWidths, writePackedDecimalText } from './decimal-bytes.js';
import { writePackedUnscaled, writeUnscaledBytes } from './decimal-bytes.js';
import type { Decode } from './decode.js';
import { floatDefault, scaledDefault } from './defaults.js';
import type { ValueOptions } from './options.js';

const INTEGER_SCHEMAS: Record<IntegerType, [signed: PrimitiveType, unsigned: PrimitiveType]> = {
  tinyint: ['int16', 'int16'],
  smallint: ['int16', 'int32'],
  mediumint: ['int32', 'int32'],
  int: ['int32', 'int64'],
  bigint: ['int64', 'int64'],
};

/** A 64-bit value whose high word is smaller than this is a safe integer. */
const SAFE_HIGH_WORD = 2 ** 21 - 1;

const text = new ByteWriter();
const unscaled = new ByteWriter();

/** Of up to four bytes, moved to the top of a word so that a shift extends either way. */
function leftAligned(buffer: Buffer, start: number, end: number): number {
  if (end - start === 4) return int32At(buffer, start);
  let word = 0;
  for (let at = start; at < end; at++) word = (word >>> 8) | (buffer[at]! << 24);
  return word;
}

const decodeSigned: Decode = (buffer, start, end, writer) =>
  writer.int(leftAligned(buffer, start, end) >> (32 - 8 * (end - start)));

const decodeUnsigned: Decode = (buffer, start, end, writer) =>
  writer.int(leftAligned(buffer, start, end) >>> (32 - 8 * (end - start)));

const decodeSigned64: Decode = (buffer, start, _end, writer) => {
  const high = int32At(buffer, start + 4);
  const low = int32At(buffer, start);
  if (Math.abs(high) < SAFE_HIGH_WORD) writer.int(high * 2 ** 32 + (low >>> 0));
  else writer.bigint(int64Of(high, low));
};

const decodeUnsigned64: Decode = (buffer, start, end, writer) => {
  if (buffer[end - 1]! < 0x80) decodeSigned64(buffer, start, end, writer);
  else writer.bigint(buffer.readBigUInt64LE(start));
};

export function integerCodec(column: ColumnDefinition, options: ValueOptions): ColumnCodec {
  const { type, unsigned } = column;
  if (type === 'bigint' && unsigned && options.unsignedBigintMode === 'precise') {
    return unsignedDecimalCodec();
  }
  const decodeNarrow = unsigned ? decodeUnsigned : decodeSigned;
  const decodeWide = unsigned ? decodeUnsigned64 : decodeSigned64;
  return {
    schema: required(INTEGER_SCHEMAS[type as IntegerType][unsigned ? 1 : 0]),
    decoder: () => (type === 'bigint' ? decodeWide : decodeNarrow),
    defaultValue(declared) {
      const value = scaledDefault(declared, 0);
      return value !== undefined && Number.isSafeInteger(Number(value)) ? Number(value) : value;
    },
  };
}

/** A TINYINT that is sent as a boolean, though the server lets it hold more. */
export function booleanCodec({ unsigned }: ColumnDefinition): ColumnCodec {
  return {
    schema: required('boolean'),
    decoder: () => (buffer, start, _end, writer) => writer.boolean(buffer[start] !== 0),
    unrepresentable: () => (buffer, start) => {
      if (buffer[start]! <= 1) return undefined;
      return String(unsigned ? buffer[start] : buffer.readInt8(start));
    },
    defaultValue(declared) {
      const value = scaledDefault(declared, 0);
      return value === undefined ? undefined : value !== 0n;
    },
  };
}

export function yearCodec(): ColumnCodec {
  const decodeSince1900: Decode = (buffer, start, _end, writer) =>
    writer.int(buffer[start] === 0 ? 0 : 1900 + buffer[start]!);
  return {
    schema: required('int32', logical('time.Year')),
    decoder: (wire) => (wire === 'snapshot' ? decodeUnsigned : decodeSince1900),
    defaultValue(declared) {
      const year = Number(scaledDefault(declared, 0));
      if (Number.isNaN(year)) return undefined;
      const isZero = year === 0 && (declared.kind !== 'string' || declared.text.length === 4);
      return isZero || year > 99 ? year : year + (year < 70 ? 2000 : 1900);
    },
  };
}

const FLOAT_DECODERS = {
  float: {
    float32: (buffer, start, _end, writer) => writer.float32(buffer.readFloatLE(start)),
    float64: (buffer, start, _end, writer) => writer.float64(buffer.readFloatLE(start)),
  },
  double: {
    float32: (buffer, start, _end, writer) => writer.float32(Math.fround(float64At(buffer, start))),
    float64: (buffer, start, _end, writer) => writer.float64(float64At(buffer, start)),
  },
} satisfies Record<string, Record<string, Decode>>;

export function floatCodec(
  { type, scale }: ColumnDefinition,
  _options: ValueOptions,
  sentAs: 'float32' | 'float64' = type === 'float' && scale === undefined ? 'float32' : 'float64',
): ColumnCodec {
  return {
    schema: required(sentAs),
    decoder: () => FLOAT_DECODERS[type as 'float' | 'double'][sentAs],
    defaultValue(declared) {
      const written = floatDefault(declared);
      if (written === undefined) return undefined;
      const value = scale === undefined ? written : Number(written.toFixed(scale));
      return type === 'float' ? Math.fround(value) : value;
    },
  };
}

const textAsUnscaled: Decode = (buffer, start, end, writer) => {
  unscaled.clear();
  writeUnscaledBytes(buffer, start, end, unscaled);
  writer.bytes(unscaled.buffer, 0, unscaled.length);
};

const textAsDouble: Decode = (buffer, start, end, writer) =>
  writer.float64(Number(buffer.toString('latin1', start, end)));

const textAsString: Decode = (buffer, start, end, writer) => {
  // ZEROFILL pads the snapshot's text.
  while (buffer[start] === 0x30 && start + 1 < end && buffer[start + 1] !== 0x2e) start++;
  writer.utf8(buffer, start, end);
};

function packedAsUnscaled(widths: readonly number[]): Decode {
  return (buffer, start, _end, writer) => {
    unscaled.clear();
    writePackedUnscaled(buffer, start, widths, unscaled);
    writer.bytes(unscaled.buffer, 0, unscaled.length);
  };
}

function packedThroughText(precision: number, scale: number, fromText: Decode): Decode {
  return (buffer, start, _end, writer) => {
    text.clear();
    writePackedDecimalText(buffer, start, precision, scale, text);
    fromText(text.buffer, 0, text.length, writer);
  };
}

function decimalSchema(precision: number, scale: number): Schema {
  const parameters = { scale: `${scale}`, 'connect.decimal.precision': `${precision}` };
  return required('bytes', { name: DECIMAL_NAME, version: 1, parameters });
}

export function decimalCodec(column: ColumnDefinition, options: ValueOptions): ColumnCodec {
  const { length: precision = 10, scale = 0 } = column;
  const precise = decimalSchema(precision, scale);
  const { schema, fromText } = {
    precise: { schema: precise, fromText: textAsUnscaled },
    double: { schema: required('float64'), fromText: textAsDouble },
    string: { schema: required('string'), fromText: textAsString },
  }[options.decimalMode];
  const fromPacked = (): Decode =>
    fromText === textAsUnscaled
      ? packedAsUnscaled(groupWidths(precision, scale))
      : packedThroughText(precision, scale, fromText);
  return {
    schema,
    decoder: (wire) => (wire === 'snapshot' ? fromText : fromPacked()),
    defaultValue(declared) {
      const bytes = unscaledBytes(scaledDefault(declared, scale));
      if (!bytes) return undefined;
      const plain = Buffer.from(decimalText(precise, bytes));
      return catchValue((writer) => fromText(plain, 0, plain.length, writer));
    },
  };
}

function unsignedDecimalCodec(): ColumnCodec {
  return {
    schema: decimalSchema(20, 0),
    decoder: () => (buffer, start, _end, writer) => {
      text.clear();
      text.text(buffer.readBigUInt64LE(start).toString());
      textAsUnscaled(text.buffer, 0, text.length, writer);
    },
    defaultValue: (declared) => unscaledBytes(scaledDefault(declared, 0)),
  };
}

function unscaledBytes(value: bigint | undefined): Buffer | undefined {
  if (value === undefined) return undefined;
  const digits = Buffer.from(value.toString());
  return catchValue((writer) => textAsUnscaled(digits, 0, digits.length, writer)) as Buffer;
}
