import kafkajs from 'kafkajs';
import { kafkaProperties } from '../../tools/gateway.js';
import { startKafka } from '../../tools/servers/kafka.js';
import { until } from '../../tools/support/until.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

/** Just under the broker's limit of a megabyte for each of three partitions. */
const MESSAGES_PER_SEND = 3000;

export default {
  client: 'kafkajs',
  records: 500_000,
  async start() {
    const kafka = await startKafka({ jvmArgs: ['-Xmx1g'] });
    const { admin } = kafka;
    return {
      async prepare(topic) {
        await admin.createTopics({ topics: [{ topic, numPartitions: 3 }], waitForLeaders: false });
        await until('leaders', () => admin.fetchTopicOffsets(topic).catch(() => null));
        return kafkaProperties(kafka);
      },
      async count(topic) {
        const partitions = await admin.fetchTopicOffsets(topic);
        return partitions.reduce((sum, { high }) => sum + Number(high), 0);
      },
      stop: kafka.stop,
    };
  },
  async connect(properties, topic, messages) {
    const brokers = [String(properties['debezium.sink.kafka.producer.bootstrap.servers'])];
    const producer = new kafkajs.Kafka({ brokers, logLevel: kafkajs.logLevel.NOTHING }).producer({
      idempotent: true,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    await producer.connect();
    const batches = chunks(messages, MESSAGES_PER_SEND);
    return () =>
      sendAll(batches, 1, (batch) => producer.send({ topic, acks: -1, messages: batch }));
  },
} satisfies SinkBench;
