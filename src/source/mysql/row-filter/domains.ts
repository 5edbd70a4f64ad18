// A column's true values, whatever is sent for it, in a form that JS compares as the server does.
import { catchValue } from '../../../record/values.js';
import { decompressing } from '../columns/binary.js';
import type { Wire } from '../columns/codec.js';
import { standardCodec } from '../columns/index.js';
import { momentReader } from '../columns/moment-readers.js';
import { isRealDate, type Moment, parseDateLiteral, parseTimeLiteral } from '../columns/moment.js';
import { secondsOfDay } from '../columns/moment.js';
import type { ValueOptions } from '../columns/options.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import type { Literal } from './parse.js';

/** JS compares a number with a bigint exactly. */
export type Comparable = number | bigint | string;

export type ReadCell = (buffer: Buffer, start: number, end: number) => Comparable;

export type Domain =
  /** The value times 10 to the power of `scale`. */
  | { readonly kind: 'exact'; readonly scale: number; readonly read: ReadCell }
  | { readonly kind: 'float' | 'date' | 'time' | 'text' | 'bytes'; readonly read: ReadCell };

const AS_STORED = { decimalMode: 'string', unsignedBigintMode: 'long', binaryMode: 'hex' };

/** Undefined for a type that a filter can only test for NULL. */
export function domainOf(column: ColumnDefinition, wire: Wire): Domain | undefined {
  const { type } = column;
  if (type === 'date' || type === 'datetime' || type === 'timestamp' || type === 'time') {
    const read = momentReader(type, wire);
    return type === 'time'
      ? { kind: 'time', read: (...cell) => timeOrder(read(...cell)) }
      : { kind: 'date', read: (...cell) => dateOrder(read(...cell)) };
  }
  if (type === 'bit') {
    const read: ReadCell = (buffer, start, end) =>
      BigInt(`0x0${buffer.toString('hex', start, end)}`);
    return { kind: 'exact', scale: 0, read };
  }
  const reader = (): ReadCell => {
    // Without its declared type, a BOOLEAN is the TINYINT that the server holds.
    const codec = standardCodec({ ...column, declaredType: '' }, AS_STORED as ValueOptions);
    const plain = codec.decoder(wire);
    const decode = column.compressed && wire !== 'snapshot' ? decompressing(plain) : plain;
    return (buffer, start, end) => catchValue((to) => decode(buffer, start, end, to)) as Comparable;
  };
  if (type.endsWith('int') && !type.endsWith('point'))
    return { kind: 'exact', scale: 0, read: reader() };
  if (type === 'year') return { kind: 'exact', scale: 0, read: reader() };
  if (type === 'decimal') {
    const text = reader();
    const read: ReadCell = (...cell) => BigInt((text(...cell) as string).replace('.', ''));
    return { kind: 'exact', scale: column.scale ?? 0, read };
  }
  // With a scale, the server compares within a tolerance.
  if (type === 'float' || type === 'double') {
    return column.scale === undefined ? { kind: 'float', read: reader() } : undefined;
  }
  if (/binary$|blob$/.test(type)) return { kind: 'bytes', read: reader() };
  return /char$|text$|^enum$|^set$/.test(type) ? { kind: 'text', read: reader() } : undefined;
}

function dateOrder(moment: Moment): bigint {
  const days = (moment.year * 13 + moment.month) * 32 + moment.day;
  return BigInt(days * 86_400 + secondsOfDay(moment)) * 1_000_000n + BigInt(moment.micros);
}

function timeOrder(moment: Moment): number {
  return (moment.negative ? -1 : 1) * (secondsOfDay(moment) * 1e6 + moment.micros);
}

const CLOCK = String.raw`:[0-5]\d(?::[0-5]\d(?:\.\d{1,6})?)?`;
const DATE = new RegExp(String.raw`^\d{4}-\d\d-\d\d(?:[ T](?:[01]\d|2[0-3])${CLOCK})?$`);
const TIME = new RegExp(String.raw`^-?\d{1,3}${CLOCK}$`);

/** The literal in a domain, or else what to write instead. The server would convert, and loosely. */
export function literalIn(
  domain: Domain['kind'],
  { kind, text }: Exclude<Literal, { kind: 'null' }>,
): { readonly kind: Domain['kind']; readonly scale?: number; readonly value: Comparable } | string {
  if (domain === 'exact' || domain === 'float') {
    if (kind !== 'number') return 'a number, without quotes';
    if (/e/i.test(text)) return { kind: 'float', value: Number(text) };
    const scale = text.split('.')[1]?.length ?? 0;
    return { kind: 'exact', scale, value: BigInt(text.replace('.', '')) };
  }
  if (domain === 'bytes') {
    if (kind === 'number') return 'a string or a hexadecimal literal';
    const hex = kind === 'hex' ? text.toLowerCase() : Buffer.from(text).toString('hex');
    return { kind: domain, value: hex.length % 2 === 0 ? hex : `0${hex}` };
  }
  if (domain === 'text')
    return kind === 'string' ? { kind: domain, value: text } : 'a string in quotes';
  if (domain === 'time') {
    const moment = kind === 'string' && TIME.test(text) && parseTimeLiteral(text);
    return moment ? { kind: domain, value: timeOrder(moment) } : "a time such as '08:30:00'";
  }
  const moment = kind === 'string' && DATE.test(text) && parseDateLiteral(text);
  return moment && (isRealDate(moment) || dateOrder(moment) === 0n)
    ? { kind: domain, value: dateOrder(moment) }
    : "a date such as '2025-01-31' or '2025-01-31 08:30:00'";
}
