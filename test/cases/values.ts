// One spelling for a value, whether it was selected from the server or found in a record.
import { isLosslessNumber, parse } from 'lossless-json';

export const quote = (name) => `\`${name.replaceAll('`', '``')}\``;

const text = (hex) => Buffer.from(hex, 'hex').toString();
const base64 = (hex) => Buffer.from(hex, 'hex').toString('base64');
const instant = (iso) => iso.replace(/(\.\d*?)0*Z$/, '$1Z').replace('.Z', 'Z');
const micros = (fraction = '') => BigInt(fraction.padEnd(6, '0'));

/** Microseconds since 1970, or undefined for a zero or impossible date. */
function epochMicros(value) {
  const [day, time = '00:00:00'] = value.split(' ');
  const millis = Date.parse(`${day}T${time.slice(0, 8)}Z`);
  if (Number.isNaN(millis) || !new Date(millis).toISOString().startsWith(day)) return undefined;
  return BigInt(millis) * 1000n + micros(time.split('.')[1]);
}

function durationMicros(value) {
  const [, minus, hours, minutes, seconds, fraction] = value.match(/(-?)(\d+):(\d+):(\d+)\.?(\d*)/);
  const whole = BigInt(hours * 3600 + minutes * 60 + Number(seconds));
  return String((whole * 1_000_000n + micros(fraction)) * (minus ? -1n : 1n));
}

function timestamp(unixTime) {
  const [seconds, fraction = ''] = unixTime.split('.');
  return instant(`${new Date(seconds * 1000).toISOString().slice(0, 19)}.${fraction}Z`);
}

function floats(hex) {
  return new Float32Array(Uint8Array.from(Buffer.from(hex, 'hex')).buffer).join();
}

/** For a column of information_schema: the SQL that reads it exactly, and how to spell the result. */
export function selected({ name, type, nullable, digits, bits }) {
  const column = quote(name);
  const asText = `HEX(CONVERT(${column} USING utf8mb4))`;
  const asBytes = `HEX(${column})`;
  const isNullable = nullable === 'YES';
  const date = (unit) => (hex) => {
    const since1970 = epochMicros(text(hex));
    if (since1970 === undefined) return isNullable ? null : '0';
    return String(since1970 / unit);
  };
  const bitField = (hex) =>
    Buffer.from(hex.padStart(Math.ceil(bits / 8) * 2, '0'), 'hex')
      .reverse()
      .toString('base64');

  if (/^(tiny|small|medium|big)?int$|year/.test(type)) return [`CONCAT(${column}+0)`, String];
  if (/float|double/.test(type)) return [`CONCAT(${column}+0e0)`, (n) => String(Number(n))];
  if (type === 'decimal') return [`CONCAT(${column})`, (n) => String(BigInt(n.replace('.', '')))];
  if (type === 'date') return [asText, date(86_400_000_000n)];
  if (type === 'datetime') return [asText, date(digits > 3 ? 1n : 1000n)];
  if (type === 'time') return [`CONCAT(${column})`, durationMicros];
  if (type === 'timestamp') {
    const spell = (n) => (Number(n) === 0 && isNullable ? null : timestamp(n));
    return [`CONCAT(UNIX_TIMESTAMP(${column}))`, spell];
  }
  if (type === 'bit') return [asBytes, bits === 1 ? String : bitField];
  if (type === 'vector') return [asBytes, floats];
  if (/binary|blob/.test(type)) return [asBytes, base64];
  if (/geom|point|line|polygon/.test(type)) {
    return [asBytes, (hex) => `${Buffer.from(hex, 'hex').readUInt32LE()}/${base64(hex.slice(8))}`];
  }
  return [asText, text];
}

/** For a field of a record's schema. */
export function delivered({ type, name = '' }, value) {
  if (value === null || value === undefined) return null;
  if (name.endsWith('.Decimal')) {
    const bytes = Buffer.from(value, 'base64');
    return String(BigInt.asIntN(bytes.length * 8, BigInt(`0x${bytes.toString('hex')}`)));
  }
  if (name.endsWith('.ZonedTimestamp')) return instant(value);
  if (name.includes('.geometry.')) return `${value.srid ?? 0}/${value.wkb}`;
  if (type === 'array') return value.map((item) => Math.fround(item.value)).join();
  if (type === 'boolean') return value ? '1' : '0';
  if (type === 'float') return String(Math.fround(value.value));
  if (type === 'double') return String(Number(value.value));
  return isLosslessNumber(value) ? value.value : value;
}

/** Keeps every digit of a number, and a field named `__proto__`, which becomes `_proto_`. */
export function parseRecord(line) {
  return parse(line.replaceAll('"__proto__"', '"_proto_"'));
}
