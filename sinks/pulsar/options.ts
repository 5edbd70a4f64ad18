import { defineOptions, types, type ValuesOf } from '../../src/index.js';
import { authenticationPlugin } from './authentication.js';
import { ignoredProperties, refusedProperties } from './java-properties.js';

export const PREFIX = 'debezium.sink.pulsar.';

const name = types.matching(/^[-=:.\w]+$/, 'letters, digits and _-=:.');
const positive = types.integer(1, 2 ** 31 - 1);

export const pulsarOptions = defineOptions({
  title: 'Pulsar sink',
  prefix: PREFIX,
  options: {
    serviceUrl: {
      key: 'client.serviceUrl',
      type: types.matching(
        /^(pulsar(\+ssl)?|https?):\/\/[^\s@]+$/,
        'a URL such as pulsar://host:6650 or pulsar+ssl://host:6651',
      ),
      required: true,
      doc: 'A broker or proxy, or several as `pulsar://a:6650,b:6650`.',
    },
    tenant: { key: 'tenant', type: name, default: 'public', doc: 'The tenant of every topic.' },
    namespace: {
      key: 'namespace',
      type: name,
      default: 'default',
      doc: 'The namespace of every topic.',
    },
    nullKey: {
      key: 'null.key',
      type: types.verbatim,
      default: 'default',
      doc: 'The key of a record that has none.',
    },
    deliveryTimeoutMs: {
      key: 'timeout',
      type: types.milliseconds,
      default: '0',
      doc: 'How long a record may stay undelivered before the process exits; 0 waits for ever.',
    },
    sendTimeoutMs: {
      key: 'producer.sendTimeoutMs',
      type: types.milliseconds,
      default: '0',
      doc: 'Stands in for `timeout` when that is 0.',
    },
    authPlugin: {
      key: 'client.authPluginClassName',
      type: authenticationPlugin,
      doc: 'How to log in.',
    },
    authParams: {
      key: 'client.authParams',
      type: types.text,
      secret: true,
      doc: "The plugin's parameters as Java takes them, such as `token:<JWT>` or `file:///<path>`.",
    },
    useTls: {
      key: 'client.useTls',
      type: types.boolean,
      default: 'false',
      doc: 'Uses TLS even if the URL does not say so.',
    },
    trustCertsFile: {
      key: 'client.tlsTrustCertsFilePath',
      type: types.text,
      doc: 'A PEM file of authorities to trust instead of the public ones.',
    },
    verifyHostname: {
      key: 'client.tlsHostnameVerificationEnable',
      type: types.boolean,
      default: 'true',
      doc: "Checks that the certificate is the broker's own.",
    },
    allowInsecure: {
      key: 'client.tlsAllowInsecureConnection',
      type: types.boolean,
      default: 'false',
      doc: 'Accepts any certificate.',
    },
    certificateFile: {
      key: 'client.tlsCertificateFilePath',
      type: types.text,
      doc: "The client's certificate, as PEM.",
    },
    keyFile: { key: 'client.tlsKeyFilePath', type: types.text, doc: "The client's key, as PEM." },
    listenerName: {
      key: 'client.listenerName',
      type: types.text,
      doc: "Which of the brokers' advertised listeners to use.",
    },
    operationTimeoutMs: {
      key: 'client.operationTimeoutMs',
      type: positive,
      default: '30000',
      doc: 'How long to try to find a topic or to make its producer.',
    },
    connectionTimeoutMs: {
      key: 'client.connectionTimeoutMs',
      type: positive,
      default: '10000',
      doc: 'How long to wait for a connection.',
    },
    ioThreads: {
      key: 'client.numIoThreads',
      type: types.integer(1, 256),
      default: '1',
      doc: 'Threads that serve the connections.',
    },
    producerName: {
      key: 'producer.producerName',
      type: types.text,
      doc: 'The name of the producers; by default the broker makes one up.',
    },
    producerProperties: {
      key: 'producer.properties.<name>',
      type: types.text,
      doc: "Shown in the topic's statistics.",
    },
    accessMode: {
      key: 'producer.accessMode',
      type: types.oneOf('Shared', 'Exclusive', 'WaitForExclusive', 'ExclusiveWithFencing'),
      default: 'Shared',
      doc: 'Whether other producers may write to the same topics.',
    },
    batching: {
      key: 'producer.batchingEnabled',
      type: types.boolean,
      default: 'true',
      doc: 'Stores records in batches, which never wait to be filled.',
    },
    batchingType: {
      key: 'producer.batcherBuilder',
      type: types.named({ DEFAULT: 'DefaultBatching', KEY_BASED: 'KeyBasedBatching' }),
      default: 'DEFAULT',
      doc: 'KEY_BASED gives each key batches of its own, as Key_Shared subscriptions need.',
    },
    batchMessages: {
      key: 'producer.batchingMaxMessages',
      type: positive,
      default: '1000',
      doc: 'The most records in a batch.',
    },
    batchBytes: {
      key: 'producer.batchingMaxBytes',
      type: positive,
      default: '131072',
      doc: 'The most bytes in a batch.',
    },
    maxPending: {
      key: 'producer.maxPendingMessages',
      type: types.integer(0, 2 ** 30),
      default: '0',
      doc: 'The most records that await confirmation; 0 means 10000.',
    },
    chunking: {
      key: 'producer.chunkingEnabled',
      type: types.boolean,
      default: 'false',
      doc: "Splits a record that is over the broker's limit; needs batching off.",
    },
    compression: {
      key: 'producer.compressionType',
      type: types.named({ NONE: 'None', LZ4: 'LZ4', ZLIB: 'Zlib', ZSTD: 'ZSTD', SNAPPY: 'SNAPPY' }),
      default: 'NONE',
      doc: 'How batches are compressed.',
    },
    hashingScheme: {
      key: 'producer.hashingScheme',
      type: types.oneOf('JavaStringHash', 'Murmur3_32Hash'),
      default: 'JavaStringHash',
      doc: "How a key picks a partition, exactly as in Java's client.",
    },
    routingMode: {
      key: 'producer.messageRoutingMode',
      type: types.oneOf('RoundRobinPartition', 'SinglePartition'),
      doc: 'Not needed: every record has a key, which picks its partition in either mode.',
    },
    updatePartitions: {
      key: 'producer.autoUpdatePartitions',
      type: types.boolean,
      default: 'true',
      doc: 'Starts using partitions that are added.',
    },
    updatePartitionsSeconds: {
      key: 'producer.autoUpdatePartitionsIntervalSeconds',
      type: positive,
      default: '60',
      doc: 'How soon those are noticed.',
    },
  },
  ignored: ignoredProperties,
  refused: refusedProperties,
  check: ({ chunking, batching, authPlugin, authParams }) => [
    ...(chunking && batching
      ? [`${PREFIX}producer.chunkingEnabled=true needs ${PREFIX}producer.batchingEnabled=false.`]
      : []),
    ...((authPlugin === undefined) !== (authParams === undefined)
      ? [`Set both ${PREFIX}client.authPluginClassName and ${PREFIX}client.authParams, or neither.`]
      : []),
  ],
});

export type PulsarOptions = ValuesOf<typeof pulsarOptions>;

export const windowOf = ({ maxPending }: PulsarOptions): number => maxPending || 10_000;
