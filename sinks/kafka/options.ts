import { defineOptions, type OptionType, types, type ValuesOf } from '../../src/index.js';
import type { Address } from './cluster/connection.js';
import { PRODUCER } from './protocol/error-codes.js';
import { ignoredProperties, refusedProperties } from './java-properties.js';
import { checkSecurity } from './security/check.js';
import { securityOptions } from './security/options.js';

const ADDRESS = /^(?:\w+:\/\/)?(?:\[([\da-f:.%\w]+)\]|([\w.-]+)):(\d{1,5})$/i;

const addresses: OptionType<readonly Address[]> = {
  expected: 'a comma-separated list of host:port',
  parse(written) {
    const parts = written.split(/[\s,]+/).filter((part) => part !== '');
    const parsed = parts.map((part) => {
      const [, ipv6, host, port] = ADDRESS.exec(part) ?? [];
      return { host: ipv6 ?? host ?? '', port: Number(port) };
    });
    const isValid = parsed.length > 0 && parsed.every(({ port }) => port > 0 && port < 65536);
    return isValid ? parsed : undefined;
  },
};

const serializer = types.matching(
  /^org\.apache\.kafka\.common\.serialization\.(String|ByteArray|Bytes|ByteBuffer)Serializer$/,
  "Kafka's StringSerializer or ByteArraySerializer, by its full class name",
);

const positiveMilliseconds = types.integer(1, 2 ** 30);

export const kafkaOptions = defineOptions({
  title: 'Kafka sink',
  prefix: 'debezium.sink.kafka.',
  options: {
    bootstrapServers: {
      key: 'producer.bootstrap.servers',
      type: addresses,
      required: true,
      doc: 'Brokers from which to learn the rest of the cluster.',
    },
    deliveryTimeoutMs: {
      key: 'wait.message.delivery.timeout.ms',
      type: types.milliseconds,
      default: '30000',
      doc: 'How long a record may stay undelivered before the process exits; 0 waits for ever.',
    },
    clientId: {
      key: 'producer.client.id',
      type: types.matching(/^.{0,200}$/, 'text of at most 200 characters'),
      default: 'tailrace',
      doc: "The name in the brokers' logs and quotas.",
    },
    acks: {
      key: 'producer.acks',
      type: { ...types.named({ all: -1, '-1': -1, 1: 1, 0: 1 }), expected: 'all, -1, 1 or 0' },
      default: 'all',
      doc: 'Whether all in-sync replicas or only the leader must have a record; 0 acts as 1.',
    },
    idempotence: {
      key: 'producer.enable.idempotence',
      type: types.boolean,
      doc: 'Lets brokers drop a batch that a retry repeats; on unless `acks` rules it out.',
    },
    transactionalId: {
      key: 'producer.transactional.id',
      type: types.matching(/^\S{1,200}$/, 'at most 200 characters, with no space'),
      doc: 'Under which a new leader [fences](exactly-once.md#fencing) the former; `tailrace-<pipeline>` by default. It does not turn transactions on.',
    },
    transactionTimeoutMs: {
      key: 'producer.transaction.timeout.ms',
      type: positiveMilliseconds,
      default: '900000',
      doc: 'With exactly-once delivery, how long a transaction may stay open.',
    },
    maxInFlight: {
      key: 'producer.max.in.flight.requests.per.connection',
      type: types.integer(1),
      default: '5',
      doc: 'Unconfirmed batches of one partition: at most 5, and 1 without idempotence.',
    },
    lingerMs: {
      key: 'producer.linger.ms',
      type: types.milliseconds,
      default: '0',
      doc: 'The least time between sends that are smaller than `batch.size`.',
    },
    batchSize: {
      key: 'producer.batch.size',
      type: types.integer(0, 2 ** 30),
      default: '16384',
      doc: 'Bytes that end lingering; under load batches grow to 1 MB, or to this if it is more.',
    },
    maxRequestSize: {
      key: 'producer.max.request.size',
      type: types.integer(1, 2 ** 31 - 1),
      default: '100000000',
      doc: "The most bytes in a request, and so in a record; the topic's own limit applies too.",
    },
    compression: {
      key: 'producer.compression.type',
      type: types.oneOf('none', 'gzip', 'snappy', 'lz4', 'zstd'),
      default: 'none',
      doc: 'How batches are compressed.',
    },
    gzipLevel: {
      key: 'producer.compression.gzip.level',
      type: types.integer(-1, 9),
      default: '-1',
      doc: "From 1, the fastest, to 9; -1 is zlib's default.",
    },
    zstdLevel: {
      key: 'producer.compression.zstd.level',
      type: types.integer(-131072, 22),
      default: '3',
      doc: 'Higher is smaller and slower.',
    },
    requestTimeoutMs: {
      key: 'producer.request.timeout.ms',
      type: positiveMilliseconds,
      default: '30000',
      doc: 'How long a broker may be silent; at most a third of the delivery timeout is used.',
    },
    setupTimeoutMs: {
      key: 'producer.socket.connection.setup.timeout.ms',
      type: positiveMilliseconds,
      default: '10000',
      doc: 'The same while connecting and logging in.',
    },
    maxIdleMs: {
      key: 'producer.connections.max.idle.ms',
      type: types.integer(-1),
      default: '540000',
      doc: 'A connection unused for this long is replaced before its next use; -1 keeps it.',
    },
    metadataMaxAgeMs: {
      key: 'producer.metadata.max.age.ms',
      type: types.integer(),
      default: '300000',
      doc: 'How soon added partitions are noticed.',
    },
    keySerializer: {
      key: 'producer.key.serializer',
      type: serializer,
      doc: "Not needed: the key format's bytes are sent as they are.",
    },
    valueSerializer: {
      key: 'producer.value.serializer',
      type: serializer,
      doc: "Not needed: the value format's bytes are sent as they are.",
    },
    partitioner: {
      key: 'producer.partitioner.class',
      type: types.oneOf('org.apache.kafka.clients.producer.internals.DefaultPartitioner'),
      doc: "Only Java's default; the PartitionRouting transform chooses partitions otherwise.",
    },
    partitionerIgnoresKeys: {
      key: 'producer.partitioner.ignore.keys',
      type: {
        ...types.named({ false: false }),
        expected: "false, to keep a row's changes in order",
      },
      doc: 'Keys always choose the partition.',
    },
    ...securityOptions,
  },
  ignored: ignoredProperties,
  refused: refusedProperties,
  check: (values) => [
    ...(values.idempotence === true && values.acks !== -1
      ? [`${PRODUCER}enable.idempotence=true needs ${PRODUCER}acks=all.`]
      : []),
    ...checkSecurity(values),
  ],
});

export type KafkaOptions = ValuesOf<typeof kafkaOptions>;
