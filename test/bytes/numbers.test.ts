import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../src/bytes/byte-writer.js';
import { int64Of, thousandfold, writeBigint, writeShortFraction } from '../../src/bytes/numbers.js';

const SEEDED = { seed: 7, numRuns: 5000 };

function written(write) {
  const out = new ByteWriter(1);
  return write(out) === false ? undefined : out.copy().toString();
}

test('a bigint is printed as the runtime prints it', () => {
  const edges = [0n, 10n ** 9n, 10n ** 18n, 2n ** 32n, 2n ** 63n, 2n ** 64n].flatMap((edge) =>
    [-1n, 0n, 1n].flatMap((step) => [[edge + step], [-edge + step]]),
  );
  const anySize = fc.nat(70).chain((bits) => fc.bigInt(-(2n ** BigInt(bits)), 2n ** BigInt(bits)));
  fc.assert(
    fc.property(anySize, (value) => {
      expect(written((out) => writeBigint(out, value))).toBe(String(value));
    }),
    { ...SEEDED, examples: edges },
  );
});

test('two halves make the 64-bit integer', () => {
  fc.assert(
    fc.property(fc.integer(), fc.integer(), (high, low) => {
      expect(int64Of(high, low)).toBe((BigInt(high) << 32n) + BigInt(low >>> 0));
    }),
    SEEDED,
  );
});

test('microseconds become nanoseconds exactly', () => {
  fc.assert(
    fc.property(fc.maxSafeNat(), (micros) => {
      expect(thousandfold(micros)).toBe(BigInt(micros) * 1000n);
    }),
    SEEDED,
  );
});

test('a short fraction has the digits that the runtime gives it', () => {
  const short = fc
    .tuple(fc.integer({ min: -(10 ** 15), max: 10 ** 15 }), fc.nat(14), fc.nat(17))
    .map(([digits, dropped, places]) => Number(`${Math.trunc(digits / 10 ** dropped)}e-${places}`));
  fc.assert(
    fc.property(fc.oneof(short, fc.double()), (value) => {
      const text = Number.isInteger(value) ? `${value}.0` : `${value}`;
      const isPlain = Math.abs(value) >= 0.001 && /^-?\d{1,7}\.\d+$/.test(text);
      const isShort = isPlain && text.replace(/^-?0?|\./g, '').length <= 15;
      expect(written((out) => writeShortFraction(out, value))).toBe(isShort ? text : undefined);
    }),
    {
      ...SEEDED,
      examples: [[0.001], [9999999.99999999], [1e7], [-0], [0.1 + 0.2], [0.999999999999999]],
    },
  );
});
