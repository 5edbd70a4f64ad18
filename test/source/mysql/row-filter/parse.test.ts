import { expect, test } from 'vitest';
import { parseCondition } from '../../../../src/source/mysql/row-filter/parse.js';

test('a condition may be pasted with its WHERE and semicolon', () => {
  expect(parseCondition('where a>=-1;')).toEqual(parseCondition('-1 <= `a`'));
});

test.each([
  ['LOWER(a) = 1', /LOWER\(…\) is not supported/],
  ['a + 1 = 2', /unexpected \+/],
  ['a = 1 || b = 2', /unexpected \|/],
  ['a == 1', /== is no comparison/],
  ['a > CURRENT_DATE', /unexpected CURRENT_DATE/],
  ['a IN (SELECT 1)', /unexpected SELECT/],
  ['a = 1; DROP TABLE t', /unexpected DROP/],
  ["a LIKE 'b' ESCAPE '!'", /unexpected ESCAPE/],
  ["a = 'b", /never closed/],
  ['1 = 1', /names no column/],
  ['a =', /ends too soon/],
  ['('.repeat(200), /nested more than 100 deep/],
])('%s is refused', (sql, message) => {
  expect(() => parseCondition(sql)).toThrow(message);
});
