import fs from 'node:fs';
import path from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { partitionOf } from '../../../sinks/pulsar/partitioning.js';
import { dialPulsar, readPulsar } from '../../../tools/servers/pulsar-reader.js';
import { startPulsar, TOKEN_PLUGIN } from '../../../tools/servers/pulsar.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { NO_KEY, rowOf, rows } from '../../engine/harness.js';
import {
  deliver,
  header,
  newTopic,
  READ_BACK,
  refusal,
  sinkProperties,
} from '../broker-harness.js';
import { faultsIn } from '../conformance/history.js';
import { cannot, describeConformance, WRONG_SECRET } from '../conformance/suite.js';

const MAX_MESSAGE_SIZE = 500_000;

let pulsar;
let client;
let proxyPort;

afterAll(async () => {
  await client?.close();
  await pulsar?.stop();
});

const properties = (keys = {}) =>
  sinkProperties('pulsar', {
    'client.serviceUrl': pulsar.url,
    'client.authPluginClassName': TOKEN_PLUGIN,
    'client.authParams': `token:${pulsar.token}`,
    ...keys,
  });

async function read(topic) {
  const arrived = [];
  for await (const message of readPulsar(client, topic)) {
    arrived.push({
      key: message.getPartitionKey(),
      value: message.getData(),
      headers: message.getProperties(),
      entry: /^\((\d+,\d+)/.exec(message.getMessageId().toString())?.[1],
    });
  }
  return arrived;
}

const stored = async (topic) => (await read(topic)).map(rowOf);
const topicPath = (topic) => `persistent/public/default/${topic}`;

describeConformance({
  sink: 'pulsar',
  async start(port) {
    proxyPort = port;
    const config = { maxMessageSize: MAX_MESSAGE_SIZE, brokerDeduplicationEnabled: true };
    pulsar = await startPulsar({ proxyPort, config });
    client = dialPulsar(pulsar);
    return pulsar.port;
  },
  // The tests below use the broker too.
  async stop() {},
  prepare: () =>
    properties({
      'client.serviceUrl': `pulsar://${LOOPBACK}:${proxyPort}`,
      'client.listenerName': 'proxied',
    }),
  read,
  encodes: { key: '{"id":1}', nullKey: 'default', tombstone: '', headers: { trace: '"abc"' } },
  binary: 'carried',
  async crash() {
    await client.close();
    await pulsar.restart();
    client = dialPulsar(pulsar);
  },
  refusePart: cannot('a broker that refuses a message drops the connection'),
  oversizeBytes: MAX_MESSAGE_SIZE + 20_000,
  wrongCredentials: () => ({ 'debezium.sink.pulsar.client.authParams': `token:${WRONG_SECRET}` }),
});

describe('pulsar', () => {
  test('gives each key batches of its own if told to, and loses none to de-duplication', async () => {
    const topic = newTopic();
    const sent = [...rows(0, 3000, 7), ...rows(3000, 50, 2)];
    await deliver(properties({ 'producer.batcherBuilder': 'KEY_BASED' }), topic, sent);
    const arrived = await read(topic);
    expect(faultsIn(arrived.map(rowOf), sent)).toEqual([]);
    const entries = new Set(arrived.map(({ entry }) => entry));
    expect(new Set(arrived.map(({ entry, key }) => entry + key)).size).toBe(entries.size);
    expect(entries.size).toBeLessThan(sent.length);
  });

  test.each(['JavaStringHash', 'Murmur3_32Hash'])(
    "picks the native client's partitions for ASCII keys by %s",
    async (hashingScheme) => {
      const [ours, theirs] = [newTopic(), newTopic()];
      for (const topic of [ours, theirs])
        await pulsar.admin('PUT', `${topicPath(topic)}/partitions`, 3);
      const sent = rows(0, 60, 30);
      await deliver(properties({ 'producer.hashingScheme': hashingScheme }), ours, sent);
      const producer = await client.createProducer({ topic: theirs, hashingScheme });
      await Promise.all(
        sent.map(({ id }) =>
          producer.send({ data: Buffer.from('x'), partitionKey: `{"id":${id}}` }),
        ),
      );
      await producer.close();
      const keysOf = (topic) =>
        Promise.all(
          [0, 1, 2].map(async (n) => (await read(`${topic}-partition-${n}`)).map(({ key }) => key)),
        );
      expect(await keysOf(ours)).toEqual(await keysOf(theirs));
    },
  );

  test("hashes other keys as Java's String.hashCode does", () => {
    const hashOf = (key) => partitionOf(key, 2 ** 31, 'JavaStringHash');
    expect(hashOf('é')).toBe(0xe9);
    expect(hashOf('🐟')).toBe(0xd83d * 31 + 0xdc1f);
    expect(hashOf('polygenelubricants')).toBe(0);
  });

  test('declares text as STRING, for rows, DDL and heartbeats alike', async () => {
    const sent = [
      { id: 1, n: 0, topic: newTopic(), headers: [header('none', null)] },
      { id: 1, n: 1, topic: newTopic().replaceAll('.', ''), kind: 'ddl' },
      { id: 1, n: 2, topic: `__debezium-heartbeat.${newTopic()}`, kind: 'heartbeat', ...NO_KEY },
      { id: 1, n: 3, topic: `${newTopic()}$größe` },
    ];
    await deliver(properties({ 'producer.compressionType': 'LZ4' }), '', sent);
    for (const { topic, id, n } of sent) expect(await stored(topic)).toEqual([{ id, n }]);
    const schema = await pulsar.admin('GET', `schemas/public/default/${sent[0].topic}/schema`);
    expect(schema.type).toBe('STRING');
  });

  test('sends a record over the limit in chunks if told to', async () => {
    const topic = newTopic();
    const row = { id: 1, n: 1, note: 'x'.repeat(MAX_MESSAGE_SIZE * 2) };
    await deliver(
      properties({ 'producer.chunkingEnabled': true, 'producer.batchingEnabled': false }),
      topic,
      [row],
    );
    expect(JSON.parse((await read(topic))[0].value).after.note).toHaveLength(row.note.length);
  });

  test('does not blame small records for a batch that is over the limit', async () => {
    const sent = rows(0, 20).map((row) => ({ ...row, note: 'x'.repeat(MAX_MESSAGE_SIZE / 2) }));
    const huge = properties({ 'producer.batchingMaxBytes': MAX_MESSAGE_SIZE * 10 });
    expect(await refusal(huge, newTopic(), sent)).toContain('producer.batchingMaxBytes');
  });

  test("stops at a topic's own size limit, which the client would retry for ever", async () => {
    const topic = newTopic();
    const policy = `${topicPath(topic)}/maxMessageSize`;
    await pulsar.admin('PUT', topicPath(topic));
    await pulsar.admin('POST', policy, 1000);
    const row = { id: 1, n: 1, note: 'x'.repeat(2000) };
    // The policy takes a moment to apply.
    await expect
      .poll(() => refusal(properties(), topic, [row]), READ_BACK)
      .toContain("its topic's maxMessageSize");
  });

  test('names a namespace that does not exist, and creates nothing by connecting', async () => {
    expect(await refusal(properties({ namespace: 'none' }))).toMatch(/no destination.*namespace/);
    expect(await refusal(properties(), 't.a/b')).toContain('not one that Pulsar allows');
    expect(String(await pulsar.admin('GET', 'persistent/public/default'))).not.toContain('probe');
  });

  test('verifies the certificate, and reads its token from a file', async () => {
    const topic = newTopic();
    const file = path.join(tempDir('token'), 'token');
    fs.writeFileSync(file, `${pulsar.token}\n`);
    const tls = { 'client.serviceUrl': pulsar.tlsUrl, 'client.authParams': `file://${file}` };
    const hasty = { ...tls, 'client.operationTimeoutMs': 2000 };
    expect(await refusal(properties(hasty))).toContain('Cannot connect to Pulsar');
    await deliver(
      properties({ ...tls, 'client.tlsTrustCertsFilePath': pulsar.caFile }),
      topic,
      rows(0, 2),
    );
    expect(await stored(topic)).toEqual(rows(0, 2));
  });
});
