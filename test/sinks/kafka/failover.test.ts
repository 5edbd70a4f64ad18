import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startKafka } from '../../../tools/servers/kafka.js';
import { until } from '../../../tools/support/until.js';
import { newPipeline } from '../../state/kafka/harness.js';
import { byKey, createTopic, deliver, numbered, openSink, readTopic } from './harness.js';

let cluster;
beforeAll(async () => {
  const config = { 'broker.session.timeout.ms': 3000, 'auto.leader.rebalance.enable': false };
  cluster = await startKafka({ brokers: 3, config });
});
afterAll(() => cluster?.stop());

async function leadersOf(topic) {
  const { topics } = await cluster.admin.fetchTopicMetadata({ topics: [topic] });
  return topics[0].partitions
    .sort((a, b) => a.partitionId - b.partitionId)
    .map(({ leader }) => leader);
}

/** Sends waves of several batches for each partition until `disturb` is over. */
async function underLoad(topic, disturb) {
  const sink = await openSink(cluster.bootstrap, {
    'max.request.size': 2000,
    'wait.message.delivery.timeout.ms': 6000,
  });
  const sent = [];
  let isOver = false;
  const load = (async () => {
    while (!isOver) {
      const wave = numbered(topic, sent.length, 300, 50);
      await deliver(sink, wave);
      sent.push(...wave);
    }
  })();
  const progress = (from = sent.length) => until('more waves', () => sent.length > from + 300);
  const disturbance = progress().then(() => disturb(progress));
  await Promise.all([load, disturbance.finally(() => (isOver = true))]);
  return sent;
}

test('transactions go on, with each record once, when their coordinator moves or crashes', async () => {
  const log = '__transaction_state';
  const shop = newPipeline(cluster);
  const run = await shop.start({ producer: { 'wait.message.delivery.timeout.ms': 0 } });
  const load = setInterval(() => shop.feed(5), 10);
  onTestFinished(() => clearInterval(load));
  const position = async () => (await run.store.load())?.position ?? 0;
  const progress = (goal = shop.batches.length + 10) =>
    until('more commits', async () => (await position()) > goal);
  const place = async (replicas) => {
    const topics = [{ topic: log, partitionAssignment: [{ partition: 0, replicas }] }];
    await cluster.admin.alterPartitionReassignments({ topics });
    await until('the replicas', async () => {
      const { topics } = await cluster.admin.fetchTopicMetadata({ topics: [log] });
      return String(topics[0].partitions[0].isr.toSorted((a, b) => a - b)) === String(replicas);
    });
    await progress();
  };
  await progress();
  const [first] = await leadersOf(log);
  await place([1, 2, 3].filter((id) => id !== first));
  const [second] = await leadersOf(log);
  await cluster.brokers[second - 1].kill();
  await progress();
  clearInterval(load);
  await run.caughtUp();
  await shop.expectEachOnce();
  expect(second).not.toBe(first);
  await cluster.brokers[second - 1].restart();
}, 300_000);

test('each record is stored once and in order through leader moves and a crash', async () => {
  const topic = await createTopic(cluster, 3, { 'min.insync.replicas': '2' });
  // The reader's own topic cannot be created once a broker is down.
  await readTopic(cluster, topic);
  const sent = await underLoad(topic, async (progress) => {
    for (let move = 0; move < 3; move++) {
      const before = await leadersOf(topic);
      const partitionAssignment = before.map((leader, partition) => ({
        partition,
        replicas: [1, 2, 3].filter((id) => id !== leader),
      }));
      const topics = [{ topic, partitionAssignment }];
      await cluster.admin.alterPartitionReassignments({ topics });
      const moved = async () => (await leadersOf(topic)).every((id, p) => id !== before[p]);
      await until('new leaders', moved);
      await progress();
    }
    const partitionAssignment = [0, 1, 2].map((partition) => ({ partition, replicas: [1, 2, 3] }));
    await cluster.admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] });
    await until('three replicas', async () => {
      const { topics } = await cluster.admin.fetchTopicMetadata({ topics: [topic] });
      return topics[0].partitions.every(({ isr }) => isr.length === 3);
    });

    const [leader] = await leadersOf(topic);
    await cluster.brokers[leader - 1].kill();
    await progress();
  });

  expect(byKey(await readTopic(cluster, topic))).toEqual(byKey(sent));
});
