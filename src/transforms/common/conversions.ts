// Between Connect's primitive types. No message here quotes a value.
import { float32Text, float64Text } from '../../converters/json/floats.js';
import { decimalText, isDecimal } from '../../record/decimal.js';
import type { PrimitiveType, Schema, Value } from '../../record/schema.js';
import { DAY_MS, CONNECT_DATE, CONNECT_TIME, CONNECT_TIMESTAMP } from './time.js';

export type CastType = Exclude<PrimitiveType, 'bytes'>;
type Convert = (value: NonNullable<Value>) => Value;
type Scalar = boolean | number | bigint | string;

const WHOLE_NUMBER = /^[+-]?\d+$/;
const NUMBER = /^\s*[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?\s*$/i;

/** Converts as Kafka's Cast does, except that a number that does not fit is an error. */
export function conversion(from: Schema, to: CastType): Convert {
  const isScalar = from.type !== 'struct' && from.type !== 'array' && from.type !== 'map';
  if (isScalar && to === 'string') return toText(from);
  if (isDecimal(from)) {
    const convert = fromScalar(to);
    const keepsFraction = to.startsWith('float');
    return (value) => {
      const text = decimalText(from, value as Buffer);
      return convert(keepsFraction ? text : BigInt(text.split('.')[0]!));
    };
  }
  if (!isScalar || from.type === 'bytes') throw new Error(`${from.type} cannot become ${to}.`);
  return fromScalar(to) as Convert;
}

function toText(from: Schema): Convert {
  if (isDecimal(from)) return (value) => decimalText(from, value as Buffer);
  const iso = (millis: number): string => new Date(millis).toISOString();
  if (from.name === CONNECT_DATE) return (days) => iso(Number(days) * DAY_MS).slice(0, 10);
  if (from.name === CONNECT_TIME) return (millis) => iso(Number(millis)).slice(11);
  if (from.name === CONNECT_TIMESTAMP)
    return (millis) => iso(Number(millis)).replace('T00:00:00.000Z', '');
  if (from.type === 'bytes') return (value) => (value as Buffer).toString('base64');
  if (from.type === 'float32') return (value) => float32Text(value as number);
  if (from.type === 'float64') return (value) => float64Text(value as number);
  return (value) => (value as Scalar).toString();
}

function fromScalar(to: CastType): (value: Scalar) => Value {
  if (to === 'boolean') {
    return (value) =>
      typeof value === 'string' ? value.toLowerCase() === 'true' : Math.trunc(Number(value)) !== 0;
  }
  const tooLarge = (): Error => new Error(`the number does not fit ${to}. Choose a wider type.`);
  if (to === 'float32' || to === 'float64') {
    return (value) => {
      if (typeof value === 'string' && !NUMBER.test(value)) throw notA('number');
      const result = to === 'float32' ? Math.fround(Number(value)) : Number(value);
      if (!Number.isFinite(result)) throw tooLarge();
      return result;
    };
  }
  const bits = Number(to.slice('int'.length));
  const limit = 2 ** Math.min(bits - 1, 52);
  return (value) => {
    if (typeof value === 'string' && !WHOLE_NUMBER.test(value)) throw notA('whole number');
    const small = Math.trunc(Number(value));
    if (small >= -limit && small < limit) return small + 0;
    if (!Number.isFinite(small)) throw tooLarge();
    const exact = BigInt(typeof value === 'number' ? small : value);
    if (BigInt.asIntN(bits, exact) !== exact) throw tooLarge();
    return exact;
  };
}

function notA(kind: string): Error {
  return new Error(`the text is not a ${kind}.`);
}
