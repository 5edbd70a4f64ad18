import { randomUUID } from 'node:crypto';
import type { KafkaMessage } from 'kafkajs';
import { until } from '../support/until.js';
import type { KafkaCluster } from './kafka.js';

/** Gives all that is committed to a topic, each partition's records in order. */
export async function consumeTopic(
  { client, admin }: KafkaCluster,
  topic: string,
  take: (message: KafkaMessage, partition: number) => void,
): Promise<void> {
  const ends = await until('offsets', () => admin.fetchTopicOffsets(topic).catch(() => null));
  const unread = new Map(
    ends.filter(({ low, high }) => low !== high).map((end) => [end.partition, Number(end.high)]),
  );
  if (unread.size === 0) return;
  const consumer = client.consumer({ groupId: randomUUID(), maxWaitTimeInMs: 10 });
  // Records cannot be counted instead, since the markers of transactions take up offsets too.
  consumer.on(consumer.events.END_BATCH_PROCESS, ({ payload: { partition, lastOffset } }) => {
    if (Number(lastOffset) + 1 >= (unread.get(partition) ?? 0)) unread.delete(partition);
  });
  const next = new Map<number, number>();
  await consumer.subscribe({ topic, fromBeginning: true });
  await consumer.run({
    autoCommit: false,
    async eachBatch({ batch: { partition, messages } }) {
      for (const message of messages) {
        // A consumer that had to rejoin its group starts again.
        if (Number(message.offset) < (next.get(partition) ?? 0)) continue;
        next.set(partition, Number(message.offset) + 1);
        take(message, partition);
      }
    },
  });
  await until(`the end of ${topic}`, () => unread.size === 0, { timeoutMs: 600_000 });
  await consumer.disconnect();
}
