import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startKafka } from '../../../tools/servers/kafka.js';
import { byKey, createTopic, deliver, message, numbered, openSink } from './harness.js';
import { collect, readerOf } from './harness.js';

let kafka;
beforeAll(async () => void (kafka = await startKafka()), 180_000);
afterAll(() => kafka?.stop());

const valuesOf = async (runs) => (await collect(runs)).map(({ value }) => String(value));

test.each(['none', 'gzip', 'snappy', 'lz4', 'zstd'])(
  'reads more than one fetch holds, in order and in short runs, with compression %s',
  async (type) => {
    const topic = await createTopic(kafka, 3);
    const sent = numbered(topic, 0, 6000, 1000);
    await deliver(await openSink(kafka.bootstrap, { 'compression.type': type }), sent);
    const runs = [];
    for await (const records of (await readerOf(kafka, topic)).readToEnd()) runs.push(records);
    expect(byKey(runs.flat())).toEqual(byKey(sent));
    expect(Math.max(...runs.map((run) => run.length))).toBeLessThan(1300);
  },
);

test('gives headers and nulls, and resumes inside a batch', async () => {
  const topic = await createTopic(kafka);
  const headers = [
    { name: 'é', value: Buffer.from('x') },
    { name: 'none', value: null },
  ];
  const sent = [message(topic, 'a', '0'), message(topic, null, null, { headers })];
  await deliver(await openSink(kafka.bootstrap), sent);
  const reader = await readerOf(kafka, topic, { offsets: [[0, 1]] });
  expect(await collect(reader.readToEnd())).toEqual([
    { partition: 0, offset: 1, timestamp: expect.any(Number), key: null, value: null, headers },
  ]);
  expect([...reader.offsets]).toEqual([[0, 2]]);
});

test('skips what was aborted, and waits for a transaction that hides committed records', async () => {
  const topic = await createTopic(kafka);
  const producer = kafka.client.producer({ transactionalId: randomUUID() });
  await producer.connect();
  onTestFinished(() => producer.disconnect());
  const begin = async (value) => {
    const transaction = await producer.transaction();
    await transaction.send({ topic, messages: [{ value }] });
    return transaction;
  };
  await (await begin('aborted')).abort();
  await (await begin('committed')).commit();
  const open = await begin('open');
  await deliver(await openSink(kafka.bootstrap), [message(topic, null, 'hidden')]);

  const reader = await readerOf(kafka, topic);
  expect(await valuesOf(reader.readToEnd(await reader.findEnds('stable')))).toEqual(['committed']);
  const impatient = await readerOf(kafka, topic, { patienceMs: 1 });
  await expect(collect(impatient.readToEnd())).rejects.toThrow('An open transaction');
  const rest = valuesOf(reader.readToEnd(await reader.findEnds()));
  await open.abort();
  expect(await rest).toEqual(['hidden']);
});

test('follows a topic that does not exist yet', async () => {
  const topic = randomUUID();
  const reader = await readerOf(kafka, topic);
  expect(await collect(reader.readToEnd())).toEqual([]);
  const stop = new AbortController();
  const runs = reader.follow(stop.signal);
  const first = runs.next();
  await deliver(await openSink(kafka.bootstrap), [message(topic, null, 'late')]);
  expect(String((await first).value[0].value)).toBe('late');
  stop.abort();
  expect(await collect(runs)).toEqual([]);
});
