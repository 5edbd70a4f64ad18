import { afterEach, expect, test, vi } from 'vitest';
import { openSignals } from './harness.js';

const DAY = 86_400_000;
const IDLE = { paused: false, tables: [] };

const open = (keys) =>
  openSignals(
    Object.fromEntries(
      Object.entries(keys).map(([key, value]) => [`tailrace.snapshot.schedule.${key}`, value]),
    ),
  );

async function nightly() {
  const signals = await open({
    'night.cron': '30 2 * * *',
    'night.timezone': 'Asia/Tokyo',
    'night.tables': 'shop.a, shop.b.*',
    'night.where': 'id > 3',
  });
  vi.useFakeTimers({ now: new Date('2030-01-01T00:00:00Z') });
  return signals;
}

afterEach(() => vi.useRealTimers());

test('a reload is asked for at the time in its zone, once streaming has begun', async () => {
  const signals = await nightly();
  await vi.advanceTimersByTimeAsync(DAY);
  signals.update(IDLE);
  await vi.advanceTimersByTimeAsync(DAY);
  expect(signals.inbox.waiting.map(({ signal }) => signal)).toEqual([
    {
      type: 'execute-snapshot',
      id: 'schedule:night@2030-01-02T17:30:00.000Z',
      tables: ['shop.a', 'shop.b.*'],
      blocking: false,
      conditions: [{ table: '.*', filter: 'id > 3' }],
    },
  ]);
});

test('runs do not pile up, behind one of an earlier process or one that waits', async () => {
  const signals = await nightly();
  const earlier = { id: 'schedule:night@2029', table: 'shop.a', rows: 1 };
  signals.update({ paused: true, tables: [{ ...earlier, state: 'reading' }] });
  await vi.advanceTimersByTimeAsync(DAY);
  expect(signals.inbox.waiting).toHaveLength(0);
  signals.update({ paused: false, tables: [{ ...earlier, state: 'failed' }] });
  await vi.advanceTimersByTimeAsync(2 * DAY);
  expect(signals.inbox.waiting).toHaveLength(1);
  expect(signals.logged.filter((line) => line.includes('is left out'))).toHaveLength(2);
});

test.each([
  [{ 'a.cron': '0 25 * * *' }, /a\.cron must be .* its hour field is wrong/],
  [{ 'a.cron': '"0 2 * * *"' }, /a\.cron must be .* no quotes/],
  [{ 'a.cron': '2031-01-01T00:00:00' }, /a\.cron must be a cron expression/],
  [{ 'a.cron': '0 0 30 2 *' }, /a\.cron names a time that never comes/],
  [{ 'a.cron': '@daily', 'a.timezone': 'Paris' }, /a\.timezone must be a time zone/],
  [{ 'b.cron': '@daily' }, /b\.tables is required.*a\.cron is required/s],
  [{ 'a.cron': '@daily', 'a.wher': 'id > 3' }, /a\.wher is not a known key/],
])('%j stops start-up', async (keys, problem) => {
  await expect(open({ 'a.tables': 'shop.a', ...keys })).rejects.toThrow(problem);
});
