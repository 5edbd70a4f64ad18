import { defineOptions, type OptionType, types, type ValuesOf } from '../../src/index.js';

export const PREFIX = 'debezium.sink.rabbitmqstream.';

const port = types.integer(1, 65535);
const seconds = types.integer(1, 1_000_000);

const durationInSeconds: OptionType<number> = {
  expected: 'an ISO 8601 duration, such as P7D or PT12H',
  parse(written) {
    const parts = /^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/i.exec(written.trim());
    const count = (part: number) => Number(parts?.[part] ?? 0);
    return ((count(1) * 24 + count(2)) * 60 + count(3)) * 60 + count(4) || undefined;
  },
};

const capacity: OptionType<number> = {
  expected: 'a number of bytes, or of kB, MB, GB or TB',
  parse(written) {
    const [, digits, unit] = /^(\d+)\s*(?:([kmgt])b)?$/.exec(written.trim().toLowerCase()) ?? [];
    const bytes = Number(digits) * 1000 ** (unit ? 'kmgt'.indexOf(unit) + 1 : 0);
    return Number.isSafeInteger(bytes) && bytes > 0 ? bytes : undefined;
  },
};

export const streamOptions = defineOptions({
  title: 'RabbitMQ stream sink',
  prefix: PREFIX,
  options: {
    host: {
      key: 'host',
      type: types.text,
      default: 'localhost',
      doc: 'A node or a load balancer; no other address is ever dialled.',
    },
    port: { key: 'port', type: port, default: '5552', doc: 'The port of the stream protocol.' },
    olderHost: { key: 'connection.host', type: types.text, doc: 'Replaces `host`.' },
    olderPort: { key: 'connection.port', type: port, doc: 'Replaces `port`.' },
    username: {
      key: 'username',
      aliases: ['connection.username'],
      type: types.text,
      default: 'guest',
      doc: 'Needs write permission on the streams, and configure permission to create them.',
    },
    password: {
      key: 'password',
      aliases: ['connection.password'],
      type: types.verbatim,
      default: 'guest',
      secret: true,
      doc: "The user's password.",
    },
    virtualHost: {
      key: 'virtualHost',
      aliases: ['connection.virtual.host'],
      type: types.text,
      default: '/',
      doc: 'The virtual host that holds the streams.',
    },
    tls: {
      key: 'tls.enable',
      type: types.boolean,
      default: 'false',
      doc: "Connects with TLS, and verifies the broker's certificate and name.",
    },
    serverName: {
      key: 'tls.serverName',
      type: types.text,
      doc: 'The name to ask for and to find in the certificate, if it is not the host.',
    },
    trustStore: {
      key: 'tls.truststore.path',
      type: types.text,
      doc: 'A PEM, PKCS12 or JKS file of authorities to trust instead of the public ones.',
    },
    trustStorePassword: {
      key: 'tls.truststore.password',
      type: types.verbatim,
      secret: true,
      doc: 'The password of that file.',
    },
    rpcTimeout: {
      key: 'rpcTimeout',
      type: seconds,
      default: '10',
      doc: 'Seconds to wait for a login or for the answer to a request.',
    },
    heartbeat: {
      key: 'requestedHeartbeat',
      type: types.integer(0, 65535),
      default: '60',
      doc: "Seconds between heartbeats, unless the broker asks for fewer; 0 takes the broker's.",
    },
    frameMax: {
      key: 'requestedMaxFrameSize',
      type: types.integer(0, 2 ** 31 - 1),
      default: '0',
      doc: "The most bytes in a frame, and so in a record; 0 takes the broker's limit.",
    },
    connectionName: {
      key: 'id',
      type: types.text,
      default: 'rabbitmq-stream',
      doc: "The connections' name in the management interface.",
    },
    publishersPerConnection: {
      key: 'maxProducersByConnection',
      type: types.integer(1, 256),
      default: '256',
      doc: 'How many streams share a connection.',
    },
    stream: {
      key: 'stream',
      type: types.text,
      doc: 'One stream for all records, instead of one for each topic.',
    },
    maxAge: {
      key: 'stream.maxAge',
      type: durationInSeconds,
      doc: 'How long a stream that is created keeps records.',
    },
    maxLength: {
      key: 'stream.maxLength',
      type: capacity,
      doc: 'How much a stream that is created keeps.',
    },
    maxSegmentSize: {
      key: 'stream.maxSegmentSize',
      type: capacity,
      doc: "The size of a created stream's files.",
    },
    superStreams: {
      key: 'superStream.enable',
      type: types.boolean,
      default: 'false',
      doc: 'Makes each destination a super stream, partitioned by key.',
    },
    partitions: {
      key: 'superStream.partitions',
      type: types.integer(1, 1000),
      default: '3',
      doc: 'The partitions of a super stream that is created.',
    },
    bindingKeys: {
      key: 'superStream.bindingKeys',
      type: types.listOf(types.text),
      doc: 'Names those partitions instead of numbering them.',
    },
    producerName: {
      key: 'producer.name',
      type: types.matching(/^[ -~]{1,200}$/, 'at most 200 ASCII characters'),
      default: 'tailrace',
      doc: "Starts the publishers' name, whose end is new in each run.",
    },
    filterHeader: {
      key: 'producer.filterValue',
      type: types.text,
      doc: 'The header whose value consumers can have the broker filter by.',
    },
    maxUnconfirmed: {
      key: 'producer.maxUnconfirmedMessages',
      type: types.integer(1),
      default: '10000',
      doc: 'The most records that await confirmation.',
    },
    confirmTimeout: {
      key: 'producer.confirmTimeout',
      type: seconds,
      default: '30',
      doc: 'Seconds of silence before reconnecting; at most a third of the delivery timeout is used.',
    },
    deliveryTimeout: {
      key: 'batchConfirmTimeout',
      type: types.integer(0, 1_000_000),
      default: '30',
      doc: 'Seconds that a record may stay undelivered before the process exits; 0 waits for ever.',
    },
    deliveryTimeoutMs: {
      key: 'ackTimeout',
      type: types.milliseconds,
      doc: 'Replaces `batchConfirmTimeout`, in milliseconds.',
    },
    nullValue: {
      key: 'null.value',
      type: types.verbatim,
      default: 'default',
      doc: "A tombstone's body.",
    },
  },
  ignored: [
    'maxConsumersByConnection',
    'maxTrackingConsumersByConnection',
    'producer.batchSize',
    'producer.subEntrySize',
    'producer.batchPublishingDelay',
    'producer.enqueueTimeout',
  ],
  check: ({ tls, trustStore }) =>
    trustStore !== undefined && !tls
      ? [`${PREFIX}tls.truststore.path needs ${PREFIX}tls.enable=true.`]
      : [],
});

export type StreamOptions = ValuesOf<typeof streamOptions>;
