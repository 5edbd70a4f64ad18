import type { Schema } from './schema.js';

export const DECIMAL_NAME = 'org.apache.kafka.connect.data.Decimal';

/** A Decimal's bytes, which are its unscaled value in two's complement, in plain notation. */
export function decimalText(schema: Schema, bytes: Buffer): string {
  const scale = scaleOf(schema);
  const unscaled = unscaledOf(bytes);
  const digits = (unscaled < 0n ? -unscaled : unscaled).toString().padStart(scale + 1, '0');
  const plain = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
  return unscaled < 0n ? `-${plain}` : plain;
}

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
