import { describe, expect, test } from 'vitest';
import { FatalError, readField } from '../../src/index.js';
import { until } from '../../tools/support/until.js';
import { fakeLetters, fakeSink, gate } from './fake-sink.js';
import { change, jsonConverter, rows, startPipeline } from './harness.js';

const idOf = (record) => readField(record.key, 0);

function start(parts, sinkOptions) {
  const fake = fakeSink(sinkOptions);
  const run = startPipeline({ sinks: [fake], ...parts });
  run.feed(rows(0, 4).map(change));
  return { ...fake, run };
}

function failOnRow2(record) {
  if (idOf(record) === 2) throw new Error('transform "mine" broke');
  return record;
}

/** JSON, after a hook for each schema and each record. */
function converter({ onSchema, onRecord }) {
  const json = jsonConverter();
  const encoderFor = async (topic, schema) => {
    await onSchema?.();
    const encode = json.encoderFor(topic, schema);
    return (value, out, record) => {
      const hasValue = encode(value, out, record);
      onRecord?.(record);
      return hasValue;
    };
  };
  return { value: { ...json, encoderFor } };
}

describe('a transform', () => {
  test('may drop, multiply and await, and each result has an id of its own', async () => {
    const results = [
      () => null,
      (record) => new Promise((resolve) => setImmediate(resolve, record)),
      (record) => [record, record],
      (record) => record,
    ];
    const transform = { apply: (record) => results[idOf(record)](record) };
    const delivery = { idHeader: 'change' };
    const { run, stored, numbers } = start({ transform, delivery }, { wants: { ids: true } });
    await run.delivered();
    expect(numbers()).toEqual([1, 2, 2, 3]);
    const ids = ['1', '2', '2/1', '3'].map((n) => `t.shop.orders/${n}`);
    expect(stored).toMatchObject(ids.map((id) => ({ id, headers: { change: `"${id}"` } })));
  });

  test('that drops everything still advances the position', async () => {
    const { run, calls } = start({ transform: { apply: () => null } });
    await run.finish();
    expect([calls, await run.position()]).toEqual([[], 1]);
  });

  test.each([
    [false, '{"id":2}'],
    [true, '(withheld)'],
  ])('that throws stops capture (hidesKeys: %s)', async (hidesKeys, key) => {
    const { run, numbers } = start({ transform: { apply: async (r) => failOnRow2(r), hidesKeys } });
    expect((await run.finish()).message).toBe(
      `Cannot transform the record of table shop.orders with key ${key} at binlog.000001:2, for topic t.shop.orders: transform "mine" broke`,
    );
    expect([numbers(), await run.position()]).toEqual([[0, 1], 0]);
  });

  test('that never answers does not hold up a shutdown', async () => {
    const { run } = start({ transform: { apply: gate().answer } });
    await until('the batch', () => run.taken());
    expect((await run.stop()).message).toMatch(/did not finish/);
    expect(await run.position()).toBe(0);
  });
});

describe('a converter', () => {
  test('that throws stops capture, and is named', async () => {
    const { run, numbers } = start({ converters: converter({ onRecord: failOnRow2 }) });
    expect((await run.finish()).message).toMatch(
      /orders with key \{"id":2\}.*debezium\.format\.value/,
    );
    expect([numbers(), await run.position()]).toEqual([[0, 1], 0]);
  });

  test('is asked again for a schema through an outage', async () => {
    let attempts = 0;
    const onSchema = () => ++attempts < 3 && Promise.reject(new Error('registry is down'));
    const deadLetters = fakeLetters();
    const { run, numbers } = start({ converters: converter({ onSchema }), deadLetters });
    await run.delivered();
    expect([numbers(), deadLetters.calls]).toEqual([[0, 1, 2, 3], []]);
    expect(run.log.lines[0]).toContain('registry is down; trying again');
  });

  test('is asked no more after a shutdown', async () => {
    const onSchema = () => Promise.reject(new Error('registry is down'));
    const options = { terminationWaitSeconds: 100 };
    const { run } = start({ converters: converter({ onSchema }), options });
    await until('a warning', () => run.log.lines.length);
    expect((await run.stop()).message).toContain('registry is down');
    expect(await run.position()).toBe(0);
  });

  test('that refuses a schema stops capture even with dead letters', async () => {
    const onSchema = () => Promise.reject(new FatalError('Incompatible.', 'Change the subject.'));
    const deadLetters = fakeLetters();
    const { run } = start({ converters: converter({ onSchema }), deadLetters });
    expect((await run.finish()).message).toMatch(
      /shop\.orders.*Incompatible\. Change the subject\./,
    );
    expect(deadLetters.calls).toEqual([]);
  });
});

describe.each([
  ['transform', (fail) => ({ transform: { apply: fail } })],
  ['converter', (fail) => ({ converters: converter({ onRecord: fail }) })],
])('with dead letters, a %s that throws', (_stage, partsWith) => {
  test('leaves a letter without the record, and capture carries on', async () => {
    const deadLetters = fakeLetters({ longestRun: 1 });
    const { run, numbers } = start({ ...partsWith(failOnRow2), deadLetters });
    run.feed([change({ id: 2, n: 4 })]);
    await run.delivered();
    expect(numbers()).toEqual([0, 1, 3]);
    const letter = { key: '{"id":2}', reason: expect.stringContaining('broke'), record: null };
    expect(deadLetters.letters()).toMatchObject([letter, { position: 'binlog.000001:4' }]);
  });

  test('on every record stops capture', async () => {
    const fail = () => failOnRow2(change({ id: 2, n: 0 }));
    const { run } = start({ ...partsWith(fail), deadLetters: fakeLetters({ longestRun: 3 }) });
    expect((await run.finish()).message).toMatch(/More than 3 records in a row/);
    expect(await run.position()).toBe(0);
  });
});
