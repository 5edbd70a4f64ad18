import { inflateRawSync, inflateSync } from 'node:zlib';
import { arraySchema, required } from '../../../record/schema.js';
import { catchValue } from '../../../record/values.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import { logical, type ColumnCodec } from './codec.js';
import type { Decode } from './decode.js';
import { bytesDefault, scaledDefault } from './defaults.js';
import type { ValueOptions } from './options.js';

const BINARY_DECODERS: Record<ValueOptions['binaryMode'], Decode> = {
  bytes: (buffer, start, end, writer) => writer.bytes(buffer, start, end),
  base64: (buffer, start, end, writer) => writer.string(buffer.toString('base64', start, end)),
  'base64-url-safe': (buffer, start, end, writer) => {
    const padded = Math.ceil((end - start) / 3) * 4;
    writer.string(buffer.toString('base64url', start, end).padEnd(padded, '='));
  },
  hex: (buffer, start, end, writer) => writer.string(buffer.toString('hex', start, end)),
};

export function binaryCodec(column: ColumnDefinition, options: ValueOptions): ColumnCodec {
  const inMode = BINARY_DECODERS[options.binaryMode];
  const decode = column.type === 'binary' ? zeroPadded(column.length ?? 1, inMode) : inMode;
  return {
    schema: required(options.binaryMode === 'bytes' ? 'bytes' : 'string'),
    decoder: () => decode,
    defaultValue(declared) {
      const bytes = bytesDefault(declared);
      return bytes && catchValue((writer) => decode(bytes, 0, bytes.length, writer));
    },
  };
}

/** The binlog drops the trailing zeros of fixed-length bytes. */
export function zeroPadded(length: number, decode: Decode): Decode {
  const padded = Buffer.alloc(length);
  return (buffer, start, end, writer) => {
    if (end - start >= length) return decode(buffer, start, end, writer);
    padded.fill(0, buffer.copy(padded, 0, start, end));
    decode(padded, 0, length, writer);
  };
}

/** A cell of a MariaDB COMPRESSED column: a header byte, the original length, and deflate. */
export function decompressing(decode: Decode): Decode {
  return (buffer, start, end, writer) => {
    const header = start < end ? buffer[start]! : 0;
    if (header === 0) return decode(buffer, Math.min(start + 1, end), end, writer);
    const lengthSize = header & 7;
    const limit = { maxOutputLength: buffer.readUIntBE(start + 1, lengthSize) };
    const inflate = header & 8 ? inflateRawSync : inflateSync;
    const plain = inflate(buffer.subarray(start + 1 + lengthSize, end), limit);
    decode(plain, 0, plain.length, writer);
  };
}

export function bitCodec({ length = 1 }: ColumnDefinition): ColumnCodec {
  const reversed = Buffer.alloc(Math.ceil(length / 8));
  const decodeBit: Decode = (buffer, start, _end, writer) => writer.boolean(buffer[start] !== 0);
  const decodeBits: Decode = (buffer, _start, end, writer) => {
    for (let i = 0; i < reversed.length; i++) reversed[i] = buffer[end - 1 - i]!;
    writer.bytes(reversed, 0, reversed.length);
  };
  const decode = length === 1 ? decodeBit : decodeBits;
  const bits = { ...logical('data.Bits'), parameters: { length: `${length}` } };
  return {
    schema: length === 1 ? required('boolean') : required('bytes', bits),
    decoder: () => decode,
    defaultValue(declared) {
      const hex =
        declared.kind === 'string'
          ? Buffer.from(declared.text).toString('hex')
          : scaledDefault(declared, 0)?.toString(16);
      if (hex === undefined) return undefined;
      const bytes = Buffer.from(hex.padStart(16, '0'), 'hex').subarray(-reversed.length);
      return catchValue((writer) => decode(bytes, 0, bytes.length, writer));
    },
  };
}

export function vectorCodec(): ColumnCodec {
  const schema = arraySchema(required('float32'), logical('data.FloatVector'));
  return {
    schema,
    decoder: () => (buffer, start, end, writer) => {
      const items: number[] = [];
      for (let at = start; at + 4 <= end; at += 4) items.push(buffer.readFloatLE(at));
      writer.array(schema, items);
    },
  };
}
