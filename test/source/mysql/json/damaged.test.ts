import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { ByteWriter } from '../../../../src/bytes/byte-writer.js';
import { CONNECT_JSON } from '../../../../src/bytes/json-dialects.js';
import { writeJsonString } from '../../../../src/bytes/json-string.js';
import { printPatchedJson } from '../../../../src/source/mysql/json/patch.js';
import { printJson, printJsonAsString } from '../../../../src/source/mysql/json/print.js';
import { startDocuments } from './logged-documents.js';

/** Only fixed words, so no row data. */
const CLEAR_ERROR = /^A (binary JSON|DECIMAL) value is damaged[a-z: ]*\.$/;

let docs;
let before;
let diffs;

beforeAll(async () => {
  docs = await startDocuments('8.4');
  await docs.insert(`JSON_OBJECT('SECRET 1', JSON_ARRAY(1, 70000, 5000000000, 1.5e0, 2.50, NULL),
    'B', JSON_OBJECT('C', NOW(), 'D', x'00ff', 'E', CURTIME()), 'F', REPEAT('SECRET', 30))`);
  ({ before, diffs } = await docs.update(`JSON_REMOVE(JSON_SET(doc,
    '$."SECRET 1"[last]', JSON_ARRAY('SECRET'), '$.B.G', 1.5), '$.B.D')`));
});

afterAll(() => docs?.stop());

/** The size of the text, or the message of the error. */
function outcomeOf(document, changes) {
  const out = new ByteWriter();
  try {
    if (changes) printPatchedJson(document, changes, out);
    else printJson(document, 0, document.length, out);
    return out.length;
  } catch (error) {
    return error.message;
  }
}

const isAcceptable = (outcome) =>
  typeof outcome === 'number'
    ? outcome < 8 * (before.length + diffs.length)
    : CLEAR_ERROR.test(outcome);

/** Small arrays, each of which holds the next one `copies` times over. */
function nestedArrays(depth, copies) {
  const headerSize = 4 + copies * 3;
  const headers = Array.from({ length: depth }, (_, level) => {
    const header = Buffer.alloc(headerSize);
    header.writeUInt16LE(copies, 0);
    header.writeUInt16LE((depth - level) * headerSize + 4, 2);
    for (let at = 4; at < headerSize; at += 3) header.set([2, headerSize], at);
    return header;
  });
  return Buffer.concat([Buffer.of(2), ...headers, Buffer.of(0, 0, 4, 0)]);
}

test('a document that is cut short is refused, even with its other bytes in the buffer', () => {
  for (let end = 1; end < before.length; end++) {
    expect(() => printJson(before, 0, end, new ByteWriter())).toThrow(CLEAR_ERROR);
  }
});

test('diffs that are cut short are refused, except between two of them', () => {
  const outcomes = Array.from(diffs, (_, end) => outcomeOf(before, diffs.subarray(0, end)));
  expect(outcomes.filter((outcome) => !CLEAR_ERROR.test(outcome))).toHaveLength(3);
});

test('changed bytes give a bounded text or a clear error', () => {
  const changes = fc.array(fc.tuple(fc.nat(200), fc.nat(255)), { maxLength: 3 });
  const mutate = (bytes, list) => {
    const copy = Buffer.from(bytes);
    for (const [at, byte] of list) copy[at % copy.length] = byte;
    return copy;
  };
  fc.assert(
    fc.property(changes, changes, (inDocument, inDiffs) => {
      const document = mutate(before, inDocument);
      expect(outcomeOf(document)).toSatisfy(isAcceptable);
      expect(outcomeOf(document, mutate(diffs, inDiffs))).toSatisfy(isAcceptable);
    }),
    { seed: 4, numRuns: 10000 },
  );
});

test('changed bytes that still print make one JSON string of the same text', () => {
  const property = fc.property(fc.nat(before.length - 1), fc.nat(255), (at, byte) => {
    const document = Buffer.from(before).fill(byte, at, at + 1);
    fc.pre(typeof outcomeOf(document) === 'number');
    const [text, string, escaped] = [new ByteWriter(), new ByteWriter(1), new ByteWriter()];
    printJson(document, 0, document.length, text);
    printJsonAsString(document, 0, document.length, string);
    writeJsonString(escaped, CONNECT_JSON, text.buffer, 0, text.length);
    expect(string.copy()).toEqual(escaped.copy());
    expect(JSON.parse(string.copy().toString())).toBeTypeOf('string');
  });
  fc.assert(property, { seed: 5, numRuns: 3000 });
});

test('values that share their bytes cannot multiply the text', () => {
  expect(outcomeOf(nestedArrays(90, 1))).toBe(182);
  expect(outcomeOf(nestedArrays(90, 2))).toMatch('its values overlap');
});

test('nesting cannot overflow the stack', () => {
  expect(outcomeOf(nestedArrays(9000, 1))).toMatch('nested too deeply');
  const path = Buffer.from(`$${'[0]'.repeat(8000)}`);
  const removal = Buffer.concat([Buffer.of(2, 0xfc, path.length, path.length >> 8), path]);
  expect(outcomeOf(nestedArrays(9000, 1), removal)).toMatch('nested too deeply');
});

test('diffs for another document are refused', () => {
  expect(outcomeOf(nestedArrays(2, 1), diffs)).toMatch('does not fit');
});
