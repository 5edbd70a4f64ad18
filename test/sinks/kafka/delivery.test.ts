import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import kafka from '../../../sinks/kafka/index.js';
import { startKafka } from '../../../tools/servers/kafka.js';
import { freePort } from '../../../tools/support/ports.js';
import { until } from '../../../tools/support/until.js';
import { byKey, createTopic, deliver, message, never, numbered } from './harness.js';
import { openSink, readTopic, untilPartitions } from './harness.js';
import { askJava, fieldsOf } from './java-peer.js';
import { startKafkaProxy } from './kafka-proxy.js';

let cluster;
beforeAll(async () => {
  const config = { 'num.partitions': 3, 'auto.create.topics.enable': false };
  cluster = await startKafka({ config });
});
afterAll(() => cluster?.stop());

const valuesOf = async (topic) => (await readTopic(cluster, topic)).map(({ value }) => value);
const numbersOf = async (topic) => (await valuesOf(topic)).map((value) => parseInt(value));
const upTo = (count) => Array.from({ length: count }, (_, n) => n);

/** A sink behind a proxy, which has stored record 0 in a topic of one partition. */
async function behindProxy(properties = {}) {
  const topic = await createTopic(cluster);
  const proxy = await startKafkaProxy(cluster.bootstrap);
  const sink = await openSink(proxy.bootstrap, properties);
  await deliver(sink, numbered(topic, 0, 1));
  proxy.produced.length = 0;
  return { topic, proxy, sink };
}

test('agrees with Java on every codec, the partitions and the property names', async () => {
  const [topic, twin] = [await createTopic(cluster, 7), await createTopic(cluster, 7)];
  const headers = [
    { name: 'größe', value: Buffer.from([0, 255]) },
    { name: 'absent', value: null },
    { name: '', value: Buffer.alloc(0) },
  ];
  const keys = upTo(70).map((size) => Buffer.from(upTo(size).map((i) => i * 37 + size * 101)));
  const startedAt = Date.now();
  const sent = [];
  for (const codec of ['none', 'gzip', 'snappy', 'lz4', 'zstd']) {
    const proxy = await startKafkaProxy(cluster.bootstrap);
    const sink = await openSink(proxy.bootstrap, { 'compression.type': codec });
    const small = keys.map((key, i) => message(topic, key, i % 2 ? null : '', { headers }));
    const large = upTo(210).map((n) => message(topic, keys[n % 70], `${codec}${n}`.repeat(400)));
    for (const wave of [small, large]) await deliver(sink, wave);
    sent.push(...small, ...large);
    expect(Buffer.concat(proxy.produced).length < 100_000).toBe(codec !== 'none');
  }

  const { propertyNames, records } = await askJava(cluster.bootstrap, topic, twin);
  expect(records.map(({ fields }) => fields).sort()).toEqual(sent.map(fieldsOf).sort());
  expect(records.filter((record) => record.partition !== record.javaPartition)).toEqual([]);
  expect(records.filter(({ timestamp: at }) => at < startedAt || at > Date.now())).toEqual([]);
  const { options, ignored, refused } = kafka.options;
  const known = [
    ...Object.values(options).map(({ key }) => key),
    ...ignored,
    ...Object.keys(refused),
  ];
  expect(propertyNames.filter((name) => !known.includes(`producer.${name}`))).toEqual([]);
});

describe('topics', () => {
  test('are created with the defaults of a broker that creates none by itself', async () => {
    const sink = await openSink(cluster.bootstrap);
    const topics = upTo(110).map((n) => `many.${n}`);
    const messages = topics.flatMap((topic) => numbered(topic, 0, 20));
    await deliver(sink, messages);
    const metadata = await cluster.admin.fetchTopicMetadata({ topics });
    expect(metadata.topics.map(({ partitions }) => partitions.length)).toEqual(topics.map(() => 3));
    expect(byKey(await readTopic(cluster, 'many.109'))).toEqual(byKey(messages.slice(-20)));
  });

  test('that may not be created leave their records to the default destination', async () => {
    const { topic, proxy, sink } = await behindProxy({ 'request.timeout.ms': 3000 });
    proxy.forbidsCreation = true;
    const homeless = numbered('forbidden', 0, 3);
    const failures = await deliver(sink, [...homeless, ...numbered(topic, 1, 1)]);
    const final = failures.filter(({ verdict }) => verdict !== 'retry');
    expect(final).toMatchObject(
      homeless.map((one) => ({ verdict: 'no-destination', messages: [one] })),
    );
    expect(await numbersOf(topic)).toEqual([0, 1]);

    await createTopic(cluster, 1, {}, 'forbidden');
    await deliver(sink, homeless);
    expect(await numbersOf('forbidden')).toEqual([0, 1, 2]);
  });

  test('take waves of many batches once and in order', async () => {
    const topic = await createTopic(cluster, 3);
    const sink = await openSink(cluster.bootstrap);
    const waves = [numbered(topic, 0, 1), numbered(topic, 1, 9000, 700)];
    for (const wave of waves) await deliver(sink, wave);
    expect(byKey(await readTopic(cluster, topic))).toEqual(byKey(waves.flat()));
  });

  test('are made again once deleted, with the new partition count', { repeats: 4 }, async () => {
    const topic = await createTopic(cluster, 5);
    const sink = await openSink(cluster.bootstrap);
    await deliver(sink, numbered(topic, 0, 100));
    await cluster.admin.deleteTopics({ topics: [topic] });
    await until('deletion', async () => !(await cluster.admin.listTopics()).includes(topic));
    const later = numbered(topic, 100, 200);
    await deliver(sink, later.slice(0, 100));
    await deliver(sink, later.slice(100));
    const records = await readTopic(cluster, topic);
    expect(byKey(records)).toEqual(byKey(later));
    expect(new Set(records.map(({ key, partition }) => `${key} ${partition}`)).size).toBe(46);
  });

  test('may be deleted and made again by someone else', async () => {
    const { topic, sink } = await behindProxy();
    await cluster.admin.deleteTopics({ topics: [topic] });
    await createTopic(cluster, 1, {}, topic);
    await deliver(sink, numbered(topic, 0, 4000, 700));
    expect(await numbersOf(topic)).toEqual(upTo(4000));
  });

  test('have added partitions used after metadata.max.age.ms, or when one is named', async () => {
    const topic = await createTopic(cluster);
    const eager = await openSink(cluster.bootstrap, { 'metadata.max.age.ms': 0 });
    const usual = await openSink(cluster.bootstrap);
    for (const sink of [eager, usual]) await deliver(sink, numbered(topic, 0, 1));
    await cluster.admin.createPartitions({ topicPartitions: [{ topic, count: 2 }] });
    await untilPartitions(cluster, topic, 2);
    await deliver(eager, numbered(topic, 1, 50));
    await deliver(usual, [message(topic, null, 'named', { partition: 1 })]);
    const added = (await readTopic(cluster, topic)).filter(({ partition }) => partition === 1);
    expect(added.length).toBeGreaterThan(10);
    expect(added.at(-1).value).toBe('named');
  });

  test('that are compacted take a truncate, but no other record without a key', async () => {
    const topic = await createTopic(cluster, 1, { 'cleanup.policy': 'compact' });
    const sink = await openSink(cluster.bootstrap);
    const keyless = message(topic, null, 'c');
    const truncate = message(topic, null, 'b', { kind: 'truncate' });
    const wave = [message(topic, 'k', 'a'), truncate, keyless, message(topic, 'k', 'd')];
    const rejections = (await deliver(sink, wave)).filter(({ verdict }) => verdict === 'rejected');
    expect(rejections).toMatchObject([
      { messages: [keyless], reason: expect.stringMatching(/compacted.*primary key/) },
    ]);
    expect(await readTopic(cluster, topic)).toMatchObject([
      { value: 'a' },
      { value: 'b', key: '{"schema":null,"payload":{"truncated":"shop.orders"}}' },
      { value: 'd' },
    ]);
  });

  test('that are not compacted keep the null key of a truncate', async () => {
    const { topic, sink } = await behindProxy();
    await deliver(sink, [message(topic, null, 'gone', { kind: 'truncate' })]);
    expect((await readTopic(cluster, topic))[1]).toMatchObject({ key: null, value: 'gone' });
  });
});

describe('rejects alone, and holds back what follows,', () => {
  const large = (topic) => message(topic, 'k', 'x'.repeat(1_500_000));
  test.each([
    ["a record over the topic's limit", {}, large, /1500075 bytes.*max.message.bytes.* 1048588/],
    [
      'a record over max.request.size',
      { 'max.request.size': 200_000 },
      large,
      /1500075 bytes.*max.request.size is 200000/,
    ],
    [
      'a record for a partition that does not exist',
      {},
      (topic) => message(topic, 'k', 'x', { partition: 1 }),
      /has 1 partitions, so no partition 1/,
    ],
  ])('%s', async (_, properties, make, reason) => {
    const { topic, sink } = await behindProxy(properties);
    const [bad, after] = [make(topic), numbered(topic, 3, 2)];
    const failures = await sink.send([...numbered(topic, 1, 2), bad, ...after], never);
    expect(failures.map(({ verdict }) => verdict)).toEqual(['rejected', 'retry']);
    expect(failures[0].reason).toMatch(reason);
    expect(failures[0].messages.map((failed) => failed === bad)).toEqual([true]);
    expect(failures[1].messages).toEqual(after);
    expect(await numbersOf(topic)).toEqual(upTo(3));
    expect(await sink.send(after, never)).toEqual([]);
    expect(await numbersOf(topic)).toEqual(upTo(5));
  });

  test('a record for a topic that cannot be named so', async () => {
    const sink = await openSink(cluster.bootstrap);
    const [failure, ...others] = await sink.send([message('shop.café', 'k', 'v')], never);
    expect([failure.verdict, others]).toEqual(['rejected', []]);
    expect(failure.reason).toContain('"shop.café" is not a legal');
  });
});

describe('sizes', () => {
  test("a batch over the topic's limit is split", async () => {
    const topic = await createTopic(cluster, 2, { 'max.message.bytes': '30000' });
    const sink = await openSink(cluster.bootstrap);
    const messages = numbered(topic, 0, 3000, 700);
    const failures = await deliver(sink, messages);
    expect(failures.filter(({ verdict }) => verdict === 'rejected')).toEqual([]);
    expect(byKey(await readTopic(cluster, topic))).toEqual(byKey(messages));
  });

  test('a large record passes where the topic allows it', async () => {
    const topic = await createTopic(cluster, 1, { 'max.message.bytes': '9000000' });
    await deliver(await openSink(cluster.bootstrap), numbered(topic, 0, 1, 8_000_000));
    expect((await valuesOf(topic)).map(({ length }) => length)).toEqual([8_000_000]);
  });

  test('no request passes max.request.size', async () => {
    const { topic, proxy, sink } = await behindProxy({ 'max.request.size': 50_000 });
    await deliver(sink, numbered(topic, 1, 1000, 700));
    expect(Math.max(...proxy.produced.map(({ length }) => length))).toBeLessThanOrEqual(50_000);
  });

  test('a small batch.size and a long linger.ms hold back only a trickle', async () => {
    const topic = await createTopic(cluster);
    const proxy = await startKafkaProxy(cluster.bootstrap);
    const sink = await openSink(proxy.bootstrap, {
      'batch.size': 16384,
      'linger.ms': 3_600_000,
      'wait.message.delivery.timeout.ms': 0,
    });
    await deliver(sink, numbered(topic, 0, 1000, 700));
    expect(Math.min(...proxy.produced.map(({ length }) => length))).toBeGreaterThan(700_000);

    const stop = new AbortController();
    const trickle = sink.send(numbered(topic, 1000, 1), stop.signal);
    await until('the record', async () => (await numbersOf(topic)).length === 1001);
    expect(await Promise.race([trickle, Promise.resolve('lingering')])).toBe('lingering');
    stop.abort();
    expect(await trickle).toEqual([]);
  });
});

describe('each record is stored once and in order after', () => {
  test.each([
    ['a lost reply', ['lose-reply']],
    ['a lost request', ['pass', 'lose-request']],
    ['lost replies in a row', ['pass', 'pass', 'lose-reply', 'lose-reply', 'pass', 'lose-reply']],
    ['a broker gone silent', ['pass', 'go-silent']],
    ['a timeout of a stored batch', [{ answer: 7 }]],
    ['too few replicas', ['pass', { refuse: 19 }]],
    ['too few replicas for a stored batch', ['pass', { answer: 20 }]],
    ['a moved leader', [{ refuse: 6 }, 'pass', { answer: 6 }]],
    ['a duplicate sequence number', [{ answer: 46 }]],
    ['a sequence out of order', [{ refuse: 45 }]],
    ['an unknown producer id', ['pass', { refuse: 59 }]],
  ])('%s', async (_, faults) => {
    const { topic, proxy, sink } = await behindProxy({
      'max.request.size': 10_000,
      'wait.message.delivery.timeout.ms': 4500,
    });
    proxy.faults.push(...faults);
    await deliver(sink, numbered(topic, 1, 99, 700));
    await deliver(sink, numbered(topic, 100, 1));
    expect(proxy.faults).toEqual([]);
    expect(await numbersOf(topic)).toEqual(upTo(101));
  });

  test("a refusal of a partition's first batch, when the broker would take any number", async () => {
    const { proxy, sink } = await behindProxy({ 'max.request.size': 10_000 });
    const topic = await createTopic(cluster);
    proxy.faults.push({ refuse: 19 });
    await deliver(sink, numbered(topic, 0, 100, 700));
    expect(await numbersOf(topic)).toEqual(upTo(100));
  });

  test('a lost reply while partitions are added, by resending the same bytes', async () => {
    const { topic, proxy, sink } = await behindProxy({ 'compression.type': 'gzip' });
    proxy.faults.push('lose-reply');
    const messages = numbered(topic, 1, 99);
    expect(await sink.send(messages, never)).toMatchObject([{ verdict: 'retry', messages }]);
    await cluster.admin.createPartitions({ topicPartitions: [{ topic, count: 4 }] });
    await untilPartitions(cluster, topic, 4);
    await deliver(sink, messages);
    expect(proxy.produced[1].subarray(12)).toEqual(proxy.produced[0].subarray(12));
    expect(await numbersOf(topic)).toEqual(upTo(100));
  });

  test('other messages take the place of those to retry', async () => {
    const { topic, proxy, sink } = await behindProxy();
    proxy.faults.push('lose-reply');
    await sink.send(numbered(topic, 1, 2), never);
    await deliver(sink, numbered(topic, 3, 2));
    expect(await numbersOf(topic)).toEqual(upTo(5));
  });
});

describe('connections', () => {
  test('that were closed while idle are replaced unnoticed', async () => {
    const { topic, proxy, sink } = await behindProxy();
    proxy.cut();
    await until('the sockets to close', proxy.isIdle);
    expect(await sink.send(numbered(topic, 1, 1), never)).toEqual([]);
  });

  test.each([
    [3, Infinity],
    [1, 1],
  ])(
    'carry a backlog %i abreast where %d are allowed, once and in order',
    async (used, allowed) => {
      const topic = await createTopic(cluster, 4);
      const proxy = Object.assign(await startKafkaProxy(cluster.bootstrap), {
        mostConnections: allowed,
      });
      const sink = await openSink(proxy.bootstrap);
      const sent = [];
      const sendWave = () => {
        const wave = numbered(topic, sent.length, 200, 10_000);
        sent.push(...wave);
        return deliver(sink, wave);
      };
      do expect(await sendWave()).toEqual([]);
      while (sent.length < 600 || (proxy.carriers.size < used && sent.length < 4000));
      expect(proxy.carriers.size).toBe(used);
      proxy.faults.push('lose-reply', 'pass', 'lose-request');
      await sendWave();
      await sendWave();
      expect(proxy.faults).toEqual([]);
      expect(byKey(await readTopic(cluster, topic))).toEqual(byKey(sent));
    },
  );

  test('end on abort, and nothing more is sent', async () => {
    const { topic, proxy, sink } = await behindProxy({ 'wait.message.delivery.timeout.ms': 0 });
    proxy.faults.push('go-silent');
    const stop = new AbortController();
    const sending = sink.send(numbered(topic, 1, 1), stop.signal);
    await until('the request', () => proxy.produced.length === 1);
    stop.abort();
    expect(await sending).toMatchObject([{ verdict: 'retry' }]);
    await until('the sockets to close', proxy.isIdle);
    expect(proxy.produced).toHaveLength(1);
  });

  test('hold no timer while idle, and no handle after a close in mid-request', async () => {
    const topic = await createTopic(cluster);
    const count = (kind) => process.getActiveResourcesInfo().filter((name) => name === kind).length;
    const [timers, sockets] = [count('Timeout'), count('TCPSocketWrap')];
    const sink = await openSink(cluster.bootstrap);
    await deliver(sink, numbered(topic, 0, 1));
    await until('no timer', () => count('Timeout') <= timers, { timeoutMs: 5000 });
    const sending = sink.send(numbered(topic, 1, 1), never);
    await sink.close();
    expect(await sending).toMatchObject([{ verdict: 'retry' }]);
    const isClean = () => count('Timeout') <= timers && count('TCPSocketWrap') <= sockets;
    await until('no handle', isClean, { timeoutMs: 5000 });
  });

  test('that cannot be made stop start-up with the setting to fix', async () => {
    await expect(openSink(`127.0.0.1:${await freePort()}`)).rejects.toThrow(
      /ECONNREFUSED.*bootstrap.servers/,
    );
    const proxy = await startKafkaProxy(cluster.bootstrap);
    proxy.advertisedPort = await freePort();
    await expect(openSink(proxy.bootstrap)).rejects.toThrow(/advertised.listeners/);
  });

  test('are tried in turn', async () => {
    const servers = `127.0.0.1:${await freePort()}, PLAINTEXT://${cluster.bootstrap}`;
    await expect(openSink(servers)).resolves.toBeDefined();
  });
});

test('acks=1 turns idempotence off, with a warning, and keeps order through a refusal', async () => {
  const { topic, proxy, sink } = await behindProxy({ acks: 1, 'max.request.size': 10_000 });
  proxy.faults.push('pass', { refuse: 19 });
  await deliver(sink, numbered(topic, 1, 99, 700));
  expect(sink.warnings.join()).toMatch(/acks is not all.*Idempotence is off/);
  expect(await numbersOf(topic)).toEqual(upTo(100));
});

test('an outage is reported as a retry for as long as it lasts, and doubles nothing', async () => {
  const topic = await createTopic(cluster, 3);
  const sink = await openSink(cluster.bootstrap);
  const [before, during] = [numbered(topic, 0, 100), numbered(topic, 100, 5000, 700)];
  await deliver(sink, before);
  const [broker] = cluster.brokers;
  broker.signal('SIGSTOP');
  const interrupted = sink.send(during, never);
  await broker.kill();
  for (const failures of [await interrupted, await sink.send(during, never)]) {
    expect(failures.map(({ verdict, messages }) => [verdict, messages.length])).toEqual([
      ['retry', 5000],
    ]);
    expect(failures[0].reason).toContain(broker.address);
  }
  await broker.restart();
  await deliver(sink, during);
  expect(byKey(await readTopic(cluster, topic))).toEqual(byKey([...before, ...during]));
});
