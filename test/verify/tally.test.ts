import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ABSENT, DigestSum } from '../../src/verify/tally/digest.js';
import { KeyTable, SHARDS } from '../../src/verify/tally/key-table.js';
import { addCounts } from '../../src/verify/pass.js';
import { noCounts, Tally } from '../../src/verify/tally/tally.js';

const sum = new DigestSum();
const keyOf = (id) => sum.addText(0, String(id)).takeKey();
const rowOf = (value) => (value === null ? ABSENT : sum.addText(1, String(value)).takeRow());

/** As many passes as the table's size needs. Each list is of `[id, value]`, null for a delete. */
function judge(keys, { rows, later = [], copy }) {
  const total = noCounts();
  let passes = 0;
  for (let shard = 0; shard < SHARDS; shard = keys.end, passes++) {
    keys.restart(shard);
    const tally = new Tally(keys);
    for (const [id, value] of rows) expect(tally.expect(keyOf(id), 7, rowOf(value))).toBe(true);
    for (const [id, value] of later) tally.allow(keyOf(id), 7, rowOf(value));
    for (const [id, value] of copy) tally.see({ key: keyOf(id), digestAs: () => rowOf(value) }, 7);
    addCounts(total, tally.count().get(7) ?? noCounts());
  }
  return { ...total, passes };
}

test('the verdicts are those of plain maps, however little fits in one pass', () => {
  const changes = fc.array(fc.tuple(fc.nat(300), fc.option(fc.nat(2), { freq: 3 })), {
    maxLength: 600,
    size: 'max',
  });
  const property = fc.property(
    changes,
    changes,
    changes,
    fc.constantFrom(60, 10_000),
    (initial, later, copy, mostEntries) => {
      const rows = new Map(initial.filter(([, value]) => value !== null));
      const held = new Map(copy);
      const expected = { rows: rows.size, missing: 0, stale: 0, surplus: 0 };
      for (let id = 0; id <= 300; id++) {
        const [row, value] = [rows.get(id) ?? null, held.get(id) ?? null];
        if (value === row || later.some((each) => each[0] === id && each[1] === value)) continue;
        expected[value === null ? 'missing' : row === null ? 'surplus' : 'stale']++;
      }
      expect(judge(new KeyTable(mostEntries), { rows, later, copy })).toMatchObject(expected);
    },
  );
  fc.assert(property, { seed: 7, numRuns: 30 });
});

test('deleted keys give their room back', () => {
  const copy = Array.from({ length: 40_000 }, (_, n) => [n >> 1, n % 2 === 0 ? 1 : null]);
  expect(judge(new KeyTable(300), { rows: [], copy })).toMatchObject({ surplus: 0, passes: 1 });
});

test('memory stays at its limit when every key differs', () => {
  const keys = new KeyTable(200_000);
  const before = process.memoryUsage().arrayBuffers;
  const tally = new Tally(keys);
  for (let id = 0; id < 1_000_000; id++) tally.see({ key: keyOf(id), digestAs: () => 1 }, 0);
  expect(tally.count().get(0).surplus).toBeLessThanOrEqual(200_000);
  expect(process.memoryUsage().arrayBuffers - before).toBeLessThan(200_000 * 45);
});
