import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Outbox } from '../../src/engine/outbox.js';

const [SMALL, LARGE, FULL] = [100, 128 << 10, 1 << 20];

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Its sink confirms a wave after `sinkMs`. */
function openOutbox(sinkMs) {
  const start = performance.now();
  const departures = [];
  const outbox = new Outbox(2 * FULL, {
    deliver: (wave) => {
      departures.push([performance.now() - start, wave.arena.length]);
      return new Promise((resolve) => setTimeout(resolve, sinkMs));
    },
    onFailure: (error) => expect.unreachable(error),
  });
  const add = (bytes) => {
    outbox.filling.arena.bytes(Buffer.alloc(bytes));
    outbox.filling.mark({});
    outbox.dispatch();
  };
  return { outbox, add, departures };
}

test.for([
  ['a small wave is followed once it is confirmed', SMALL, 2, 2],
  ['a large wave is followed 10 ms after it left', LARGE, 2, 10],
  ['a slow sink gets no pause on top', LARGE, 15, 15],
])('%s', async ([, bytes, sinkMs, nextAt]) => {
  const { add, departures } = openOutbox(sinkMs);
  add(bytes);
  add(SMALL);
  await vi.runAllTimersAsync();
  expect(departures).toEqual([
    [0, bytes],
    [nextAt, SMALL],
  ]);
});

test.for([
  ['drain', SMALL, 1, 2],
  ['drain', SMALL, 5, 5],
  ['waitForRoom', FULL, 1, 2],
  ['waitForRoom', FULL, 5, 5],
])('%s with %i bytes after %i ms ends the pause', async ([method, bytes, calledAt, nextAt]) => {
  const { outbox, add, departures } = openOutbox(2);
  add(LARGE);
  await vi.advanceTimersByTimeAsync(calledAt);
  add(bytes);
  await Promise.all([outbox[method](), vi.runAllTimersAsync()]);
  expect(departures).toEqual([
    [0, LARGE],
    [nextAt, bytes],
  ]);
});
