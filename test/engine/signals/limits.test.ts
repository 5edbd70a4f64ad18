import { expect, test } from 'vitest';
import { parseSignal, parseSignalMessage } from '../../../src/engine/signals/parse.js';
import { parseFilter } from '../../../src/source/mysql/backfill/condition.js';
import { TableMatcher } from '../../../src/source/mysql/backfill/table-matcher.js';
import { SignalRefused } from '../../../src/source/signal.js';

const refusal = (text) =>
  expect.objectContaining({ constructor: SignalRefused, message: expect.stringContaining(text) });
const request = (pattern) =>
  parseSignal('a', 'execute-snapshot', JSON.stringify({ 'data-collections': [pattern] }));

test('a signal may be nested 100 deep', () => {
  const nested = (levels) =>
    `{"type":"pause-snapshot","data":{"a":${'['.repeat(levels - 2)}${']'.repeat(levels - 2)}}}`;
  expect(parseSignalMessage(nested(100), 'a').type).toBe('pause-snapshot');
  for (const levels of [101, 100_000])
    expect(() => parseSignalMessage(nested(levels), 'a')).toThrow(
      refusal('nested more than 100 deep'),
    );
});

test('a pattern that would overflow the stack is refused, and one at the limits is matched', () => {
  const groups = (count) => `shop.t${'(a'.repeat(count)}${')*'.repeat(count)}`;
  const tables = [{ database: 'shop', name: 't' }];
  for (const pattern of [groups(100), `shop.t${'a*'.repeat(2045)}`])
    expect(new TableMatcher().find(request(pattern).tables[0], tables)).toEqual(tables);
  for (const pattern of [groups(101), 'a'.repeat(4097)])
    expect(() => request(pattern)).toThrow(refusal('more than 4096 characters or 100 groups'));
});

test('a condition as large as a signal needs no stack, and is read in one pass', () => {
  const parse = (sql) => parseFilter(sql, { flavour: 'mysql', version: 80402 }).condition;
  expect(parse(`${'WHERE '.repeat(40_000)}a ;`)).toBe(' a');
  expect(parse(`a${' '.repeat(250_000)}> 1; `)).toHaveLength(250_004);
  expect(parse(`${'('.repeat(100_000)}1${')'.repeat(100_000)}`)).toHaveLength(200_001);
});
