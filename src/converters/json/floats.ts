// Fractions as Java prints them, which is what Debezium's consumers have seen.
import { POWERS_OF_TEN, shortestText } from '../../bytes/numbers.js';

export function float64Text(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7)
    return Number.isInteger(value) ? `${value}.0` : shortestText(value);
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (!Number.isFinite(value)) return `"${value}"`;
  const shortest = value.toExponential();
  // Java prints at least two digits, and the nearest two: 4.9E-324, not 5.0E-324.
  const text = shortest.includes('.') ? shortest : value.toExponential(1);
  return text.replace(/e\+?/, 'E');
}

export function float32Text(value: number): string {
  return float64Text(shortestFloat32(value));
}

/** The number with the fewest digits that reads back as the same float32, and of those the nearest. */
export function shortestFloat32(value: number): number {
  const single = Math.fround(value);
  if (single === 0 || !Number.isFinite(single)) return single;
  const size = Math.abs(single);
  const magnitude = Math.floor(Math.log10(size));
  // Six digits survive a float32 that is not subnormal, so shorter spellings end in zeros.
  for (let digits = magnitude < -37 ? 2 : 6; ; digits++) {
    const power = digits - 1 - magnitude;
    const scaled = shifted(size, power);
    let nearest = Math.round(scaled);
    if (nearest - scaled === 0.5 && nearest % 2 === 1) nearest--;
    let candidate = shifted(nearest, -power);
    // At a power of two, the gap to the next float is wider above than below.
    if (Math.fround(candidate) < size) candidate = shifted(nearest + 1, -power);
    if (Math.fround(candidate) === size) return Math.sign(single) * candidate;
  }
}

/** Times ten to the power; exactly rounded if the value is a whole number. */
function shifted(value: number, power: number): number {
  const scale = POWERS_OF_TEN[Math.abs(power)];
  if (scale) return power < 0 ? value / scale : value * scale;
  return Number.isSafeInteger(value) ? Number(`${value}e${power}`) : value * 10 ** power;
}

/** A BigDecimal prints what is below a millionth with an exponent. */
export function bigDecimalText(plain: string): string {
  const [, sign, zeros, first, rest] = /^(-?)0\.(0{6,})(\d)(\d*)$/.exec(plain) ?? [];
  if (zeros === undefined) return plain;
  return `${sign}${first}${rest ? `.${rest}` : ''}E-${zeros.length + 1}`;
}
