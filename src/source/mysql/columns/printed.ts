// Columns in the `printed` form, for the formats of Maxwell and Canal.
import { ByteWriter } from '../../../bytes/byte-writer.js';
import { asPrinted } from '../../../record/printed.js';
import { required } from '../../../record/schema.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import { binaryCodec } from './binary.js';
import type { ColumnCodec, ColumnConverter } from './codec.js';
import { standardCodec } from './index.js';
import { momentReader, type MomentType } from './moment-readers.js';
import { printDate, printTime } from './moment.js';
import type { ValueOptions } from './options.js';

const RAW_TYPES = /point$|linestring$|polygon$|^geometry|^vector$/;
const MOMENT_TYPES = /^(?:date|time|datetime|timestamp)$/;

const text = new ByteWriter();

export const printedValues: ColumnConverter = {
  codecFor(column, _id, given) {
    const modes = {
      decimalMode: 'string',
      binaryMode: 'bytes',
      unsignedBigintMode: 'long',
    } as const;
    const codec = codecOf(column, { ...given, ...modes });
    const { type, labels } = column;
    const schema = asPrinted(codec.schema, { type, declared: declaredTypeOf(column), labels });
    return { schema, decoder: (wire) => codec.decoder(wire) };
  },
};

function codecOf(column: ColumnDefinition, options: ValueOptions): ColumnCodec {
  const { type, scale } = column;
  if (type === 'bit') return bitsAsNumber;
  if (MOMENT_TYPES.test(type)) return momentAsText(column);
  if (RAW_TYPES.test(type)) return binaryCodec(column, options);
  // As the server sees it: BOOLEAN is a TINYINT, and FLOAT(m,d) a FLOAT.
  const stored = { declaredType: type.toUpperCase(), scale: type === 'float' ? undefined : scale };
  return standardCodec({ ...column, ...stored }, options);
}

const bitsAsNumber: ColumnCodec = {
  schema: required('int64'),
  decoder: () => (buffer, start, end, writer) => {
    if (end - start <= 6) writer.int(buffer.readUIntBE(start, end - start));
    else writer.bigint(BigInt(`0x${buffer.toString('hex', start, end)}`));
  },
};

function momentAsText({ type, length = 0 }: ColumnDefinition): ColumnCodec {
  const [hasDate, hasTime] = [type !== 'time', type !== 'date'];
  return {
    schema: required('string'),
    decoder(wire) {
      const read = momentReader(type as MomentType, wire);
      return (buffer, start, end, writer) => {
        const moment = read(buffer, start, end);
        text.clear();
        if (hasDate) printDate(text, moment);
        if (hasDate && hasTime) text.byte(0x20);
        if (hasTime) printTime(text, moment, length);
        writer.utf8(text.buffer, 0, text.length);
      };
    },
  };
}

function declaredTypeOf(column: ColumnDefinition): string {
  const { type, length, scale, labels, unsigned, zerofill } = column;
  const sizes =
    labels?.map((label) => `'${label.replaceAll("'", "''")}'`) ??
    [length, scale].filter((size) => size !== undefined);
  const words = [sizes.length > 0 ? `${type}(${sizes.join()})` : type];
  return [...words, unsigned && 'unsigned', zerofill && 'zerofill'].filter(Boolean).join(' ');
}
