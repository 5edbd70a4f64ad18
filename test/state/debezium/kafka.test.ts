import { afterAll, beforeAll, expect, test } from 'vitest';
import { startKafka } from '../../../tools/servers/kafka.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { freePort } from '../../../tools/support/ports.js';
import { find, keyOf, recorded } from './harness.js';

const lines = recorded('history.dat').toString().trim().split('\n');
const CODECS = ['producer', 'gzip', 'snappy', 'lz4', 'zstd'];

let kafka;
beforeAll(async () => {
  kafka = await startKafka();
  const histories = CODECS.map((value) => ({
    topic: `history-${value}`,
    numPartitions: 1,
    configEntries: [{ name: 'compression.type', value }],
  }));
  await kafka.admin.createTopics({
    topics: [{ topic: 'offsets', numPartitions: 3 }, ...histories],
  });
  const producer = kafka.client.producer();
  await producer.connect();
  for (const { topic } of histories) {
    await producer.send({ topic, messages: lines.map((value) => ({ value })) });
  }
  for (const [name, value] of [
    ['http', '{"pos":1}'],
    ['redis', '{"pos":2}'],
    ['http', '{"pos":3}'],
    ['redis', null],
  ]) {
    await producer.send({ topic: 'offsets', messages: [{ key: keyOf(name), value }] });
  }
  await producer.disconnect();
});
afterAll(() => kafka?.stop());

const stores = (offsets, history, more = { 'bootstrap.servers': kafka.bootstrap }) => ({
  'offset.storage': 'org.apache.kafka.connect.storage.KafkaOffsetBackingStore',
  'offset.storage.topic': offsets,
  'offset.storage.partitions': 3,
  'offset.storage.file.filename': `${tempDir('state')}/offsets.dat`,
  'schema.history.internal.kafka.topic': history,
  'schema.history.internal.kafka.bootstrap.servers': kafka.bootstrap,
  ...more,
});

test.each(CODECS)('the latest offset and all history are read, compressed by %s', async (codec) => {
  expect(await find(stores('offsets', `history-${codec}`))).toEqual({
    offset: { pos: 3 },
    history: lines.map((line) => JSON.parse(line)),
  });
});

test("offsets with no brokers of their own are on the sink's", async () => {
  const sink = { 'debezium.sink.kafka.producer.bootstrap.servers': kafka.bootstrap };
  expect((await find(stores('offsets', 'history-gzip', sink))).offset).toEqual({ pos: 3 });
  await expect(find(stores('offsets', 'history-gzip', {}))).rejects.toThrow(
    'debezium.source.bootstrap.servers is required',
  );
});

test('topics that do not exist are a first run, and are not created', async () => {
  expect(await find(stores('no-offsets', 'no-history'))).toBeUndefined();
  expect((await kafka.admin.listTopics()).join()).not.toContain('no-');
  await expect(find(stores('no-offsets', 'history-gzip'))).rejects.toThrow('holds no offset');
});

test('a store that does not answer is an error, not a first run', async () => {
  const closed = { 'bootstrap.servers': `127.0.0.1:${await freePort()}` };
  await expect(find(stores('offsets', 'no-history', closed))).rejects.toThrow(
    "Cannot read Debezium's state in the Kafka topic offsets",
  );
});
