// Floating-point numbers as Java prints them, which is what Debezium's consumers have seen.

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

export function float64Text(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : `${value}`;
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (!Number.isFinite(value)) return `"${value}"`;
  const [digits, exponent] = value.toExponential().split('e') as [string, string];
  return `${digits.includes('.') ? digits : `${digits}.0`}E${Number(exponent)}`;
}

/** The fewest digits that read back as the same float32. */
export function float32Text(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return float64Text(value);
  const single = Math.fround(value);
  const magnitude = Math.floor(Math.log10(Math.abs(single)));
  // Six digits always survive a float32, so shorter spellings show up as trailing zeros.
  for (let digits = 6; digits < 9; digits++) {
    const scale = POWERS_OF_TEN[digits - 1 - magnitude];
    const rounded = scale ? Math.round(single * scale) / scale : Number(single.toPrecision(digits));
    if (Math.fround(rounded) === single) return float64Text(rounded);
  }
  return float64Text(Number(single.toPrecision(9)));
}
