// One spelling for a value, whether it is about to be bound or has been read from the target.
import type { ColumnKind } from './columns.js';

const JSON_TOKENS = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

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
