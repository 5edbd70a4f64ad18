// From the comparable text of a key's column back to the value of its field.
import { decimalBytes, type Field, type Value } from '../../src/index.js';
import { columnFor } from './columns.js';

const MICROS_IN_A_DAY = 86_400_000_000n;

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
