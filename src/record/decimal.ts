import type { Schema } from './schema.js';

export const DECIMAL_NAME = 'org.apache.kafka.connect.data.Decimal';

/** A Decimal's bytes, which are its unscaled value in two's complement, in plain notation. */
export function decimalText(schema: Schema, bytes: Buffer): string {
  const scale = Number(schema.parameters?.scale ?? 0);
  const unscaled = BigInt.asIntN(bytes.length * 8, BigInt(`0x0${bytes.toString('hex')}`));
  const digits = (unscaled < 0n ? -unscaled : unscaled).toString().padStart(scale + 1, '0');
  const plain = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
  return unscaled < 0n ? `-${plain}` : plain;
}
