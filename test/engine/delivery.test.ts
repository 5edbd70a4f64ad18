import { describe, expect, test } from 'vitest';
import { FatalError, readField } from '../../src/index.js';
import { fakeSink, gate, refusing, settle } from './fake-sink.js';
import { change, jsonConverter, NO_KEY, rowOf, rows, startPipeline, TOMBSTONE } from './harness.js';

async function deliver(options, records, parts) {
  const fake = fakeSink(options);
  const run = startPipeline({ sinks: [fake], ...parts });
  run.feed(records);
  return { ...fake, run, error: await run.finish() };
}

const ofKeys = (...ids) => ids.map((id, n) => change({ id, n, ...(id === null && NO_KEY) }));
const binary = {
  format: { content: 'binary', mediaType: 'application/octet-stream' },
  encoderFor: () => (_value, out) => (out.byte(2), true),
};

describe('batches', () => {
  test('are cut by count, and by bytes as the service counts them', async () => {
    const sizeOf = (message) => [1, 1, 1, 1, 9, 30, 5, 5][rowOf(message).n];
    const limits = { batchMessages: 3, batchBytes: 10, sizeOf };
    const { batches } = await deliver({ limits }, rows(0, 8).map(change));
    expect(batches()).toEqual([[0, 1, 2], [3, 4], [5], [6, 7]]);
  });

  test('repeat no key if so asked, without ending at each repeat', async () => {
    const records = [...ofKeys(1, 1, 2, 2, null, null, 1), change({ id: 1, n: 7, topic: 'other' })];
    const { batches } = await deliver({ limits: { distinctKeys: true } }, records);
    expect(batches()).toEqual([[0, 2, 4, 7], [1, 3, 5], [6]]);
  });

  test("keep a keyless table's changes in order, after its snapshot rows", async () => {
    const kinds = ['read', 'read', 'delete', 'create'];
    const records = kinds.map((kind, n) => change({ id: 1, n, kind, ...NO_KEY }));
    const { batches } = await deliver({ limits: { distinctKeys: true } }, records);
    expect(batches()).toEqual([[0, 1], [2], [3]]);
  });

  test('cost a bounded number of looks at each message of a hot key', async () => {
    let looks = 0;
    const limits = { distinctKeys: true, batchBytes: 10, sizeOf: () => (looks++, 1) };
    const { calls } = await deliver({ limits }, rows(0, 3000, 1).map(change));
    expect(calls).toHaveLength(3000);
    expect(looks).toBeLessThanOrEqual(3000);
  });

  test('leave out what the sink skips, and the position passes it', async () => {
    const skips = ({ kind }) => kind === 'tombstone';
    const { calls, run } = await deliver({ skips }, [change({ id: 1, n: 1, ...TOMBSTONE })]);
    expect([calls, await run.position()]).toEqual([[], 1]);
  });

  test('fill as many lanes at once as the sink allows', async () => {
    const held = gate();
    const fake = fakeSink({
      ...held,
      limits: { laneOf: ({ key }) => String(key), concurrency: 3 },
    });
    const run = startPipeline({ sinks: [fake] });
    run.feed(ofKeys(1, 2, 1, 3, 4));
    await fake.called(3);
    await settle();
    expect(fake.batches()).toEqual([[0, 2], [1], [3]]);
    held.open();
    await run.delivered();
  });
});

describe('failures', () => {
  test('a retry holds exactly what failed, and an error means all', async () => {
    const answer = (messages, call) => {
      if (call === 1) throw new Error('connection reset');
      const failed = call === 2 ? [messages[2], messages[0]] : [];
      return [{ verdict: 'retry', reason: 'busy', messages: failed }];
    };
    const { batches, run } = await deliver({ answer }, ofKeys(1, 2, 3));
    expect(batches()).toEqual([
      [0, 1, 2],
      [0, 1, 2],
      [0, 2],
    ]);
    expect(run.log.lines[0]).toContain('connection reset');
  });

  test('an outage ends at the deadline, with its reason', async () => {
    const answer = refusing('retry', () => true, 'connection refused');
    const { error } = await deliver({ answer, limits: { deliveryTimeoutMs: 50 } }, ofKeys(4));
    expect(error.message).toContain(
      'did not confirm the record of table shop.orders with key {"id":4} at binlog.000001:0, for topic t.shop.orders within 50 ms (connection refused)',
    );
  });

  test('a fatal error in one lane ends the others', async () => {
    const answer = async ([first]) => {
      if (rowOf(first).n === 0) throw new FatalError('Denied.');
      await settle();
    };
    const limits = { laneOf: ({ key }) => String(key), concurrency: 2 };
    const { error, calls } = await deliver({ answer, limits }, ofKeys(1, 2, 3, 4));
    await settle();
    await settle();
    expect([error.message, calls.length]).toEqual(['Denied.', 2]);
  });

  test('an oversize record stops capture after those before it', async () => {
    const records = ['', 'row-data'.repeat(50), ''].map((note, n) => change({ id: 1, n, note }));
    const { error, numbers } = await deliver({ limits: { messageBytes: 300 } }, records);
    expect(error.message).toMatch(
      /shop.orders with key \{"id":1\} .*\(5\d\d bytes\): its limit is 300/,
    );
    expect(error.message).not.toContain('row-data');
    expect(numbers()).toEqual([0]);
  });

  test.each([
    ['a binary key', { key: binary }, {}, '{"id":4}'],
    ['a key with its schema', { key: jsonConverter(true) }, {}, '{"id":4}'],
    ['no key', { key: binary }, NO_KEY, 'null'],
    ['a masked key', {}, { hasSecretKey: true }, '(withheld)'],
  ])('%s is shown readably', async (_name, converters, fields, shown) => {
    const answer = refusing('rejected', () => true);
    const { error, calls } = await deliver({ answer }, [change({ id: 4, n: 1, ...fields })], {
      converters,
    });
    expect(error.message).toContain(`with key ${shown} at`);
    expect(rowOf(calls[0][0])).toEqual({ id: 4, n: 1 });
  });

  test('a fan-out says which sink failed', async () => {
    const bad = fakeSink({ name: 'http', answer: refusing('rejected', () => true) });
    const run = startPipeline({ sinks: [fakeSink(), bad] });
    run.feed(ofKeys(1));
    expect((await run.finish()).message).toMatch(/^The http sink cannot accept/);
  });
});

describe('what a sink wants', () => {
  test('records alone: no converter runs', async () => {
    const value = { ...binary, encoderFor: () => Promise.reject(new FatalError('Converted.')) };
    const wants = { records: true };
    const { stored } = await deliver({ wants }, ofKeys(9), { converters: { value } });
    const [{ record, key }] = stored;
    expect([key, readField(record.key, 0), readField(record.value, 3)]).toEqual([null, 9, 'u']);
  });

  test('ids and records, beside a sink that wants bytes', async () => {
    const [plain, fussy] = [fakeSink(), fakeSink({ wants: { ids: true, records: true } })];
    const run = startPipeline({ sinks: [plain, fussy] });
    run.feed(ofKeys(9));
    await run.finish();
    expect(plain.stored[0].key).toBe('{"id":9}');
    expect(fussy.stored[0]).toMatchObject({ id: 't.shop.orders/0', record: { kind: 'update' } });
  });
});

describe('a topic that does not exist', () => {
  const records = ['gone', 'there', 'gone'].map((topic, n) => change({ id: 1, n, topic }));
  const answer = refusing('no-destination', ({ topic }) => topic.startsWith('gone'));

  test('stops capture, with the remedy', async () => {
    const { error } = await deliver({ answer }, records);
    expect(error.message).toMatch(/no destination .* topic gone.*delivery\.default\.destination/);
  });

  test('is asked for once, and its records go in order to the default', async () => {
    const fake = fakeSink({ answer });
    const run = startPipeline({ sinks: [fake], delivery: { defaultDestination: 'rest' } });
    run.feed(records);
    await run.delivered();
    run.feed([change({ id: 1, n: 3, topic: 'gone' })]);
    await run.delivered();
    expect(fake.batches()).toEqual([[0, 1, 2], [0, 2], [3]]);
    const moved = { topic: 'rest', key: '{"id":1}', headers: { '__tailrace.topic': '"gone"' } };
    expect(fake.stored).toMatchObject([{ topic: 'there' }, moved, moved, moved]);
  });

  test('stops capture if the default is missing too', async () => {
    const delivery = { defaultDestination: 'gone-too' };
    const { error, run } = await deliver({ answer }, records, { delivery });
    expect([error.message, await run.position()]).toEqual([expect.stringContaining('gone-too'), 0]);
  });
});

test('the throughput limit holds records back, until a shutdown lifts it', async () => {
  const fake = fakeSink();
  // At one byte a second, the second record is due after minutes.
  const run = startPipeline({
    sinks: [fake],
    delivery: { megabytesPerSecond: 1e-6 },
    options: { terminationWaitSeconds: 100 },
  });
  run.feed(ofKeys(1, 2, 3));
  await fake.called(1);
  await settle();
  expect([fake.numbers(), await run.position()]).toEqual([[0], 0]);
  expect(await run.stop()).toBeUndefined();
  expect([fake.numbers(), await run.position()]).toEqual([[0, 1, 2], 1]);
});
