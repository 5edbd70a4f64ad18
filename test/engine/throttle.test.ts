import { afterEach, expect, test, vi } from 'vitest';
import { Throttle } from '../../src/engine/delivery/throttle.js';

const clock = vi.hoisted(() => ({ now: 5000 }));
vi.mock('../../src/backoff.js', () => ({ pause: async (ms) => void (clock.now += ms) }));
afterEach(() => vi.restoreAllMocks());

test('spreads a wave over the time that its bytes take, and saves up no credit', async () => {
  vi.spyOn(performance, 'now').mockImplementation(() => clock.now);
  const throttle = new Throttle(1000, new AbortController().signal);
  const sent = [];
  const send = async (sizes) => {
    for await (const slice of throttle.pace(sizes.map((size) => ({ size })))) {
      sent.push([clock.now, slice.length]);
    }
  };
  await send([50, 50, 300, 50]);
  clock.now = 60_000;
  await send([100, 100]);
  expect(sent).toEqual([
    [5000, 2],
    [5100, 1],
    [5400, 1],
    [60_000, 1],
    [60_100, 1],
  ]);
});
