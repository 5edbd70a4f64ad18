import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeBase64 } from '../../src/bytes/base64.js';
import { ByteWriter, Fragment } from '../../src/bytes/byte-writer.js';

/** After one byte and in the smallest buffer, so that every write is unaligned and has to grow. */
function written(write) {
  const out = new ByteWriter(1);
  out.byte(0);
  write(out);
  return out.copy(1);
}

test('integers print as JavaScript prints them', () => {
  const nearPowers = Array.from({ length: 16 }, (_, n) => [
    10 ** n - 1,
    10 ** n,
    -(10 ** n),
  ]).flat();
  const integers = fc.oneof(fc.maxSafeInteger(), fc.integer(), fc.constantFrom(...nearPowers));
  const property = fc.property(integers, (value) => {
    expect(written((out) => out.decimal(value)).toString()).toBe(String(value));
  });
  fc.assert(property, {
    seed: 1,
    numRuns: 2000,
    examples: [[8_999_999_999_999_999], [8_999_999_999_999_999 + 1e8]],
  });
});

test.each([2 ** 53, 1e16, -(2 ** 63)])(
  '%d keeps all its digits, though it is not safe',
  (value) => {
    expect(written((out) => out.decimal(value)).toString()).toBe(BigInt(value).toString());
  },
);

test('digits are padded to any width', () => {
  const property = fc.property(fc.integer({ min: 1, max: 9 }), fc.nat(), (width, any) => {
    const value = any % 10 ** width;
    expect(written((out) => out.digits(value, width)).toString()).toBe(
      String(value).padStart(width, '0'),
    );
  });
  fc.assert(property, { seed: 2, numRuns: 500 });
});

test('fragments and ranges keep every byte, also those that spell a NaN', () => {
  const property = fc.property(fc.uint8Array({ maxLength: 200, size: 'max' }), (array) => {
    const bytes = Buffer.from(array);
    expect(written((out) => out.fragment(new Fragment(bytes)))).toEqual(bytes);
    expect(written((out) => out.bytes(bytes, Math.min(2, bytes.length)))).toEqual(
      bytes.subarray(2),
    );
    const other = new ByteWriter(1);
    other.bytes(bytes);
    expect(written((out) => out.bytesOf(other, Math.min(2, other.length), other.length))).toEqual(
      bytes.subarray(2),
    );
  });
  const signallingNan = Uint8Array.of(1, 0, 0, 0, 0, 0, 0xf0, 0x7f);
  fc.assert(property, { seed: 3, numRuns: 300, examples: [[signallingNan]] });
});

test('text is UTF-8', () => {
  const property = fc.property(fc.string({ unit: 'binary', maxLength: 80 }), (text) => {
    expect(written((out) => out.text(text))).toEqual(Buffer.from(text));
  });
  fc.assert(property, { seed: 4, examples: [['plain'], ['é'], ['\u0100']] });
});

test("base64 of any range is Node's own", () => {
  const property = fc.property(fc.uint8Array({ maxLength: 130, size: 'max' }), (array) => {
    const framed = Buffer.from([0xff, ...array, 0xff]);
    expect(written((out) => writeBase64(out, framed, 1, framed.length - 1)).toString()).toBe(
      Buffer.from(array).toString('base64'),
    );
  });
  fc.assert(property, {
    seed: 5,
    numRuns: 500,
    examples: [[new Uint8Array(100_001).map((_, at) => at % 251)]],
  });
});
