import { expect, test } from 'vitest';
import { faultsIn } from './history.js';

const ofOneKey = (numbers) => numbers.map((n) => ({ id: 1, n }));

test.each([
  [[1, 2, 3], {}, true],
  [[1, 2, 2, 3], {}, false],
  [[1, 2, 3, 2, 3], { mayRepeat: true }, true],
  [[1, 3], { mayRepeat: true }, false],
  [[1, 3, 2, 3], { mayRepeat: true }, false],
  [[1, 2, 3, 2], { mayRepeat: true }, false],
  [[], { mayRepeat: true }, false],
  [[3], { keepsLatestOnly: true }, true],
  [[2], { keepsLatestOnly: true }, false],
])('the judge of 1, 2, 3 stored as %j under %j says %j', (stored, rules, isSound) => {
  expect(faultsIn(ofOneKey(stored), ofOneKey([1, 2, 3]), rules).length === 0).toBe(isSound);
});
