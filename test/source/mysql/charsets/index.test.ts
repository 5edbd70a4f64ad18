import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FatalError } from '../../../../src/errors.js';
import { catchValue } from '../../../../src/record/values.js';
import { decodeText, textDecoder } from '../../../../src/source/mysql/charsets/index.js';
import { LEGACY_SETS } from '../../../../src/source/mysql/charsets/legacy-sets.js';
import { WIDE_SETS } from '../../../../src/source/mysql/charsets/wide.js';

test.each([
  ['latin1', '636166e92080', 'café €'],
  ['utf8mb4', 'efbbbf61', '\ufeffa'],
  ['utf16', 'feff0061', '\ufeffa'],
  ['utf16le', 'fffe3dd800de', '\ufeff😀'],
  ['swe7', '7b7c7d', 'äöå'],
  ['sjis', '955c5c', '表\\'],
  ['gb18030', '9439fc36', '😀'],
])('%s %s is %s', (charset, hex, text) => {
  expect(decodeText(charset, Buffer.from(hex, 'hex'))).toBe(text);
});

test.each([
  ['a code that the server has no character for', 'sjis', '87403f', '\ufffd?'],
  ['half a code before a quote', 'gbk', 'b027', "\ufffd'"],
  ['half a code at the end', 'ujis', '61a4', 'a\ufffd'],
  ['half a surrogate pair', 'utf16', 'd83d0061', '\ufffda'],
  ['a number past Unicode', 'utf32', '00110000', '\ufffd'],
])('marks %s', (_, charset, hex, text) => {
  expect(decodeText(charset, Buffer.from(hex, 'hex'))).toBe(text);
});

test.each([10, 1000])('lends %i bytes of ASCII without copying them', (size) => {
  const cell = Buffer.concat([Buffer.of(0xe9), Buffer.alloc(size, 'a'), Buffer.of(0xe9)]);
  const calls = [];
  textDecoder('latin1')(cell, 1, size + 1, { utf8: (...call) => calls.push(call) });
  expect(calls).toEqual([[cell, 1, size + 1]]);
  expect(decodeText('latin1', cell.subarray(1))).toBe(`${'a'.repeat(size)}é`);
});

test('the bytes around a cell never change its text', () => {
  const charset = fc.constantFrom(...LEGACY_SETS.keys(), ...WIDE_SETS.keys());
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0x8f, 0x81, 0x30, 0xa1, 0xd8, 0xdc, 0));
  const bytes = fc.array(byte).map((values) => Buffer.from(values));
  fc.assert(
    fc.property(charset, bytes, bytes, bytes, (name, head, cell, tail) => {
      const row = Buffer.concat([head, cell, tail]);
      const end = head.length + cell.length;
      const text = catchValue((writer) => textDecoder(name)(row, head.length, end, writer));
      expect(text).toBe(decodeText(name, cell));
    }),
    { seed: 4, numRuns: 5000 },
  );
});

test.each(['ebcdic', 'constructor'])('refuses the unknown set %s', (charset) => {
  expect(() => textDecoder(charset)).toThrow(FatalError);
  expect(() => textDecoder(charset)).toThrow(`"${charset}"`);
});
