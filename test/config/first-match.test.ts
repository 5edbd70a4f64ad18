import { expect, test, vi } from 'vitest';
import { firstMatch } from '../../src/config/first-match.js';
import { compileWholeMatch } from '../../src/config/java-regex.js';

const compile = (list) => list.map((pattern) => compileWholeMatch(pattern, true));
const tables = (count) => Array.from({ length: count }, (_, n) => `shop.t${n}`);

test('finds what trying each pattern in turn finds', () => {
  const written = String.raw`shop.t1\d shop\.a (?-i)shop.B shop.b shop.c.d \Qshop.e$\E shop.οδος
    shop.straße shop.k shop.注文 shop.f|shop.g shop.h? sh.p shop.[a-b]`.split(/\s+/);
  const names = `shop.t1 SHOP.T12 shop.t20 shop.a shop_a shop.B shop.b shop.c.d shop.c_d shop_c_d
    shop.e$ shop.ΟΔΟΣ shop.οδοσ shop.STRAẞE shop.strasse ſhop.\u212a shop.注文 shop.g shop. shop
    shop.a.b`.split(/\s+/);
  const list = compile([...written, ...tables(20)]);
  for (const patterns of [list, list.toReversed()]) {
    expect(names.map((name) => firstMatch(patterns, name))).toEqual(
      names.map((name) => patterns.findIndex((pattern) => pattern.test(name))),
    );
  }
});

test('tries only the one plain name that can match', () => {
  const patterns = compile([...tables(100), String.raw`shop\.last`]);
  const spies = patterns.map((pattern) => vi.spyOn(pattern, 'test'));
  expect(firstMatch(patterns, 'Shop.Last')).toBe(100);
  expect(firstMatch(patterns, 'shop.absent')).toBe(-1);
  expect(spies.flatMap(({ mock }) => mock.calls)).toHaveLength(1);
});
