import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../../../src/bytes/byte-writer.js';
import {
  groupWidths,
  packedDecimalSize,
  writePackedDecimalText,
  writePackedUnscaled,
  writeUnscaledBytes,
} from '../../../../src/source/mysql/columns/decimal-bytes.js';

const RUNS = { seed: 4, numRuns: 3000 };

function written(write) {
  const out = new ByteWriter(1);
  out.byte(0x31);
  write(out);
  return out.copy(1);
}

function unpack(bytes, precision, scale) {
  const cell = Buffer.concat([Buffer.of(0xff), bytes]);
  return written((out) => writePackedDecimalText(cell, 1, precision, scale, out)).toString();
}

function unscaledHex(text) {
  const cell = Buffer.from(`9${text}9`);
  return written((out) => writeUnscaledBytes(cell, 1, cell.length - 1, out)).toString('hex');
}

function pack(isNegative, whole, fraction) {
  const groups = [
    ...(whole.match(/\d{1,9}(?=(\d{9})*$)/g) ?? []),
    ...(fraction.match(/\d{1,9}/g) ?? []),
  ];
  const hex = groups.map((group) => {
    const size = Math.min(4, Math.ceil(group.length / 2));
    return Number(group)
      .toString(16)
      .padStart(size * 2, '0');
  });
  const bytes = Buffer.from(hex.join(''), 'hex').map((byte) => (isNegative ? ~byte : byte));
  bytes[0] ^= 0x80;
  return bytes;
}

function packedHex(isNegative, whole, fraction) {
  const widths = groupWidths(whole.length + fraction.length, fraction.length);
  const cell = pack(isNegative, whole, fraction);
  return written((out) => writePackedUnscaled(cell, 0, widths, out)).toString('hex');
}

function twosComplementHex(value) {
  let size = 1;
  while (BigInt.asIntN(size * 8, value) !== value) size++;
  return BigInt.asUintN(size * 8, value)
    .toString(16)
    .padStart(size * 2, '0');
}

const digitRun = fc.oneof(
  fc.stringMatching(/^[0-9]{1,9}$/),
  fc.constantFrom('000000000', '999999999'),
);

const decimal = fc
  .tuple(fc.boolean(), fc.array(digitRun, { minLength: 1 }), fc.nat(38))
  .map(([isNegative, runs, scale]) => {
    const digits = runs.join('').slice(0, 65);
    const point = Math.max(0, digits.length - scale);
    return { isNegative, whole: digits.slice(0, point), fraction: digits.slice(point) };
  });

const textOf = (isNegative, whole, fraction) =>
  `${isNegative ? '-' : ''}${whole}${fraction && '.'}${fraction}`;

test.each([
  ['810dfb38d204d2', 14, 4, '1234567890.1234'],
  ['7ef204c72dfb2d', 14, 4, '-1234567890.1234'],
  ['80', 1, 0, '0'],
  ['7e', 2, 2, '-0.01'],
])('unpacks %s', (hex, precision, scale, text) => {
  expect(unpack(Buffer.from(hex, 'hex'), precision, scale)).toBe(text);
});

test('unpacks any precision and scale', () => {
  fc.assert(
    fc.property(decimal, ({ isNegative, whole, fraction }) => {
      const bytes = pack(isNegative, whole, fraction);
      const precision = whole.length + fraction.length;
      expect(packedDecimalSize(precision, fraction.length)).toBe(bytes.length);
      expect(unpack(bytes, precision, fraction.length)).toBe(
        textOf(isNegative, BigInt(whole), fraction),
      );
    }),
    RUNS,
  );
});

test.each([
  ['e4', 2, 0],
  ['8080000000', 10, 9],
])('refuses %s, which holds more than digits can', (hex, precision, scale) => {
  expect(() => unpack(Buffer.from(hex, 'hex'), precision, scale)).toThrow('damaged');
});

test("gives the shortest two's complement of any unscaled value", () => {
  fc.assert(
    fc.property(decimal, ({ isNegative, whole, fraction }) => {
      const value = BigInt(textOf(isNegative, whole + fraction, ''));
      expect(unscaledHex(textOf(isNegative, whole, fraction))).toBe(twosComplementHex(value));
      expect(packedHex(isNegative, whole, fraction)).toBe(twosComplementHex(value));
    }),
    RUNS,
  );
});

test('and on both sides of every power of two', () => {
  for (let power = 1n; power < 10n ** 65n; power *= 2n) {
    for (const value of [power - 1n, power, power + 1n].flatMap((size) => [size, -size])) {
      expect(unscaledHex(String(value))).toBe(twosComplementHex(value));
      const digits = String(value).replace('-', '');
      expect(packedHex(value < 0n, digits, '')).toBe(twosComplementHex(value));
    }
  }
});

test('refuses far more digits than a column has', () => {
  expect(() => unscaledHex('9'.repeat(200))).toThrow('more than 65 digits');
});
