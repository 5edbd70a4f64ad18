import { expect, test } from 'vitest';
import { TableMaps } from '../../../../src/source/mysql/binlog/table-map.js';

const [INT, BIGINT] = [3, 8];

/** The map of shop.t, with one column. */
function event(id, type) {
  const names = Buffer.from('\x04shop\0\x01t\0');
  const buffer = Buffer.from([id, 0, 0, 0, 0, 0, 1, 0, ...names, 1, type, 0, 0]);
  return { buffer, start: 0, end: buffer.length };
}

test('a map keeps its identity under a new id, and loses it when its columns change', () => {
  const maps = new TableMaps(() => true);
  const [first, reopened, altered] = [event(1, INT), event(2, INT), event(1, BIGINT)].map((one) => {
    maps.update(one);
    return maps.of(one);
  });
  expect(first).toMatchObject({ database: 'shop', name: 't' });
  expect(reopened).toBe(first);
  expect(altered).not.toBe(first);
  expect(maps.of(event(2, INT))).toBe(first);
});
