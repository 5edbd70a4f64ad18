import { randomBytes, randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { withGuarantee } from '../../../src/cli/wiring/guarantee.js';
import { MemoryStore } from '../../../src/state/memory-store.js';
import { startKafka } from '../../../tools/servers/kafka.js';
import { until } from '../../../tools/support/until.js';
import { createTopic, readCommitted, untilPartitions } from '../../sinks/kafka/harness.js';
import { startKafkaProxy } from '../../sinks/kafka/kafka-proxy.js';
import { newPipeline } from './harness.js';

const AT_LEAST_ONCE = { guarantee: 'at-least-once' };
const UNCOVERED = { checkpoint: undefined };

let kafka;
beforeAll(async () => {
  const config = { 'transaction.abort.timed.out.transaction.cleanup.interval.ms': 200 };
  kafka = await startKafka({ config });
}, 180_000);
afterAll(() => kafka?.stop());

async function behindProxy(shop) {
  const proxy = await startKafkaProxy(kafka.bootstrap);
  return { proxy, run: await shop.start({ producer: { 'bootstrap.servers': proxy.bootstrap } }) };
}

/** The store of a process that has become the writer. */
async function acquired(shop, choices?) {
  const { store } = await shop.open(choices);
  await store.acquire();
  return store;
}

describe('a transaction', () => {
  test('ends at a checkpoint, wherever the waves end', async () => {
    const shop = newPipeline(kafka);
    for (let i = 0; i < 40; i++) shop.feed(37);
    const commits = [];
    let sent = 0;
    const observer = {
      sink() {},
      sending() {},
      confirmed() {},
      delivered: (messages) => (sent += messages.length),
      saved: ({ position }) => commits.push({ sent, position }),
    };
    const engine = { queueBytes: 30_000, saveIntervalMs: 0 };
    await (await shop.start({ engine, parts: { observer } })).caughtUp();
    await shop.expectEachOnce();
    expect(commits.filter(({ sent, position }) => sent !== position * 37)).toEqual([]);
    expect(commits.length).toBeGreaterThan(10);
  });

  test('hides records that have no checkpoint, and a shutdown takes them back', async () => {
    const shop = newPipeline(kafka);
    shop.feed(2);
    shop.feed(3);
    shop.feed(100, UNCOVERED);
    const first = await shop.start();
    await until('all to be sent', async () => (await shop.written()) > 105);
    expect(await first.stop()).toBeUndefined();
    expect(await shop.numbers()).toEqual([0, 1, 2, 3, 4]);
    shop.feed(1);
    await (await shop.start()).caughtUp();
    await shop.expectEachOnce();
  });

  test('is void when the source starts its records over', async () => {
    const shop = newPipeline(kafka);
    shop.feed(2);
    shop.feed(10, UNCOVERED);
    let isFirstRead = true;
    shop.feed(0, UNCOVERED);
    Object.defineProperty(shop.batches[2], 'startsOver', {
      get: () => isFirstRead && !(isFirstRead = false),
    });
    shop.feed(1);
    const run = await shop.start();
    await run.caughtUp();
    await shop.expectEachOnce();
    expect(await shop.written()).toBeGreaterThan(23);
  });

  test('that times out is read again', async () => {
    const shop = newPipeline(kafka);
    const run = await shop.start({ producer: { 'transaction.timeout.ms': 2000 } });
    shop.feed(5, UNCOVERED);
    await until('the abort marker', async () => (await shop.written()) === 6);
    shop.feed(5);
    await run.caughtUp();
    await shop.expectEachOnce();
    expect(run.log.lines.join()).toContain('Reading again from the last commit');
  });

  test.each(['lose-request', 'lose-reply'])('commits once through %s', async (fault) => {
    const shop = newPipeline(kafka);
    const { proxy, run } = await behindProxy(shop);
    proxy.faults.push(fault, 'pass', fault);
    proxy.commitFaults.push(fault);
    for (let i = 0; i < 2; i++) {
      shop.feed(5);
      await run.caughtUp();
    }
    await shop.expectEachOnce();
    expect([...proxy.faults, ...proxy.commitFaults]).toEqual([]);
    expect(run.log.lines.join()).not.toContain('Reading again');
  });

  test('is not committed by a late request that was meant for the one before', async () => {
    const shop = newPipeline(kafka);
    const { proxy, run } = await behindProxy(shop);
    proxy.commitFaults.push('delay');
    shop.feed(1);
    await run.caughtUp();
    shop.feed(5, UNCOVERED);
    await until('all to be sent', async () => (await shop.written()) === 7);
    expect((await proxy.deliverDelayed()).readInt16BE(12)).not.toBe(0);
    shop.feed(1);
    await run.caughtUp();
    await shop.expectEachOnce();
  });

  test('goes on past batches that are too large, and a record that is set aside', async () => {
    const shop = newPipeline(kafka);
    await createTopic(kafka, 1, { 'max.message.bytes': '2000' }, shop.topic);
    const letters = [];
    const sink = { limits: {}, send: async (messages) => (letters.push(...messages), []) };
    const deadLetters = { name: 'list', sink, topic: 'dead', longestRun: 5, redact: String };
    shop.feed(50);
    shop.feed(1, { note: 'x'.repeat(3000) });
    shop.feed(50);
    await (await shop.start({ parts: { deadLetters } })).caughtUp();
    await shop.expectEachOnce({ except: [50] });
    expect(letters).toHaveLength(1);
  });

  test('is aborted by a rejected record', async () => {
    const shop = newPipeline(kafka);
    await createTopic(kafka, 1, { 'max.message.bytes': '2000' }, shop.topic);
    shop.feed(3, UNCOVERED);
    shop.feed(1, { note: 'x'.repeat(3000) });
    expect((await (await shop.start()).ended).message).toContain('max.message.bytes');
    await until('the abort marker', async () => (await shop.written()) === 4);
    expect(await shop.numbers()).toEqual([]);
  });
});

describe('a second writer', () => {
  test.each(['tailrace-same', 'tailrace-other'])(
    'voids the open transaction of the first and stops it, as %s',
    async (id) => {
      const shop = newPipeline(kafka);
      const under = (prefix) => ({ producer: { 'transactional.id': prefix + shop.name } });
      const first = await shop.start(under('tailrace-same'));
      shop.feed(2);
      shop.feed(5, UNCOVERED);
      await until('all to be sent', async () => (await shop.written()) === 8);
      const second = await shop.start({ ...under(id), home: new MemoryStore() });
      shop.feed(3);
      expect((await first.ended).message).toContain('has taken over');
      await second.caughtUp();
      await shop.expectEachOnce();
      expect(second.log.lines.join()).not.toContain('Reading again');
    },
  );

  test("reads past a stranger's open transaction before it resumes", async () => {
    const shop = newPipeline(kafka);
    const first = await acquired(shop);
    await first.save({ position: 1, schemas: null });
    const stranger = kafka.client.producer({ transactionalId: randomUUID() });
    await stranger.connect();
    onTestFinished(() => stranger.disconnect());
    const open = await stranger.transaction();
    await open.send({ topic: shop.stateTopic, messages: [{ key: 'other', value: 'x' }] });
    await first.save({ position: 2, schemas: null });

    const { store, log } = await shop.open();
    const acquiring = store.acquire();
    await until('it to wait', () => log.lines.join().includes('Waiting for an open transaction'));
    await open.abort();
    await acquiring;
    expect((await store.load()).position).toBe(2);
  });

  test('that only checks and looks disturbs nothing', async () => {
    const shop = newPipeline(kafka);
    const run = await shop.start();
    shop.feed(2);
    await run.caughtUp();
    shop.feed(2, UNCOVERED);
    await until('all to be sent', async () => (await shop.written()) === 5);
    const { store, sink } = await shop.open();
    expect(await store.check()).toEqual([]);
    await sink.open();
    expect((await store.load()).position).toBe(1);
    shop.feed(1);
    await run.caughtUp();
    expect(run.log.lines.join()).not.toContain('Reading again');
  });
});

describe('the topic', () => {
  test('holds schemas larger than a message, and drops them when they shrink', async () => {
    const shop = newPipeline(kafka);
    const large = { position: 1, schemas: randomBytes(1_500_000).toString('hex') };
    await (await acquired(shop)).save(large);
    const second = await acquired(shop);
    expect((await second.load()).schemas === large.schemas).toBe(true);
    await second.save({ position: 2, schemas: 'small' });
    expect(await (await acquired(shop)).load()).toEqual({ position: 2, schemas: 'small' });
    const records = await readCommitted(kafka, shop.stateTopic);
    const latest = new Map(
      records.map(({ key, value }) => [String(key).split(shop.name)[1], value]),
    );
    expect([...latest.keys()].filter((key) => latest.get(key)).toSorted()).toEqual([
      '/checkpoint',
      '/schemas/0',
      '/writer',
    ]);
  });

  test('is not created by a check, and is refused unless compacted', async () => {
    const shop = newPipeline(kafka);
    const { store } = await shop.open();
    expect(await store.check()).toEqual([]);
    expect(await kafka.admin.listTopics()).not.toContain(shop.stateTopic);
    await createTopic(kafka, 1, {}, shop.stateTopic);
    await expect(store.check()).rejects.toThrow('cleanup.policy=compact');
    await expect(store.acquire()).rejects.toThrow('would expire');
  });

  test('that is lost is an error in both modes, never a fresh start', async () => {
    const shop = newPipeline(kafka);
    const store = await acquired(shop);
    await store.save({ position: 1, schemas: null });
    await kafka.admin.deleteTopics({ topics: [shop.stateTopic] });
    await untilPartitions(kafka, shop.stateTopic, 0);
    await expect((await acquired(shop, AT_LEAST_ONCE)).load()).rejects.toThrow('does not have it');
    await expect(acquired(shop)).rejects.toThrow(/does not have it.*takeover\.enabled=false/s);
  });
});

describe('switching', () => {
  test.each([
    ['one store', (shop) => shop.home],
    [
      'a store that exactly-once runs lose',
      (shop, on) => (on ? shop.home : (shop.home = new MemoryStore())),
    ],
  ])('off and on again neither repeats nor loses, with %s', async (_, homeOf) => {
    const shop = newPipeline(kafka);
    for (const isOn of [false, true, true, false, true, false]) {
      shop.feed(3);
      const run = await shop.start({ ...(!isOn && AT_LEAST_ONCE), home: homeOf(shop, isOn) });
      await run.caughtUp();
      expect(await run.stop()).toBeUndefined();
    }
    await shop.expectEachOnce();
  });

  test('off onto a store that is then lost is an error in both modes, never a fresh start', async () => {
    const shop = newPipeline(kafka);
    await (await acquired(shop)).save({ position: 9, schemas: null });
    expect((await (await acquired(shop, AT_LEAST_ONCE)).load()).position).toBe(9);
    const home = new MemoryStore();
    const loading = (await acquired(shop, { ...AT_LEAST_ONCE, home })).load();
    await expect(loading).rejects.toThrow('memory does not have it');
    await expect(acquired(shop, { home })).rejects.toThrow('memory does not have it');
  });

  test('on with an old copy of the store is refused', async () => {
    const shop = newPipeline(kafka);
    await (await acquired(shop)).save({ position: 9, schemas: null });
    await shop.home.save({ position: 1, schemas: null });
    await expect(acquired(shop)).rejects.toThrow('nothing shows which is newer');
  });

  test('to another sink says how to bring the position back', async () => {
    const shop = newPipeline(kafka);
    await acquired(shop);
    const store = await withGuarantee(shop.home, { sinks: [] }, { pipeline: shop.name });
    await expect(store.load()).rejects.toThrow('start once with that Kafka sink');
  });
});
