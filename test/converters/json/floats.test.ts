import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bigDecimalText, float32Text, float64Text } from '../../../src/converters/json/floats.js';

const finite = { noNaN: true, noDefaultInfinity: true };

// The spellings are those of Java 19 and later.
test.each(
  [
    [
      '0.0',
      '-0.0',
      '1.0',
      '1.1',
      '100.0',
      '0.001',
      '9.9E-4',
      '9999999.0',
      '1.0E7',
      '-3.4028235E38',
    ],
    // Subnormal.
    ['1.4E-45', '2.8E-45', '9.8E-45', '1.0E-40'],
    // Halfway between two spellings, where the even one wins.
    ['2903767.2', '-3175546.8', '7704.1562', '2.4414062E-4'],
    // Powers of two, where the nearest spelling of that length is another float.
    ['1.2621775E-29', '1.5474251E26'],
  ].flat(),
)('the float32 %s', (text) => {
  expect(float32Text(Math.fround(Number(text)))).toBe(text);
});

test.each([
  '0.1',
  '123456.789',
  '1.0E21',
  '1.0E-5',
  '4.9E-324',
  '9.9E-324',
  '1.7976931348623157E308',
])('the float64 %s', (text) => {
  expect(float64Text(Number(text))).toBe(text);
});

test('every finite number reads back as itself', () => {
  const readsBack = (single, double) => {
    expect(Math.fround(JSON.parse(float32Text(single)))).toBe(single);
    expect(JSON.parse(float64Text(double))).toBe(double);
  };
  fc.assert(fc.property(fc.float(finite), fc.double(finite), readsBack), {
    seed: 1,
    numRuns: 5000,
  });
});

test('what JSON has no number for is a string', () => {
  expect([Number.NaN, -Infinity].map(float32Text)).toEqual(['"NaN"', '"-Infinity"']);
});

test.each([
  ['0.000000', '0.000000'],
  ['0.000001', '0.000001'],
  ['0.0000000', '0E-7'],
  ['-0.000000120', '-1.20E-7'],
  ['1.00000001', '1.00000001'],
])('the decimal %s is the number %s', (plain, text) => {
  expect(bigDecimalText(plain)).toBe(text);
});
