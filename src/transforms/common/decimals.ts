import { DECIMAL_NAME } from '../../record/decimal.js';
import type { Schema } from '../../record/schema.js';

export function isDecimal({ name }: Schema): boolean {
  return name === DECIMAL_NAME;
}

export function scaleOf({ parameters }: Schema): number {
  return Number(parameters?.scale ?? 0);
}

export function unscaledOf(bytes: Buffer): bigint {
  return BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`));
}

/** Undefined unless the text is a plain number that the schema's scale holds exactly. */
export function decimalBytes(schema: Schema, text: string): Buffer | undefined {
  const scale = scaleOf(schema);
  const [, whole, fraction = ''] = /^([+-]?\d+)(?:\.(\d*?)0*)?$/.exec(text) ?? [];
  if (whole === undefined || fraction.length > scale) return undefined;
  const unscaled = BigInt(whole + fraction.padEnd(scale, '0'));
  let size = 1;
  while (BigInt.asIntN(size * 8, unscaled) !== unscaled) size++;
  const hex = BigInt.asUintN(size * 8, unscaled).toString(16);
  return Buffer.from(hex.padStart(size * 2, '0'), 'hex');
}
