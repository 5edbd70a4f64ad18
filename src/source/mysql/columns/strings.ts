import { ByteWriter } from '../../../bytes/byte-writer.js';
import type { ConnectJsonWriter } from '../../../bytes/json-string.js';
import { required, type ValueWriter } from '../../../record/schema.js';
import { decodeText, textDecoder } from '../charsets/index.js';
import { printJson, printJsonAsString } from '../json/print.js';
import type { ColumnDefault, ColumnDefinition } from '../schema/definitions.js';
import { logical, type ColumnCodec } from './codec.js';
import type { Decode } from './decode.js';
import { bytesDefault } from './defaults.js';

/**
 * Starts a JSON cell that holds text instead of the binary form: the result of a partial update.
 * No binary document starts with this byte.
 */
export const PRINTED_JSON = 0xff;

/** Printing a document into the output reserves four times its size there, instead of twice. */
const LARGEST_PRINTED_IN_PLACE = 256 << 10;

const scratch = new ByteWriter();

const decodeUtf8: Decode = (buffer, start, end, writer) => writer.utf8(buffer, start, end);

function decoderOf({ charset = 'utf8mb4' }: ColumnDefinition): Decode {
  return textDecoder(charset);
}

function textDefault({ charset }: ColumnDefinition, declared: ColumnDefault): string | undefined {
  const bytes = bytesDefault(declared);
  const isRaw = declared.kind === 'hex' || declared.kind === 'bits';
  return bytes && isRaw ? decodeText(charset!, bytes) : bytes?.toString();
}

export function textCodec(column: ColumnDefinition): ColumnCodec {
  return {
    schema: required('string'),
    decoder: () => decoderOf(column),
    defaultValue(declared) {
      const text = textDefault(column, declared);
      return column.type === 'char' ? text?.replace(/ +$/, '') : text;
    },
  };
}

/** The binlog has an index or a bit set; a query returns the labels themselves. */
export function labelsCodec(column: ColumnDefinition): ColumnCodec {
  const { type, labels = [] } = column;
  const encoded = labels.map((label) => Buffer.from(label));
  const allowed = labels.map((label) => label.replace(/[\\,]/g, '\\$&')).join(',');
  const decodeBinlog = type === 'enum' ? enumDecoder(encoded) : setDecoder(encoded);
  const name = type === 'enum' ? 'data.Enum' : 'data.EnumSet';
  return {
    schema: required('string', { ...logical(name), parameters: { allowed } }),
    decoder: (wire) => (wire === 'snapshot' ? decoderOf(column) : decodeBinlog),
    defaultValue: (declared) => labelsDefault(column, textDefault(column, declared) ?? ''),
  };
}

/** The server finds labels by the collation, and stores them in their order. */
function labelsDefault({ type, labels = [] }: ColumnDefinition, written: string): string {
  const { compare } = new Intl.Collator('en', { sensitivity: 'base' });
  const find = (text: string): number =>
    labels.includes(text)
      ? labels.indexOf(text)
      : labels.findIndex((label) => !compare(label, text));
  const texts = type === 'enum' ? [written] : written.split(',');
  const chosen = texts.map((text) => find(text.replace(/ +$/, '')));
  return chosen.includes(-1) ? written : labels.filter((_, at) => chosen.includes(at)).join();
}

function enumDecoder(labels: readonly Buffer[]): Decode {
  // Index 0 is what a lax server stores for a value that is not in the list.
  const byIndex = [Buffer.alloc(0), ...labels];
  return (buffer, start, end, writer) => {
    const label = byIndex[end - start === 1 ? buffer[start]! : buffer.readUInt16LE(start)];
    if (!label) throw unknownLabel();
    writer.utf8(label, 0, label.length);
  };
}

function setDecoder(labels: readonly Buffer[]): Decode {
  return (buffer, start, end, writer) => {
    scratch.clear();
    for (let bit = 0; bit < (end - start) * 8; bit++) {
      if ((buffer[start + (bit >> 3)]! & (1 << (bit & 7))) === 0) continue;
      const label = labels[bit];
      if (!label) throw unknownLabel();
      if (scratch.length > 0) scratch.byte(0x2c);
      scratch.bytes(label);
    }
    writer.utf8(scratch.buffer, 0, scratch.length);
  };
}

function unknownLabel(): Error {
  return new Error(
    'an ENUM or SET value is beyond the known labels, so the column was changed by DDL that ' +
      'was not logged. Start once with snapshot.mode=recovery.',
  );
}

const decodeBinaryJson: Decode = (buffer, start, end, writer: ValueWriter & ConnectJsonWriter) => {
  if (start < end && buffer[start] === PRINTED_JSON) return writer.utf8(buffer, start + 1, end);
  // Escaping the text afterwards would take nearly half as long again.
  const out = end - start <= LARGEST_PRINTED_IN_PLACE ? writer.stringsOut : undefined;
  if (out) return printJsonAsString(buffer, start, end, out);
  scratch.clear();
  printJson(buffer, start, end, scratch);
  writer.utf8(scratch.buffer, 0, scratch.length);
};

export function jsonCodec(): ColumnCodec {
  return {
    schema: required('string', logical('data.Json')),
    decoder: (wire) => (wire === 'snapshot' ? decodeUtf8 : decodeBinaryJson),
  };
}
