import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ByteWriter } from '../../../../src/bytes/byte-writer.js';
import { CONNECT_JSON } from '../../../../src/bytes/json-dialects.js';
import { writeJsonString } from '../../../../src/bytes/json-string.js';
import { JsonWriter } from '../../../../src/converters/json/writer.js';
import { jsonCodec } from '../../../../src/source/mysql/columns/strings.js';
import { printPatchedJson } from '../../../../src/source/mysql/json/patch.js';
import { printJson, printJsonAsString } from '../../../../src/source/mysql/json/print.js';
import { document, double, edit, editExpression, sqlJson, sqlText } from './arbitraries.js';
import { startDocuments } from './logged-documents.js';

const RUNS = { seed: 4, numRuns: Number(process.env.JSON_RUNS ?? 100) };

function print({ before, diffs, after }) {
  const out = new ByteWriter();
  if (diffs) printPatchedJson(before, diffs, out);
  else printJson(after, 0, after.length, out);
  if (!diffs) expectSameAsString(after, out.copy());
  return out.copy().toString();
}

function expectSameAsString(document, text) {
  const [atOnce, afterwards] = [new ByteWriter(1), new ByteWriter()];
  printJsonAsString(document, 0, document.length, atOnce);
  writeJsonString(afterwards, CONNECT_JSON, text, 0, text.length);
  expect(atOnce.copy().toString('latin1')).toBe(afterwards.copy().toString('latin1'));
}

const CONTROLS = String.fromCharCode(...Array(0x100).keys(), 0x2028, 0xd7ff, 0xfeff, 0xffff);
const AROUND_POWERS_OF_TWO = [7n, 15n, 16n, 31n, 32n, 53n, 63n].flatMap((bits) =>
  [(1n << bits) - 1n, 1n << bits, (1n << bits) + 1n].flatMap((value) => [value, -value]),
);

const DOCUMENTS = {
  'no value at all': 'NULL',
  'a bare literal': sqlJson('true'),
  'a bare string': sqlJson('""'),
  'a bare negative zero': sqlJson('-0.0'),
  'empty containers': sqlJson('[{}, [], {"": {}}]'),
  'every escape': `JSON_OBJECT(${sqlText(CONTROLS)}, ${sqlText(`${CONTROLS}😀`)})`,
  'integers at their limits': sqlJson(`[${AROUND_POWERS_OF_TWO.join()}, ${2n ** 64n - 1n}]`),
  'the same in a large array': `JSON_ARRAY(${AROUND_POWERS_OF_TWO.join()}, REPEAT('x', 70000))`,
  'a length of four bytes': `JSON_ARRAY(REPEAT('é', 1100000))`,
  'the deepest nesting': sqlJson('['.repeat(100) + ']'.repeat(100)),
  decimals: `JSON_ARRAY(0.0, -0.00, -0.0 * 1, CAST(0 AS DECIMAL(65, 0)), -0.${'9'.repeat(30)}, ${'9'.repeat(65)}, 1 / 3, 1.0 / 3 / 3 / 3)`,
  'zero dates': `JSON_ARRAY(CAST('0000-00-00' AS DATE), CAST('2020-00-00' AS DATETIME))`,
  'extreme times': `JSON_ARRAY(TIME'-838:59:59', TIME'-00:00:00.000001', TIME'-00:04:16', TIME'0')`,
  'base64 around a line end': `JSON_ARRAY(${[0, 56, 57, 58, 114, 115].map((size) => `REPEAT(x'ff', ${size})`).join()})`,
  'columns of other types': `(SELECT JSON_ARRAY(a, b, c, d, e, f, g, h, i, j, k) FROM shop.others)`,
};

const PATCHES = [
  `JSON_SET(doc, '$.b', 'a longer value than before')`,
  `JSON_SET(doc, '$.aa', 1, '$.c', 2, '$."é"', 3, '$.""', 4, '$.B', 5)`,
  `JSON_SET(doc, '$."a\\\\"\\\\\\\\\\\\u0001 [b]"', 1, '$."😀"', JSON_ARRAY(), '$."😀"[0]', 2)`,
  `JSON_SET(doc, '$.list[99]', 'appended', '$.list[last-99]', 'prepended')`,
  `JSON_SET(doc, '$.list[last]', 9, '$.list[last-2]', 7)`,
  `JSON_SET(doc, '$.b[1]', 'wraps the scalar')`,
  `JSON_SET(doc, '$[0].b[0][last]', 1)`,
  `JSON_REMOVE(doc, '$.list[0]', '$.list[last]', '$[0].b')`,
  `JSON_SET(JSON_REMOVE(doc, '$.b'), '$.b', JSON_OBJECT('x', 1), '$.b.y', 2.50)`,
  `JSON_SET(doc, '$.b', REPEAT('y', 300), '$.c', REPEAT('z', 66000))`,
];

describe.each(['8.0', '8.4', '9'])('on MySQL %s', (version) => {
  let docs;

  beforeAll(async () => {
    docs = await startDocuments(version);
    await docs.connection.query(`
      CREATE TABLE others (a TIMESTAMP(3), b BIT(9), c BLOB, d BINARY(3), e YEAR, f FLOAT,
        g POINT, h ENUM('x'), i VARBINARY(9), j LONGBLOB, k DECIMAL(9, 2) ZEROFILL)
      SELECT '2024-02-29 23:59:59.125' a, 257 b, 'blob' c, 'b' d, 2024 e, 0.1 f,
        POINT(1, 2) g, 'x' h, 'v' i, 'l' j, 1.5 k`);
  });

  afterAll(() => docs?.stop());

  test.each(Object.entries(DOCUMENTS))('prints %s as SELECT does', async (_, expression) => {
    const row = await docs.insert(expression);
    expect(print(row)).toBe(row.text);
  });

  test('a large document takes no more of the output than text of its size would', async () => {
    const { after, text } = await docs.insert(`JSON_ARRAY(REPEAT('x', 1000000))`);
    const writer = new JsonWriter({});
    jsonCodec().decoder('binlog')(after, 0, after.length, writer);
    expect(JSON.parse(writer.out.copy().toString())).toBe(text);
    expect(writer.out.buffer.length).toBeLessThan(2.1 * text.length);
  });

  test('prints an opaque value of any other column type as SELECT does', async () => {
    const typesWithAFormat = [7, 10, 11, 12, 246];
    let row = await docs.insert(`JSON_ARRAY(x'612201')`);
    for (let type = 0; type < 256; type++) {
      if (typesWithAFormat.includes(type)) continue;
      row.after[row.after.length - 5] = type;
      row = await docs.replayInsert();
      expect(print(row)).toBe(row.text);
    }
    expect(row.text).toBe('["base64:type255:YSIB"]');
  });

  test('prints doubles as SELECT does', async () => {
    const powers = [];
    for (let exponent = -1074; exponent < 1024; exponent++) powers.push(2 ** exponent);
    for (let exponent = -323; exponent < 309; exponent++) powers.push(Number(`1e${exponent}`));
    const values = [...powers, ...fc.sample(double, { ...RUNS, numRuns: RUNS.numRuns * 100 })];
    const row = await docs.insert(
      `JSON_ARRAY(${values.map((value) => value.toExponential()).join()})`,
    );
    const expected = row.text.split(', ');
    const pairs = print(row)
      .split(', ')
      .map((actual, index) => [actual, expected[index]]);
    expect(pairs).toHaveLength(values.length);
    expect(pairs.filter(([actual, wanted]) => actual !== wanted)).toEqual([]);
  });

  test.each(PATCHES)('applies %s', async (expression) => {
    await docs.insert(
      `JSON_OBJECT('b', 'x', 'list', JSON_ARRAY(1, 2, 3), 'pad', REPEAT('x', 70000))`,
    );
    const row = await docs.update(expression);
    expect(row.diffs).toBeDefined();
    expect(print(row)).toBe(row.text);
  });

  test('follows generated documents through generated updates', async () => {
    let partialUpdates = 0;
    const updates = fc.array(fc.array(edit, { minLength: 1, maxLength: 4 }), { maxLength: 6 });
    await fc.assert(
      fc.asyncProperty(document, updates, async (expression, editLists) => {
        let row = await docs.insert(expression);
        expect(print(row)).toBe(row.text);
        for (const edits of editLists) {
          const previous = row.text;
          row = await docs.update(editExpression(edits, previous));
          if (row.diffs) partialUpdates++;
          // An image from before has the holes that earlier updates left.
          const logged = row.before
            ? [print({ after: row.before }), print(row)]
            : [row.text, previous];
          expect(logged).toEqual([previous, row.text]);
        }
      }),
      RUNS,
    );
    expect(partialUpdates).toBeGreaterThan(RUNS.numRuns);
  });
});
