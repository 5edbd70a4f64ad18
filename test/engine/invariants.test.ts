import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { FatalError } from '../../src/index.js';
import { MemoryStore } from '../../src/state/memory-store.js';
import { faultsIn } from '../sinks/conformance/history.js';
import { fakeLetters, fakeSink, gate, refusing, settle } from './fake-sink.js';
import { change, rowOf, rows, startPipeline } from './harness.js';

const changes = (...args) => rows(...args).map(change);

describe('a position is saved only when all before it is confirmed', () => {
  test('by the slowest sink', async () => {
    const held = gate();
    const [fast, slow] = [fakeSink(), fakeSink(held)];
    const run = startPipeline({ sinks: [fast, slow] });
    run.feed(changes(0, 3));
    await slow.called(1);
    await settle();
    expect([fast.numbers(), await run.position()]).toEqual([[0, 1, 2], 0]);
    held.open();
    await run.delivered();
    expect(slow.numbers()).toEqual([0, 1, 2]);
  });

  test('in every lane', async () => {
    const held = gate();
    const fake = fakeSink({
      limits: { laneOf: ({ key }) => String(key), concurrency: 2 },
      answer: ([first]) => (rowOf(first).n === 0 ? held.answer() : []),
    });
    const run = startPipeline({ sinks: [fake] });
    run.feed(changes(0, 5));
    await fake.called(5);
    await settle();
    expect([fake.numbers(), await run.position()]).toEqual([[1, 2, 3, 4], 0]);
    held.open();
    await run.delivered();
  });

  test('when one batch spans several waves', async () => {
    const fake = fakeSink({ answer: refusing('rejected', (message) => rowOf(message).n === 99) });
    const run = startPipeline({ sinks: [fake], options: { queueBytes: 2000 } });
    run.feed(changes(0, 50));
    await run.delivered();
    run.feed(changes(50, 50));
    expect(await run.finish()).toBeInstanceOf(FatalError);
    expect([fake.stored.length, await run.position()]).toEqual([99, 1]);
  });

  test('when a shutdown outlasts the sink', async () => {
    const fake = fakeSink({ answer: (_messages, call) => (call > 1 ? gate().answer() : []) });
    const run = startPipeline({ sinks: [fake] });
    run.feed(changes(0, 1));
    await run.delivered();
    run.feed(changes(1, 1));
    await fake.called(2);
    expect((await run.stop()).message).toMatch(/did not confirm the last records/);
    expect(await run.position()).toBe(1);
  });

  test('before anything later is sent, if the source insists', async () => {
    const events = [];
    const store = new MemoryStore();
    store.save = async ({ position }) => void events.push(`saved ${String(position)}`);
    const fake = fakeSink({ answer: ([first]) => void events.push(`sent ${rowOf(first).n}`) });
    const run = startPipeline({ sinks: [fake], store, options: { saveIntervalMs: 1e6 } });
    run.feed(changes(0, 1), { mustSave: true });
    run.feed(changes(1, 1));
    await run.finish();
    expect(events).toEqual(['sent 0', 'saved 1', 'sent 1', 'saved 2']);
  });

  test('and a store that fails stops capture', async () => {
    const store = new MemoryStore();
    store.save = () => Promise.reject(new FatalError('The disk is full.'));
    const run = startPipeline({ sinks: [fakeSink()], store });
    run.feed(changes(0, 1));
    await expect(run.delivered()).rejects.toThrow('The disk is full.');
  });

  test('unless at-most-once is asked for', async () => {
    const fake = fakeSink(gate());
    const run = startPipeline({
      sinks: [fake],
      delivery: { guarantee: 'at-most-once' },
      options: { saveIntervalMs: 1e6, queueBytes: 2000 },
    });
    run.feed(changes(0, 50));
    await fake.called(1);
    expect([fake.stored, await run.position()]).toEqual([[], 1]);
  });
});

describe("a key's changes arrive in order", () => {
  test('whatever the limits, and whichever part of a batch fails', async () => {
    const scenario = fc.record({
      ids: fc.array(fc.nat(6), { minLength: 20, maxLength: 60 }),
      failing: fc.uniqueArray(fc.nat(59), { maxLength: 4 }),
      lanes: fc.integer({ min: 1, max: 4 }),
      concurrency: fc.integer({ min: 1, max: 3 }),
      batchMessages: fc.integer({ min: 1, max: 9 }),
      queueBytes: fc.constantFrom(0, 3000),
    });
    const holds = async ({ ids, failing, lanes, queueBytes, ...limits }) => {
      const laneOf = (message) => String(rowOf(message).id % lanes);
      const [busy, toFail] = [new Set(), new Set(failing)];
      let overlaps = 0;
      const fake = fakeSink({
        limits: { ...limits, laneOf, distinctKeys: true },
        async answer(messages) {
          const lane = laneOf(messages[0]);
          if (busy.has(lane) || busy.size >= limits.concurrency) overlaps++;
          busy.add(lane);
          await new Promise(setImmediate);
          busy.delete(lane);
          return refusing('retry', (message) => toFail.delete(rowOf(message).n))(messages);
        },
      });
      const sent = ids.map((id, n) => ({ id, n }));
      const run = startPipeline({ sinks: [fake], options: { queueBytes } });
      run.feed(sent.map(change));
      expect(await run.finish()).toBeUndefined();
      expect([overlaps, faultsIn(fake.stored.map(rowOf), sent)]).toEqual([0, []]);
    };
    await fc.assert(fc.asyncProperty(scenario, holds), { seed: 5, numRuns: 30 });
  });

  test('and a truncate has nothing beside it in flight', async () => {
    const fake = fakeSink();
    const run = startPipeline({ sinks: [fake], transform: { apply: (record) => ({ ...record }) } });
    run.feed([...changes(0, 2), change({ id: 0, n: 2, kind: 'truncate' }), ...changes(3, 2)]);
    await run.finish();
    expect(fake.batches()).toEqual([[0, 1], [2], [3, 4]]);
  });
});

describe('reading stops while nothing is confirmed', () => {
  const note = 'x'.repeat(10_000);
  const header = { name: 'h', schema: { type: 'string', optional: false }, value: note };
  const failing = (record) => {
    if (record.topic === 'bad') throw new Error(note);
    return null;
  };

  test.each([
    ['large values', {}, { note }],
    ['large headers', {}, { headers: [header] }],
    ['records that are not converted', { wants: { records: true } }, { note }],
  ])('of %s', async (_name, members, fields) => {
    const held = gate();
    const fake = fakeSink({ ...held, ...members });
    const run = startPipeline({ sinks: [fake], options: { queueBytes: 100_000 } });
    for (const row of rows(0, 100)) run.feed([change({ ...row, ...fields })]);
    await fake.called(1);
    await settle();
    expect(run.taken()).toBeLessThanOrEqual(12);
    held.open();
    await run.delivered();
    expect(fake.stored).toHaveLength(100);
  });

  test('of dead letters', async () => {
    const held = gate();
    const deadLetters = fakeLetters(held);
    const options = { queueBytes: 100_000 };
    const run = startPipeline({
      sinks: [fakeSink()],
      deadLetters,
      transform: { apply: failing },
      options,
    });
    for (const row of rows(0, 100)) run.feed([change({ ...row, topic: 'bad' }), change(row)]);
    await deadLetters.called(1);
    await settle();
    expect(run.taken()).toBeLessThanOrEqual(12);
    held.open();
    await run.delivered();
    expect(deadLetters.stored).toHaveLength(100);
  });
});
