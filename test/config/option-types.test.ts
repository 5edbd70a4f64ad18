import { expect, test } from 'vitest';
import { types } from '../../src/index.js';

const pattern = types.wholeMatch({ ignoreCase: false });

test.each([
  ['a|b', 'a', 'ab'],
  ['(?i)shop', 'SHOP', 'shops'],
  ['(?s)a.b', 'a\nb', 'ab'],
  ['\\Qa.b+\\E.', 'a.b+c', 'axbbc'],
  ['x\\Q(*', 'x(*', 'x'],
  ['\\p{Alpha}+\\P{Digit}', 'ab_', 'é_'],
  ['[\\p{Upper}\\p{Punct}]+', 'A_[`~', 'a'],
  ['\\p{IsL}\\pN', 'é1', '11'],
  ['\\Aa\\z', 'a', 'Aaz'],
  ['a\\-\\_\\.\\$', 'a-_.$', 'a-_x$'],
  ['[\\w-.]+', 'a-b.c', 'a,b'],
  ['[]a]}', ']}', 'b}'],
  ['[^]]', 'a', ']'],
  ['a[;][^;]\\;', 'a;b;', 'a;;;'],
  ['shop.order items.unit price', 'shop.order items.unit price', 'shop.order'],
  ['\\x{1F600}.', '😀😀', '😀'],
  ['a\\sb', 'a b', 'a\u00a0b'],
  ['(?<n>a+?)\\k<n>\\++', 'aa++', 'a+'],
])('%s means what it does in Java', (written, yes, no) => {
  const expression = pattern.parse(written);
  expect([expression.test(yes), expression.test(no)]).toEqual([true, false]);
});

test.each([
  ['a*+', 'possessive'],
  ['a{2}+', 'possessive'],
  ['(?>a)', 'atomic'],
  ['a(?i)b', 'flag'],
  ['(?x)a', 'flag'],
  ['[a-z&&[^b]]', 'class within'],
  ['[[:alpha:]]', 'class within'],
  ['\\h', '\\h is Java syntax'],
  ['\\p{javaLowerCase}', 'Java syntax'],
  ['a)|(b', 'malformed'],
  ['*.orders', 'malformed (nothing to repeat)'],
  ['a\\', 'malformed'],
])('%s is refused', (written, reason) => {
  expect(() => pattern.parse(written)).toThrow(reason);
});

test('(?-i) overrides the default of ignoring case', () => {
  expect(types.wholeMatch({ ignoreCase: true }).parse('(?-i)a').test('A')).toBe(false);
});

test('a list splits at commas, except escaped ones and those of a repetition', () => {
  expect(types.listOf(types.text).parse(' a{1,3}, b{2,},,c\\,d,{e,f},')).toEqual([
    'a{1,3}',
    'b{2,}',
    'c,d',
    '{e',
    'f}',
  ]);
});

test.each([
  ['"a,b"', 'without quotes'],
  ['a,b # both', 'a line of its own'],
])('the list %s is refused', (written, reason) => {
  expect(() => types.listOf(types.text).parse(written)).toThrow(reason);
});

test('a name in a list may end in # or a quote', () => {
  expect(types.listOf(types.text).parse('Order #:number,Item #,Size 12"')).toEqual([
    'Order #:number',
    'Item #',
    'Size 12"',
  ]);
});

test.each(['1e3', '1,000', '10s', '0x10', '1.0', '-1', '9007199254740993'])(
  '%s is not a whole number in range',
  (written) => {
    expect(types.integer().parse(written)).toBeUndefined();
  },
);
