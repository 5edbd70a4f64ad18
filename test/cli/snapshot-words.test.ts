import { expect, test } from 'vitest';
import { BackfillDisplay } from '../../src/cli/snapshot/display.js';
import { signalFor, tableName } from '../../src/cli/snapshot/request.js';
import { compileWholeMatch } from '../../src/config/java-regex.js';

test.each([
  ['shop.orders', 'shop.orders'],
  ['`shop`.`a``b.c`', 'shop.a`b.c'],
  ['shop.`order items`', 'shop.order items'],
  ['shop.a$(1)+[x]\\', 'shop.a$(1)+[x]\\'],
  ['shop..*', 'shop..*'],
])('%s names that table alone', (word, name) => {
  const [pattern] = signalFor([tableName(word)], {}).data['data-collections'];
  const candidates = [name, name.replace('.', '_'), 'shop.other'];
  expect(candidates.filter((one) => compileWholeMatch(pattern, false).test(one))).toEqual([name]);
});

test.each([
  [() => tableName('orders'), /Write database.table/],
  [() => tableName('pause'), /Did you mean --pause/],
  [() => signalFor([], {}), /No table is named/],
  [() => signalFor(['a.b'], { pause: true }), /Name no table/],
  [() => signalFor(['a.b'], { where: [' '] }), /may not be empty/],
  [() => signalFor(['a.b'], { where: ['a', 'b'] }), /Give one --where/],
])('words that leave a doubt are refused: %#', (parse, problem) => {
  expect(parse).toThrow(problem);
});

function shown(terminal, ...steps) {
  const written = [];
  const display = new BackfillDisplay({ ...terminal, write: (text) => written.push(text) });
  for (const step of steps) {
    display.show([{ id: 'a', table: 'shop.\u001b[2J', estimatedRows: 2000, ...step }], false);
  }
  return written.join('');
}

const READING = { state: 'reading', rows: 1000 };
const DONE = { state: 'done', rows: 2100 };

test('a terminal gets a bar that fits it, and no escape from a name', () => {
  const terminal = { isTTY: true, hasColors: () => true, columns: 45 };
  expect(shown(terminal, READING, DONE).split('\r\u001b[K')).toEqual([
    '',
    `shop.\\u001b[2J: ${'█'.repeat(10)}${'░'.repeat(10)} 50%, 1,`,
    'shop.\\u001b[2J: done, 2,100 rows\n',
  ]);
});

test('a pipe gets a line for each change of state', () => {
  expect(shown({}, READING, READING, DONE, DONE)).toBe(
    'shop.\\u001b[2J: 50%, 1,000 rows\nshop.\\u001b[2J: done, 2,100 rows\n',
  );
});
