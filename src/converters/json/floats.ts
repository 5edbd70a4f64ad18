// Floating-point numbers as Java prints them, which is what Debezium's consumers have seen.

const POWERS_OF_TEN = Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

export function float64Text(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e-3 && size < 1e7) return Number.isInteger(value) ? `${value}.0` : `${value}`;
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  if (!Number.isFinite(value)) return `"${value}"`;
  const shortest = value.toExponential();
  // Java prints at least two digits, and the nearest two: 4.9E-324, not 5.0E-324.
  const text = shortest.includes('.') ? shortest : value.toExponential(1);
  return text.replace(/e\+?/, 'E');
}

/** The fewest digits that read back as the same float32. */
export function float32Text(value: number): string {
  if (value === 0 || !Number.isFinite(value)) return float64Text(value);
  const single = Math.fround(value);
  const magnitude = Math.floor(Math.log10(Math.abs(single)));
  // Six digits survive a float32 that is not subnormal, so shorter spellings end in zeros.
  for (let digits = magnitude < -37 ? 2 : 6; digits < 9; digits++) {
    const scale = POWERS_OF_TEN[digits - 1 - magnitude];
    const rounded = scale ? Math.round(single * scale) / scale : Number(single.toPrecision(digits));
    if (Math.fround(rounded) === single) return float64Text(rounded);
  }
  return float64Text(Number(single.toPrecision(9)));
}
