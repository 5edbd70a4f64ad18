import { expect, test } from 'vitest';
import { comparable } from '../../../sinks/jdbc/comparable.js';

test.each([
  ['json', '{"b":1.50, "a":["\\u00e9",1e2]}', '{"a": ["é", 100.0], "b": 1.5}'],
  ['json', '[9007199254740993, "1234567890123456789"]', '[9007199254740993,"1234567890123456789"]'],
  ['json', '123456789012345678901234567890', '1.2345678901234568e29'],
  ['decimal', '100.000', '100'],
  ['instant', '2020-01-10 10:00:10.500', '2020-01-10 10:00:10.5+00'],
  ['datetime', '0001-01-01 00:00:00.000000 BC', '0001-01-01 00:00:00 BC'],
  ['duration', '-1:00:00.000000', '-01:00:00'],
  ['vector', '[0.10000000149011612, 2.0]', '{0.1,2}'],
])('as %s, %s equals %s', (kind, bound, stored) => {
  expect(comparable(kind, stored)).toBe(comparable(kind, bound));
});

test.each([
  ['json', '9007199254740993', '9007199254740992'],
  ['json', '9007199254740993', '"9007199254740993"'],
  ['json', '[1,2]', '[2,1]'],
  ['json', '{"a":null}', '{}'],
  ['decimal', '100', '10'],
  ['text', '1.0', '1'],
  ['datetime', '0001-01-01 00:00:00 BC', '0001-01-01 00:00:00'],
  ['datetime', '2020-01-10 00:00:10', '2020-01-10 00:00:01'],
  ['vector', '[1,23]', '{12,3}'],
])('as %s, %s differs from %s', (kind, bound, stored) => {
  expect(comparable(kind, stored)).not.toBe(comparable(kind, bound));
});
