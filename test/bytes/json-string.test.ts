import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ByteWriter } from '../../src/bytes/byte-writer.js';
import { CONNECT_JSON, MYSQL_JSON, MYSQL_JSON_IN_CONNECT } from '../../src/bytes/json-dialects.js';
import { writeJsonString } from '../../src/bytes/json-string.js';

const edges = fc.constantFrom(
  '"',
  '\\',
  '\n',
  '\0',
  '\x1f',
  ' ',
  '!',
  '#',
  '[',
  ']',
  '\x7f',
  'é',
  '값',
  '힣',
  '\uffff',
  '😀',
);
const texts = fc.string({
  unit: fc.oneof(edges, fc.constant('plain'), fc.string({ unit: 'binary', maxLength: 1 })),
  maxLength: 40,
  size: 'max',
});

function written(dialect, text) {
  const out = new ByteWriter(1);
  const source = Buffer.from(`"${text}"`);
  writeJsonString(out, dialect, source, 1, source.length - 1);
  return out.copy().toString();
}

test("MySQL's dialect escapes what JSON.stringify does, wherever in a word it falls", () => {
  const property = fc.property(texts, (text) => {
    expect(written(MYSQL_JSON, text)).toBe(JSON.stringify(text));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("Connect's dialect escapes surrogates too, and means the same", () => {
  const property = fc.property(texts, (text) => {
    const json = written(CONNECT_JSON, text);
    expect(JSON.parse(json)).toBe(text);
    expect(json).not.toMatch(/[\u{10000}-\u{10ffff}]/u);
  });
  fc.assert(property, { seed: 2, numRuns: 2000 });
});

test("Connect's hex digits are upper case, and no other letters become so", () => {
  expect(written(CONNECT_JSON, '\x1f\\u001f\n😀')).toBe(String.raw`"\u001F\\u001f\n\uD83D\uDE00"`);
});

test("the nested dialect spells in one pass what MySQL's and then Connect's would", () => {
  const runs = fc.tuple(edges, fc.nat(50)).map(([edge, count]) => edge.repeat(count));
  const property = fc.property(fc.oneof(texts, runs), (text) => {
    const twice = written(CONNECT_JSON, written(MYSQL_JSON, text));
    expect(`"${written(MYSQL_JSON_IN_CONNECT, text)}"`).toBe(twice);
  });
  fc.assert(property, { seed: 4, numRuns: 2000 });
});

test('a character that is cut short or malformed takes no byte of what follows it', () => {
  const byte = fc.constantFrom(0x41, 0x80, 0x8f, 0xbf, 0xf1, 0xf4, 0xf8, 0xff, 0xed);
  const start = fc.tuple(fc.constantFrom(0xed, 0xf0, 0xf1, 0xff), fc.array(byte, { maxLength: 1 }));
  const after = fc.array(byte, { minLength: 9 });
  const property = fc.property(start, fc.constantFrom('', 'abc'), after, (cut, rest, after) => {
    const text = Buffer.concat([Buffer.from('caf'), Buffer.from(cut.flat()), Buffer.from(rest)]);
    const out = new ByteWriter(1);
    writeJsonString(out, CONNECT_JSON, Buffer.concat([text, Buffer.from(after)]), 0, text.length);
    expect(out.copy().toString('latin1')).toBe(`"${text.toString('latin1')}"`);
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});

test.each(['f0808080', 'f4908080', 'f8908080'])('%s is not turned into a character', (hex) => {
  const out = new ByteWriter();
  writeJsonString(out, CONNECT_JSON, Buffer.from(hex, 'hex'), 0, 4);
  expect(out.copy().toString('hex')).toBe(`22${hex}22`);
});

test('what follows a string in its buffer stays out of it, among many buffers', () => {
  const sources = [64, 5000, 5001, 5002, 5003, 5004, 2 << 20].map((size) => Buffer.alloc(size * 2));
  const property = fc.property(fc.constantFrom(...sources), texts, texts, (source, text, rest) => {
    const end = source.write(text);
    source.write(rest, end);
    const out = new ByteWriter(1);
    writeJsonString(out, MYSQL_JSON, source, 0, end);
    expect(out.copy().toString()).toBe(JSON.stringify(source.toString('utf8', 0, end)));
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
});
