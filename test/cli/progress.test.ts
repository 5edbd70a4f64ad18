import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { SnapshotDisplay } from '../../src/monitor/snapshot-display.js';

const progress = { table: 'shop.orders', tablesDone: 1, tables: 3, estimatedRows: 100_000 };

beforeEach(() => void vi.useFakeTimers());
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllGlobals();
});

/** What five seconds of reading a quarter of the rows show. */
function show({ stderr = {}, stdout = {}, printsRecords = false }) {
  const [drawn, logged] = [[], []];
  const write = (text) => drawn.push(text);
  vi.stubGlobal('process', { stderr: { hasColors: () => true, ...stderr, write }, stdout });
  const display = new SnapshotDisplay({ info: (...entry) => logged.push(entry) }, printsRecords);
  display.update({ ...progress, rows: 25_000 });
  vi.advanceTimersByTime(5000);
  display.update(undefined);
  vi.unstubAllGlobals();
  expect(vi.getTimerCount()).toBe(0);
  return { drawn, logged };
}

test('a terminal gets a bar with rate and time left, which is wiped at the end', () => {
  const { drawn, logged } = show({ stderr: { isTTY: true, columns: 100 } });
  expect(drawn.slice(-2)).toEqual([
    '█████░░░░░░░░░░░░░░░ 25%  5,000 rows/s  15 s left  shop.orders (2/3)\u001b[K\r',
    '\u001b[K',
  ]);
  expect(logged).toEqual([
    ['The snapshot has been read.', { tables: 3, rows: 25_000, seconds: 5 }],
  ]);
});

test('the bar never wraps', () => {
  const { drawn } = show({ stderr: { isTTY: true, columns: 25 } });
  expect(drawn.at(-2)).toBe('█████░░░░░░░░░░░░░░░ 25%\u001b[K\r');
});

test.each([
  ['no terminal', {}],
  ['a dumb terminal', { stderr: { isTTY: true, hasColors: () => false } }],
  [
    'a terminal that the records go to',
    { stderr: { isTTY: true }, stdout: { isTTY: true }, printsRecords: true },
  ],
])('with %s, progress is logged', (_, streams) => {
  const { drawn, logged } = show(streams);
  expect(drawn).toEqual([]);
  expect(logged[0][1]).toMatchObject({ percent: 25, rowsPerSecond: 5000, secondsLeft: 15 });
});
