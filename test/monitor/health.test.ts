import { expect, onTestFinished, test, vi } from 'vitest';
import { Backlog } from '../../src/monitor/watch/backlog.js';
import { History } from '../../src/monitor/watch/history.js';
import { SourceLag } from '../../src/monitor/watch/source-lag.js';
import { LIFELONG_LEASE } from '../../src/state/store.js';
import { until } from '../../tools/support/until.js';
import { fakeSink, gate, refusing } from '../engine/fake-sink.js';
import { change, jsonConverter } from '../engine/harness.js';
import { createMonitor, metric } from './harness.js';

const ROW = change({ id: 1, n: 1 });
const never = () => new Promise(() => {});

function reaches({ monitor }, state) {
  return until(state, () => monitor.health().state === state && monitor.health());
}

function fakeClock() {
  vi.useFakeTimers({ now: 1_000_000, toFake: ['Date', 'performance'] });
  onTestFinished(() => vi.useRealTimers());
}

test('a gateway is live while it starts, and neither ready nor started', () => {
  const { isLive, isReady, started } = createMonitor().monitor.health();
  expect([isLive, isReady, started[0].problem]).toEqual([true, false, expect.any(String)]);
});

test('a standby is live, ready and started, and exports nothing that would raise an alert', async () => {
  const { monitor, turn, metrics } = createMonitor();
  Object.assign(turn, { role: 'standby', leader: 'process 7 on tailrace-0' });
  expect(monitor.health()).toMatchObject({
    state: 'standby',
    detail: expect.stringContaining('process 7 on tailrace-0'),
    isLive: true,
    isReady: true,
    started: [{ problem: undefined }],
  });
  const text = await metrics();
  expect(metric(text, 'tailrace_leader')).toBe(0);
  expect(text).not.toMatch(/^tailrace_(source_connected|sink_up|lag_|checkpoint_)/m);

  turn.role = 'leader';
  expect(monitor.health().started[0].problem).toBeUndefined();
  expect(metric(await metrics(), 'tailrace_leader')).toBe(1);
});

test('a sink that never answers makes it not ready, and never not live', async () => {
  const held = gate();
  const limits = { stallMs: 50, hangMs: 1 };
  const run = createMonitor({ sinks: [fakeSink(held)], limits }).run();
  run.feed([ROW]);
  expect(await reaches(run, 'sink-down')).toMatchObject({ isReady: false, isLive: true });
  expect((await run.status()).sinks[0].bytesInFlight).toBeGreaterThan(50);
  held.open();
  expect((await reaches(run, 'streaming')).isReady).toBe(true);
  expect((await run.status()).sinks[0].bytesInFlight).toBe(0);
});

test('a sink that takes part of each attempt is slow, not down', async () => {
  const first = new Set();
  const answer = refusing('retry', (message, call) => call === 1 && first.add(message).size > 1);
  const run = createMonitor({ sinks: [fakeSink({ answer })] }).run();
  run.feed([ROW, change({ id: 2, n: 2 })]);
  await until('both', () => run.monitor.tables.totals.update === 2);
  expect(await run.status()).toMatchObject({
    lastError: null,
    sinks: [{ records: 2, retries: 1 }],
  });
});

test("a sink's error is shown by its kind, since its text may quote a record", async () => {
  const answer = refusing('retry', () => true, "Lock wait timeout on row 'ada@example.com'");
  const run = createMonitor({ sinks: [fakeSink({ answer })] }).run();
  run.feed([ROW]);
  const { detail } = await reaches(run, 'sink-down');
  expect(detail).toBe('The fake sink is not taking records: it did not answer in time.');
  expect(JSON.stringify(await run.status())).not.toContain('ada@');
});

test('a converter that waits for its registry stalls it, and the lag counts the held change', async () => {
  const json = jsonConverter();
  const value = { format: json.format, encoderFor: never };
  const converters = { key: json, header: json, value };
  const run = createMonitor({ converters, limits: { stallMs: 50, hangMs: 1 } }).run();
  run.feed([{ ...ROW, origin: { ...ROW.origin, committedAt: Date.now() - 3_600_000 } }]);
  expect(await reaches(run, 'stalled')).toMatchObject({ isReady: false, isLive: true });
  expect(run.monitor.lagSeconds()).toBeGreaterThanOrEqual(3600);
});

test('a transform that hangs makes it not live', async () => {
  const run = createMonitor({ transform: { apply: never }, limits: { hangMs: 50 } }).run();
  run.feed([ROW]);
  await until('the verdict', () => !run.monitor.health().isLive);
  expect(run.monitor.health().detail).toMatch(/transform hangs/);
});

test('a shutdown that hangs makes it not live', async () => {
  const { monitor } = createMonitor({ limits: { hangMs: 50 } });
  monitor.close();
  await until('the verdict', () => !monitor.health().isLive);
  expect(monitor.health()).toMatchObject({ state: 'stopping', isReady: false });
});

test('a store that does not save ages the checkpoint, and an idle one does not', async () => {
  const held = gate();
  const store = { lease: LIFELONG_LEASE, save: held.answer };
  const run = createMonitor({ store, limits: { stallMs: 50, hangMs: 1 } }).run();
  run.feed([ROW]);
  expect(await reaches(run, 'stalled')).toMatchObject({
    detail: expect.stringMatching(/state store/),
    isLive: true,
  });
  expect((await run.status()).checkpoint.ageSeconds).toBeGreaterThan(0);
  held.open();
  await reaches(run, 'streaming');
  expect((await run.status()).checkpoint).toEqual({ ageSeconds: 0, savedAt: expect.any(Number) });
});

test('under exactly-once delivery, a change lags until it is committed', async () => {
  const commit = gate();
  const store = { lease: LIFELONG_LEASE, save: commit.answer };
  const run = createMonitor({ store, delivery: { guarantee: 'exactly-once' } }).run();
  run.feed([ROW]);
  await until('lag', () => run.monitor.tables.totals.update && run.monitor.lagSeconds() > 0.1);
  commit.open();
  await until('no lag', () => run.monitor.lagSeconds() === 0);
  expect((await run.status()).checkpoint.ageSeconds).toBe(0);
});

test('a pipeline that reads again is not shutting down, and its snapshot starts afresh', async () => {
  const run = createMonitor({ limits: { hangMs: 0 } }).run();
  await reaches(run, 'streaming');
  run.observer.snapshotPlanned([{ table: 'shop.a', estimatedRows: 9 }]);
  run.onSnapshotProgress({ table: 'shop.a', rows: 5 });
  run.stop();
  expect(run.monitor.health()).toMatchObject({ state: 'snapshotting', isLive: true });
  expect(await reaches(run.run(), 'streaming')).toMatchObject({ isReady: true, isLive: true });
});

test('a lease in doubt is not blamed on the sink', async () => {
  const lease = { ...LIFELONG_LEASE, isValid: () => false, untilValid: never };
  const store = { isShared: true, lease, save: async () => {} };
  const run = createMonitor({ store, limits: { stallMs: 0 } }).run();
  run.feed([ROW]);
  await until('the wave', async () => (await run.status()).sinks[0].bytesInFlight);
  expect(await run.status()).toMatchObject({
    state: 'stalled',
    detail: 'The lease has not been renewed, so nothing is sent.',
    isLive: true,
  });
});

test('the lag of reading is right when idle, in a backlog and through an outage', () => {
  fakeClock();
  const lag = new SourceLag();
  const after = (ms) => (vi.advanceTimersByTime(ms), lag.msAt(Date.now()));
  expect(after(0)).toBeUndefined();
  lag.read(Date.now() - 60_000, false);
  expect(after(500)).toBe(60_000);
  // A transaction that takes long to read.
  lag.read(Date.now() - 50_000, true);
  expect(after(30_000)).toBe(80_000);
  lag.read(Date.now() - 20, false);
  expect([after(0), after(1000), after(3_600_000)]).toEqual([20, 0, 0]);

  // A blocking snapshot, long after the last change.
  lag.read(undefined, true);
  expect(after(7000)).toBe(7000);

  // A heartbeat, and then nothing.
  lag.read(undefined, false);
  expect(after(15_000)).toBe(0);
  lag.cut();
  expect(after(5000)).toBe(20_000);
  lag.cut();
  expect(after(5000)).toBe(25_000);
  lag.read(undefined, false);
  expect([after(0), after(1000)]).toEqual([25_000, 0]);
});

test('the server is asked for the backlog on demand, once for all who ask', async () => {
  fakeClock();
  const measure = vi.fn<() => Promise<number>>(async () => 42);
  const backlog = new Backlog(measure);
  expect(await Promise.all([backlog.bytes(), backlog.bytes()])).toEqual([42, 42]);
  vi.advanceTimersByTime(1500);
  expect([await backlog.bytes(), measure.mock.calls.length]).toEqual([42, 1]);

  measure.mockImplementation(never);
  vi.advanceTimersByTime(60_000);
  expect([await backlog.bytes(), await backlog.bytes()]).toEqual([undefined, undefined]);
  expect(measure).toHaveBeenCalledTimes(2);
});

test('the history is bounded, and its wide samples keep the peaks of lag', () => {
  fakeClock();
  const history = new History();
  for (let step = 1; step <= 30_000; step++) {
    vi.advanceTimersByTime(2000);
    history.add(step * 10, step === 29_990 ? 77 : 0);
  }
  expect([history.minutes.length, history.hours.length]).toEqual([300, 360]);
  expect(history.hours.at(-1)).toMatchObject({ changesPerSecond: 5, lagSeconds: 77 });
  expect(history.changesPerSecond).toBe(5);
});
