import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { createCluster } from '../../../sinks/kafka/client.js';
import kafka from '../../../sinks/kafka/index.js';
import { TopicReader } from '../../../sinks/kafka/reader/topic-reader.js';
import { loadSettings } from '../../../src/config/load.js';
import { ByteWriter, JSON_FORMAT, Message } from '../../../src/index.js';
import { consumeTopic } from '../../../tools/servers/kafka-consumer.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { writeProperties } from '../../../tools/support/properties.js';
import { until } from '../../../tools/support/until.js';

export const never = new AbortController().signal;

/** Keys are under `debezium.sink.kafka.producer.`, but for those that start with `wait.`. */
export function readOptions(properties) {
  const entries = Object.entries(properties).map(([key, value]) => [
    `debezium.sink.kafka.${key.startsWith('wait.') ? '' : 'producer.'}${key}`,
    value,
  ]);
  const cwd = tempDir('kafka-sink');
  const file = writeProperties(path.join(cwd, 'a.properties'), Object.fromEntries(entries));
  const settings = loadSettings({ file, cwd, env: {} });
  const options = settings.read(kafka.options);
  settings.assertValid();
  return { options, settings };
}

/** Closed when the test ends. */
export async function openSink(bootstrap, properties = {}) {
  const { options } = readOptions({ 'bootstrap.servers': bootstrap, ...properties });
  const warnings = [];
  const log = { debug() {}, info() {}, error() {}, warn: (text) => warnings.push(text) };
  const sink = kafka.create(options, { log, formats: { key: JSON_FORMAT } });
  onTestFinished(() => sink.close());
  await sink.open();
  return Object.assign(sink, { warnings });
}

export function message(topic, key, value, { headers = [], ...record } = {}) {
  const arena = new ByteWriter(16);
  arena.byte(0xff);
  const [keySize, valueSize] = [key, value].map((part) => {
    if (part === null) return -1;
    arena.bytes(Buffer.from(part));
    return Buffer.byteLength(part);
  });
  const origin = { table: 'shop.orders' };
  const change = { kind: 'create', origin, topic, partition: null, ...record };
  return new Message(change, arena, 1, keySize, valueSize, headers);
}

/** Each value starts with its number; every tenth has no key. */
export function numbered(topic, from, count, size = 0) {
  return Array.from({ length: count }, (_, i) => {
    const n = from + i;
    return message(topic, n % 10 === 9 ? null : `key-${n % 50}`, String(n).padEnd(size));
  });
}

/** Retries as the engine does, skips what is rejected, and returns every failure on the way. */
export async function deliver(sink, messages) {
  const seen = [];
  const deadline = performance.now() + 60_000;
  while (performance.now() < deadline) {
    const failures = await sink.send(messages, never);
    seen.push(...failures);
    messages = failures.filter(({ verdict }) => verdict === 'retry').flatMap((f) => f.messages);
    if (messages.length === 0) return seen;
    await sleep(20);
  }
  throw new Error(`Not delivered: ${seen.at(-1).reason}`);
}

export async function createTopic(cluster, numPartitions = 1, config = {}, topic = randomUUID()) {
  const configEntries = Object.entries(config).map(([name, value]) => ({ name, value }));
  const topics = [{ topic, numPartitions, configEntries }];
  await cluster.admin.createTopics({ topics, waitForLeaders: false });
  await untilPartitions(cluster, topic, numPartitions);
  return topic;
}

export function untilPartitions({ admin }, topic, count) {
  return until(`${count} partitions of ${topic}`, async () => {
    const { topics } = await admin.fetchTopicMetadata({ topics: [topic] }).catch(() => ({}));
    return (topics?.[0].partitions.length ?? 0) === count;
  });
}

/** All that a topic holds, each partition's records in order. */
export async function readTopic(cluster, topic) {
  const records = [];
  await consumeTopic(cluster, topic, ({ key, value, headers }, partition) => {
    const [keyText, valueText] = [key, value].map((bytes) => bytes?.toString() ?? null);
    records.push({ partition, key: keyText, value: valueText, headers });
  });
  return records;
}

/** Its connections are closed when the test ends. */
export async function readerOf({ bootstrap }, topic, options?) {
  const cluster = await createCluster(readOptions({ 'bootstrap.servers': bootstrap }).options);
  onTestFinished(() => cluster.halt());
  return new TopicReader(cluster, topic, options);
}

export async function collect(runs) {
  const all = [];
  for await (const records of runs) all.push(...records);
  return all;
}

/** What a consumer with `read_committed` can see now. */
export async function readCommitted(kafka, topic) {
  const reader = await readerOf(kafka, topic);
  return collect(reader.readToEnd(await reader.findEnds('stable')));
}

/** Each key's numbers as stored: equal for two lists only if none is lost, doubled or moved. */
export function byKey(records) {
  const histories = {};
  for (const { key, value } of records) (histories[String(key)] ??= []).push(parseInt(value));
  return histories;
}
