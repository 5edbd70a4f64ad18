import { createRequire } from 'node:module';
import { expect, test } from 'vitest';
import { describeErrorCode, exchangeOf } from '../../../sinks/kafka/protocol/kafkajs.js';
import { PartitionQueue } from '../../../sinks/kafka/producer/partition-queue.js';
import { Topic } from '../../../sinks/kafka/cluster/topics.js';
import { varintSize, writeVarint } from '../../../sinks/kafka/protocol/wire.js';
import { ByteWriter } from '../../../src/index.js';
import { message as messageOf, numbered } from './harness.js';

test("kafkajs's internals are where the sink expects them", async () => {
  expect(createRequire(import.meta.url)('kafkajs/package.json').version).toBe('2.2.4');
  const newest = Object.fromEntries([3, 18, 19, 22, 32].map((key) => [key, { maxVersion: 99 }]));
  const requests = {
    apiVersions: {},
    metadata: { topics: ['t'], allowAutoTopicCreation: false },
    createTopics: { topics: [{ topic: 't' }], timeout: 1 },
    initProducerId: { transactionalId: null, transactionTimeout: 1 },
    describeConfigs: { resources: [] },
  };
  const encoded = [];
  for (const [api, fields] of Object.entries(requests)) {
    const { request } = exchangeOf(api, fields, newest);
    const { buffer } = await request.encode();
    encoded.push(`${request.apiKey} v${request.apiVersion} ${buffer.toString('hex')}`);
  }
  expect(encoded).toEqual([
    '18 v2 ',
    '3 v6 0000000100017400',
    '19 v4 00000001000174ffffffffffff00000000000000000000000100',
    '22 v1 ffff00000001',
    '32 v2 0000000000',
  ]);
  expect(describeErrorCode(19)).toContain('NOT_ENOUGH_REPLICAS');
});

test('sequence numbers wrap at 2^31 without skipping one', () => {
  const queue = new PartitionQueue(new Topic('t', 1000, 1000), 0);
  queue.producer = { id: 1n, epoch: 0, isRetired: false };
  queue.nextSequence = 2 ** 31 - 2;
  const sequences = [5, 1].map((count) => {
    for (const message of numbered('t', 0, count)) queue.add(message);
    const [batch] = queue.seal(queue.producer, 5, 0);
    queue.confirm(-1, 0);
    return batch.seal.sequence;
  });
  expect(sequences).toEqual([2 ** 31 - 2, 3]);
});

test('a compacted topic with binary keys gets no JSON key for a truncate', () => {
  const topic = Object.assign(new Topic('t', 1000, 1000, true), { needsKeys: true });
  const queue = new PartitionQueue(topic, 0);
  queue.add(messageOf('t', null, 'gone', { kind: 'truncate' }));
  expect(queue.takeRefused()?.refusal).toContain('skipped.operations=t');
});

test('a varint takes the size that was planned for it, at every boundary', () => {
  const values = Array.from({ length: 31 }, (_, bit) => [2 ** bit - 1, 2 ** bit]).flat();
  for (const value of [-1, ...values]) {
    const out = new ByteWriter();
    writeVarint(out, value);
    expect(out.length).toBe(varintSize(value));
  }
});
