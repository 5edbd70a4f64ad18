// A column's DEFAULT literal, read as the server reads it in each kind of context.
import type { ColumnDefault } from '../schema/definitions.js';

const NUMBER = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d{1,3}))?$/i;

/** The literal times 10^scale, rounded half away from zero. */
export function scaledDefault(declared: ColumnDefault, scale: number): bigint | undefined {
  const parts = NUMBER.exec(numberText(declared) ?? '');
  if (!parts?.[2] && !parts?.[3]) return undefined;
  const [, sign, whole = '', fraction = '', exponent = '0'] = parts;
  const shift = scale + Number(exponent) - fraction.length;
  const digits = BigInt(whole + fraction);
  const unit = 10n ** BigInt(Math.abs(shift));
  const size = shift >= 0 ? digits * unit : (digits + unit / 2n) / unit;
  return sign === '-' ? -size : size;
}

export function floatDefault(declared: ColumnDefault): number | undefined {
  const value = Number(numberText(declared));
  return Number.isFinite(value) ? value : undefined;
}

export function bytesDefault(declared: ColumnDefault): Buffer | undefined {
  if (declared.kind === 'now') return undefined;
  if (declared.kind === 'string') return Buffer.from(declared.text);
  if (declared.kind === 'number') return Buffer.from(printedNumber(numberText(declared)!));
  const size = Math.ceil(declared.text.length / (declared.kind === 'hex' ? 2 : 8));
  const hex = BigInt(numberText(declared)!).toString(16);
  return Buffer.from(hex.padStart(size * 2, '0'), 'hex');
}

/** A number in a text column is stored as the server prints it, not as it was written. */
function printedNumber(text: string): string {
  if (/e/i.test(text)) return String(Number(text)).replace('+', '');
  return text
    .replace(/^\+?(-?)0*(\d*)/, (_, sign, whole) => `${sign}${whole || '0'}`)
    .replace(/\.$/, '');
}

function numberText(declared: ColumnDefault): string | undefined {
  switch (declared.kind) {
    case 'now':
      return undefined;
    case 'hex':
      return BigInt(`0x0${declared.text}`).toString();
    case 'bits':
      return BigInt(`0b0${declared.text}`).toString();
    default:
      return { TRUE: '1', FALSE: '0' }[declared.text] ?? declared.text.trim();
  }
}
