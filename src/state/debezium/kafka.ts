import { Cluster } from '../../../sinks/kafka/cluster.js';
import { PRODUCER } from '../../../sinks/kafka/error-codes.js';
import { ignoredProperties } from '../../../sinks/kafka/java-properties.js';
import { describeErrorCode, type FetchedRecord } from '../../../sinks/kafka/kafkajs.js';
import { kafkaOptions } from '../../../sinks/kafka/options.js';
import { checkSecurity } from '../../../sinks/kafka/security/check.js';
import { loadSecurity } from '../../../sinks/kafka/security/index.js';
import { securityOptions } from '../../../sinks/kafka/security/options.js';
import type { Options, Values } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import { messageOf } from '../../errors.js';
import { registerCodecs } from './kafka-codecs.js';
import type { OffsetEntry, Stored } from './state.js';

const SOURCE = 'debezium.source.';
const HISTORY = `${SOURCE}schema.history.internal.`;
const UNKNOWN_TOPIC = 3;
const [EARLIEST, LATEST] = [-2, -1];
const FETCH_BYTES = 4 << 20;
const TIMEOUTS = { setupTimeoutMs: 10_000, requestTimeoutMs: 30_000, maxIdleMs: 540_000 };

const { bootstrapServers } = kafkaOptions.options;
const { required: _, ...optionalServers } = bootstrapServers;
const clientOptions = unprefixed({ servers: optionalServers, ...securityOptions });
type Client = Values<typeof clientOptions>;

/** Its client keys are unprefixed. With none, it is on the sink's cluster. */
export function kafkaOffsets(settings: Settings, topic: string): Stored<OffsetEntry> {
  const own = [SOURCE, `${SOURCE}offset.storage.kafka.producer.`];
  const client = readClient(settings, own);
  const stored = kafkaTopic(client.servers ? client : readClient(settings, [...own, PRODUCER]), {
    topic,
    settings,
    serversKey: `${SOURCE}bootstrap.servers`,
  });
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

function readClient(settings: Settings, prefixes: string[]): Client {
  const prefix = prefixes[0]!;
  const group = {
    title: 'Kafka store',
    prefix,
    options: clientOptions,
    ignored: [...ignoredProperties.map(withoutProducer), 'client.id', 'request.timeout.ms'],
    check: (values: Client) =>
      checkSecurity(values).map((text) => text.replaceAll(PRODUCER, prefix)),
  };
  return settings.read(group, ...prefixes);
}

function kafkaTopic(
  client: Client,
  { topic, settings, serversKey }: { topic: string; settings: Settings; serversKey: string },
): Stored<FetchedRecord> {
  if (!client.servers) settings.report(`${serversKey} is required, to read the topic ${topic}.`);
  return {
    location: `the Kafka topic ${topic}`,
    async *read() {
      let cluster: Cluster | undefined;
      try {
        registerCodecs();
        const security = await loadSecurity(client);
        cluster = new Cluster(client.servers!, { clientId: 'tailrace', ...TIMEOUTS, ...security });
        const [found] = await cluster.metadata([topic], false);
        if (found!.topicErrorCode === UNKNOWN_TOPIC) return;
        assertNoError(found!.topicErrorCode);
        for (const { partitionId, leader } of found!.partitionMetadata) {
          yield* readPartition(cluster, leader, topic, partitionId);
        }
      } catch (error) {
        // The sink's own errors name its keys.
        throw new Error(messageOf(error).replaceAll(PRODUCER, "this store's "), { cause: error });
      } finally {
        cluster?.halt();
      }
    },
  };
}

/** With no consumer group, so that nothing is written and no group needs to be granted. */
async function* readPartition(
  cluster: Cluster,
  leader: number,
  topic: string,
  partition: number,
): AsyncGenerator<FetchedRecord> {
  const broker = cluster.broker(leader);
  if (!broker) throw new Error(`partition ${partition} has no leader`);
  const offsetAt = async (timestamp: number): Promise<number> => {
    const topics = [{ topic, partitions: [{ partition, timestamp }] }];
    const { responses } = await cluster.call('listOffsets', { topics }, broker);
    const { errorCode, offset } = responses[0]!.partitions[0]!;
    assertNoError(errorCode);
    return Number(offset);
  };
  const end = await offsetAt(LATEST);
  for (let next = await offsetAt(EARLIEST); next < end;) {
    const fetchOffset = next;
    const topics = [{ topic, partitions: [{ partition, fetchOffset, maxBytes: FETCH_BYTES }] }];
    const limits = { maxWaitTime: 0, minBytes: 0, maxBytes: FETCH_BYTES };
    const reply = await cluster.call('fetch', { topics, ...limits }, broker);
    assertNoError(reply.errorCode ?? 0);
    const { errorCode, messages, abortedTransactions } = reply.responses[0]!.partitions[0]!;
    assertNoError(errorCode);
    if (abortedTransactions.length > 0) throw new Error('it holds aborted transactions');
    // Compaction can leave a batch with no records.
    next++;
    for (const record of messages) {
      if (Number(record.offset) < fetchOffset) continue;
      next = Number(record.offset) + 1;
      if (!record.isControlRecord) yield record;
    }
  }
}

function assertNoError(code: number): void {
  if (code !== 0) throw new Error(`Kafka answered ${describeErrorCode(code)}`);
}

function unprefixed<O extends Options>(options: O): O {
  const entries = Object.entries(options).map(([name, option]) => [
    name,
    { ...option, key: withoutProducer(option.key), aliases: option.aliases?.map(withoutProducer) },
  ]);
  return Object.fromEntries(entries) as O;
}

function withoutProducer(key: string): string {
  return key.replace(/^producer\./, '');
}
