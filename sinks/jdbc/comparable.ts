// One spelling for a value, whether it is about to be bound or has been read from the target.
import { decimalBytes, type Field, type Value } from '../../src/index.js';
import { columnFor, type ColumnKind } from './columns.js';

const JSON_TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
const MICROS_IN_A_DAY = 86_400_000_000n;

export function comparable(kind: ColumnKind, cell: unknown): string {
  if (Buffer.isBuffer(cell)) return cell.toString('hex');
  const text = String(cell);
  switch (kind) {
    case 'boolean':
      return text === 'true' ? '1' : text === 'false' ? '0' : text;
    case 'int16':
    case 'int32':
    case 'int64':
    case 'decimal':
      return withoutTrailingZeros(text);
    case 'float32':
      return String(Math.fround(Number(text)));
    case 'float64':
      return String(Number(text));
    case 'vector':
      return text.replace(/[^\s,[\]{}]+|./gs, (part) =>
        /\w/.test(part) ? `${Math.fround(Number(part))} ` : '',
      );
    case 'bits':
      return text.replace(/^0+(?=.)/, '');
    case 'duration':
      return withoutTrailingZeros(text.replace(/^(-?)0(?=\d)/, '$1'));
    case 'date':
    case 'datetime':
    case 'instant':
      return comparableMoment(text);
    case 'json':
      return comparableJson(text);
    default:
      return text;
  }
}

/** PostgreSQL adds a zone, which is UTC, and then an era. */
function comparableMoment(text: string): string {
  if (text.endsWith(' BC')) return `${comparableMoment(text.slice(0, -3))} BC`;
  const short = withoutTrailingZeros(text.endsWith('+00') ? text.slice(0, -3) : text);
  return short.endsWith(' 00:00:00') ? short.slice(0, -9) : short;
}

function withoutTrailingZeros(text: string): string {
  if (!text.includes('.')) return text;
  let end = text.length;
  while (text[end - 1] === '0') end--;
  return text.slice(0, text[end - 1] === '.' ? end - 1 : end);
}

/** A target may reorder members, and spell strings and numbers in its own way. */
function comparableJson(text: string): string {
  try {
    // JSON.parse would round a long integer, so that goes through it as marked text.
    const isShort = !/\d{16}/.test(text);
    return sortedText(JSON.parse(isShort ? text : text.replace(JSON_TOKENS, marked)));
  } catch {
    return text;
  }
}

/** A target keeps any number but a 64-bit integer as a double. */
function marked(token: string): string {
  if (!/^-?\d{16,20}$/.test(token) || Number.isSafeInteger(Number(token))) return token;
  const integer = BigInt(token);
  const isExact = integer >= -(2n ** 63n) && integer < 2n ** 64n;
  return isExact ? `{"\\u0000integer":"${token}"}` : token;
}

function sortedText(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(sortedText).join()}]`;
  const members = Object.keys(value)
    .sort()
    .map((name) => `${JSON.stringify(name)}:${sortedText(value[name as keyof object])}`);
  return `{${members.join()}}`;
}

/** Undoes the mapping for the types that keys have. The caller checks it by mapping it again. */
export function keyValueOf(field: Field, text: string | null): Value | undefined {
  if (text === null) return undefined;
  try {
    return parse(field, text);
  } catch {
    return undefined;
  }
}

function parse(field: Field, text: string): Value | undefined {
  const { schema } = field;
  const { kind, precision } = columnFor(field, 'the key');
  const isIso = schema.type === 'string';
  switch (kind) {
    case 'boolean':
      return text === '1';
    case 'int16':
    case 'int32':
    case 'int64':
      return exact(BigInt(text));
    case 'float32':
    case 'float64':
      return Number(text);
    case 'decimal':
      return decimalBytes(schema, text);
    case 'text':
    case 'uuid':
      return text;
    case 'bytes':
      return Buffer.from(text, 'hex');
    case 'bits': {
      const digits = Math.ceil(precision / 8) * 2;
      return Buffer.from(BigInt(`0b${text}`).toString(16).padStart(digits, '0'), 'hex').reverse();
    }
    case 'date':
      return isIso ? `${text}Z` : exact(microsOf(text) / MICROS_IN_A_DAY);
    case 'datetime':
    case 'instant':
      return isIso ? `${isoOf(text)}Z` : inUnits(microsOf(text), schema.name!);
    case 'duration': {
      if (isIso) return `${text.replace(/^\d:/, '0$&')}Z`;
      const [, sign, hours, rest] = /^(-?)(\d+)(.*)$/.exec(text)!;
      const micros = BigInt(hours!) * 3_600_000_000n + microsOf(`1970-01-01 00${rest}`);
      return inUnits(sign ? -micros : micros, schema.name!);
    }
    default:
      return undefined;
  }
}

function isoOf(text: string): string {
  return text.includes(' ') ? text.replace(' ', 'T') : `${text}T00:00:00`;
}

function microsOf(text: string): bigint {
  const [seconds, fraction = ''] = isoOf(text).split('.');
  return BigInt(Date.parse(`${seconds}Z`)) * 1000n + BigInt(fraction.padEnd(6, '0'));
}

function inUnits(micros: bigint, logicalType: string): Value {
  if (logicalType.includes('.Nano')) return exact(micros * 1000n);
  return exact(logicalType.includes('.Micro') ? micros : micros / 1000n);
}

function exact(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}
