import { expect, test } from 'vitest';
import { parseSignal, parseSignalMessage } from '../../../src/engine/signals/parse.js';
import { SignalRefused } from '../../../src/source/signal.js';

const execute = (data) => parseSignal('a', 'execute-snapshot', JSON.stringify(data));
const ORDERS = { 'data-collections': ['shop.orders'] };

test('a snapshot request is read with all its fields', () => {
  expect(
    execute({
      'data-collections': [' shop.orders ', 'shop\\..*'],
      type: 'BLOCKING',
      'additional-conditions': [{ 'data-collection': 'shop.orders', filter: 'id > 3' }],
      'surrogate-key': 'code',
    }),
  ).toStrictEqual({
    type: 'execute-snapshot',
    id: 'a',
    tables: ['shop.orders', 'shop\\..*'],
    blocking: true,
    conditions: [{ table: 'shop.orders', filter: 'id > 3' }],
    surrogateKey: 'code',
  });
});

test('null and blank fields count as absent', () => {
  const blank = { ...ORDERS, type: null, 'additional-conditions': null, 'surrogate-key': '' };
  expect(execute(blank)).toStrictEqual(execute(ORDERS));
  expect(execute(ORDERS)).toMatchObject({ blocking: false, conditions: [] });
});

test.each([
  ['stop-snapshot', null, {}],
  ['stop-snapshot', '{"data-collections":[],"type":"incremental"}', {}],
  ['stop-snapshot', '{"data-collections":["a.b"]}', { tables: ['a.b'] }],
  ['pause-snapshot', '', {}],
  ['resume-snapshot', '{"type":"incremental"}', {}],
  ['log', '{"message":"hello"}', { message: 'hello' }],
])('%s with %s', (type, data, rest) => {
  expect(parseSignal('a', type, data)).toStrictEqual({ type, id: 'a', ...rest });
});

test('watermarks are passed over, whatever their data', () => {
  expect(parseSignal('a-open', 'snapshot-window-open', '{')).toBeUndefined();
  expect(parseSignal('a-close', 'snapshot-window-close', null)).toBeUndefined();
});

test.each([
  [() => execute({ ...ORDERS, 'additional-condition': 'a=1' }), /by "additional-conditions"/],
  [() => execute({ ...ORDERS, 'additional-condtions': [] }), /mean additional-conditions\?/],
  [() => execute({ ...ORDERS, 'additional-conditions': [{ filter: 'a' }] }), /conditions as/],
  [() => execute({ ...ORDERS, 'additional-conditions': 'a=1' }), /conditions as/],
  [() => execute({ ...ORDERS, type: 'fast' }), /incremental or blocking/],
  [() => execute({ 'data-collections': 'a.b' }), /must be a list/],
  [() => execute({ 'data-collections': ['a.(b'] }), /regular expression, and it is malformed/],
  [() => execute({}), /names no table/],
  [() => execute([]), /must be a JSON object/],
  [() => execute({ 'data-collections': ['a'.repeat(300_000)] }), /larger than 256 KiB/],
  [() => parseSignal('a'.repeat(257), 'pause-snapshot', null), /id is longer/],
  [() => parseSignal('a', 'stop-snapshot', '{"data-collection":["a.b"]}'), /data-collections\?/],
  [() => parseSignal('a', 'execute_snapshot', null), /mean execute-snapshot\?/],
  [() => parseSignal('a', 'set-binlog-position', '{}'), /tailrace position set/],
  [() => parseSignal('a', 'log', '{}'), /message/],
  [() => parseSignal('a', 'log', '{"message": secret}'), /^(?!.*secret).*not valid JSON/],
  [() => parseSignalMessage('{"id":"a"}', 'b'), /has no "type"/],
  [() => parseSignalMessage('{"type":"stop-snapshot","date":{}}', 'b'), /mean data\?/],
])('a malformed signal is refused with its cause: %#', (parse, cause) => {
  expect(parse).toThrow(SignalRefused);
  expect(parse).toThrow(cause);
});

test('a message holds its data as an object or as text, and may lack an id', () => {
  const type = 'execute-snapshot';
  const asText = { id: 'a', type, data: JSON.stringify(ORDERS), additionalData: {} };
  expect(parseSignalMessage(JSON.stringify(asText), 'b')).toEqual(execute(ORDERS));
  const asObject = `\ufeff${JSON.stringify({ type, data: ORDERS })}\r\n`;
  expect(parseSignalMessage(asObject, 'a')).toEqual(execute(ORDERS));
});
