import { type ClientOptions, createCluster } from '../../../sinks/kafka/client.js';
import type { Cluster } from '../../../sinks/kafka/cluster/cluster.js';
import { PRODUCER } from '../../../sinks/kafka/protocol/error-codes.js';
import { TopicReader, type TopicRecord } from '../../../sinks/kafka/reader/topic-reader.js';
import type { Settings } from '../../config/settings.js';
import { messageOf } from '../../errors.js';
import { readClient, readStoreClient, STORE_SERVERS_KEY } from '../kafka/client.js';
import type { OffsetEntry, Stored } from './state.js';

const HISTORY = 'debezium.source.schema.history.internal.';

export function kafkaOffsets(settings: Settings, topic: string): Stored<OffsetEntry> {
  const serversKey = STORE_SERVERS_KEY;
  const stored = kafkaTopic(readStoreClient(settings), { topic, settings, serversKey });
  return {
    location: stored.location,
    async *read() {
      for await (const { key, value } of stored.read()) {
        if (key) yield [key.toString(), value?.toString() ?? null];
      }
    },
  };
}

export function kafkaHistory(settings: Settings, topic: string): Stored<string> {
  const prefixes = ['consumer.', 'kafka.', 'producer.'].map((part) => HISTORY + part);
  const serversKey = `${HISTORY}kafka.bootstrap.servers`;
  const stored = kafkaTopic(readClient(settings, prefixes), { topic, settings, serversKey });
  return {
    location: stored.location,
    async *read() {
      for await (const { value } of stored.read()) yield value?.toString() ?? '';
    },
  };
}

function kafkaTopic(
  client: ClientOptions,
  { topic, settings, serversKey }: { topic: string; settings: Settings; serversKey: string },
): Stored<TopicRecord> {
  if (!client.bootstrapServers)
    settings.report(`${serversKey} is required, to read the topic ${topic}.`);
  return {
    location: `the Kafka topic ${topic}`,
    async *read() {
      let cluster: Cluster | undefined;
      try {
        cluster = await createCluster(client);
        for await (const records of new TopicReader(cluster, topic).readToEnd()) yield* records;
      } catch (error) {
        // The sink's own errors name its keys.
        throw new Error(messageOf(error).replaceAll(PRODUCER, "this store's "), { cause: error });
      } finally {
        cluster?.halt();
      }
    },
  };
}
