import { defineOptions, type OptionType, types, type ValuesOf } from '../../src/index.js';

export const PREFIX = 'debezium.sink.rabbitmq.';

/** The most bytes in the name of an exchange, queue or header, or in a routing key. */
export const LONGEST_NAME = 255;

const name: OptionType<string> = {
  expected: `text of at most ${LONGEST_NAME} bytes`,
  parse: (written) =>
    Buffer.byteLength(written.trim()) > LONGEST_NAME ? undefined : written.trim(),
};

export interface BrokerUri {
  readonly tls: boolean;
  readonly host: string;
  readonly port: number;
  readonly username: string;
  readonly password: string;
  readonly virtualHost: string;
}

const uri: OptionType<BrokerUri> = {
  expected: 'amqp://user:password@host:port/vhost or the same with amqps, without a query',
  parse(written) {
    if (!URL.canParse(written)) return undefined;
    const url = new URL(written);
    if (!/^amqps?:$/.test(url.protocol) || url.search || url.hash) return undefined;
    return {
      tls: url.protocol === 'amqps:',
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: Number(url.port),
      username: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
      virtualHost: decodeURIComponent(url.pathname.slice(1)),
    };
  },
};

const connectionOptions = {
  uri: {
    key: 'connection.uri',
    type: uri,
    secret: true,
    doc: 'The broker and the login in one; the keys below replace its parts.',
  },
  host: { key: 'connection.host', type: types.text, doc: 'The broker; by default localhost.' },
  port: {
    key: 'connection.port',
    type: types.integer(1, 65535),
    doc: 'By default 5672, or 5671 with TLS.',
  },
  username: { key: 'connection.username', type: types.text, doc: 'By default guest.' },
  password: {
    key: 'connection.password',
    type: types.verbatim,
    secret: true,
    doc: 'By default guest.',
  },
  virtualHost: { key: 'connection.virtual.host', type: types.text, doc: 'By default `/`.' },
  connectTimeoutMs: {
    key: 'connection.connection.timeout',
    aliases: ['connection.timeout'],
    type: types.milliseconds,
    default: '10000',
    doc: 'How long the broker may be silent while connecting; 0 waits for ever.',
  },
  heartbeat: {
    key: 'connection.connection.heartbeat',
    aliases: ['connection.heartbeat'],
    type: types.integer(0, 65535),
    doc: "Seconds between heartbeats, which reveal a dead connection; by default the broker's choice.",
  },
  frameMax: {
    key: 'connection.connection.frame.max',
    type: types.integer(0, 2 ** 31 - 1),
    default: '0',
    doc: "The most bytes in a frame; 0 takes the broker's limit.",
  },
  clientProperties: {
    key: 'connection.client.properties.<name>',
    type: types.text,
    doc: 'Shown in the management interface, such as `connection_name`.',
  },
  tls: {
    key: 'connection.ssl.enabled',
    type: types.boolean,
    default: 'false',
    doc: "Connects with TLS, and verifies the broker's certificate.",
  },
  verifyCertificate: {
    key: 'connection.ssl.validate.server.certificate',
    type: types.boolean,
    default: 'true',
    doc: 'With false, any certificate is accepted.',
  },
  verifyHostname: {
    key: 'connection.ssl.verify.hostname',
    type: types.boolean,
    default: 'true',
    doc: "Checks that the certificate is the broker's own.",
  },
  tlsVersion: {
    key: 'connection.ssl.algorithm',
    type: types.oneOf('TLSv1.2', 'TLSv1.3'),
    default: 'TLSv1.2',
    doc: 'The oldest version of TLS to accept.',
  },
  trustStore: {
    key: 'connection.ssl.trust.store',
    type: types.text,
    doc: 'A PEM, PKCS12 or JKS file of authorities to trust instead of the public ones.',
  },
  trustStorePassword: {
    key: 'connection.ssl.trust.store.password',
    type: types.verbatim,
    secret: true,
    doc: 'The password of that file.',
  },
  keyStore: {
    key: 'connection.ssl.key.store',
    type: types.text,
    doc: "A PEM, PKCS12 or JKS file with the client's key and certificate.",
  },
  keyStorePassword: {
    key: 'connection.ssl.key.store.password',
    type: types.verbatim,
    secret: true,
    doc: 'The password of that file.',
  },
} as const;

const JVM_ONLY = `connection.channel.max connection.recovery.enabled connection.recovery.interval
  topology.recovery.enabled handshake.timeout shutdown.timeout channel.rpc.timeout
  channel.should.check.rpc.response.type use.default.client.properties use.nio
  nio.read.byte.buffer.size nio.write.byte.buffer.size nio.nb.io.threads
  nio.write.enqueuing.timeout.in.ms nio.write.queue.capacity
  ssl.key.store.type ssl.key.store.algorithm ssl.trust.store.type ssl.trust.store.algorithm`;

export const rabbitMqOptions = defineOptions({
  title: 'RabbitMQ sink',
  prefix: PREFIX,
  options: {
    ...connectionOptions,
    exchange: {
      key: 'exchange',
      type: name,
      doc: 'One exchange for all records, instead of the one named like each topic.',
    },
    routingKey: { key: 'routingKey', type: name, doc: 'The static routing key; by default empty.' },
    routingKeySource: {
      key: 'routingKey.source',
      type: types.oneOf('static', 'topic', 'key'),
      doc: "Whether the routing key is `routingKey`, the default, or the record's topic or key.",
    },
    routingKeyFromTopic: {
      key: 'routingKeyFromTopicName',
      type: types.boolean,
      default: 'false',
      doc: 'Means `routingKey.source=topic`, unless that or `routingKey` is set.',
    },
    createQueues: {
      key: 'autoCreateRoutingKey',
      type: types.boolean,
      default: 'false',
      doc: 'Creates a missing queue named like the static or topic routing key, and binds it.',
    },
    durableQueues: {
      key: 'routingKeyDurable',
      type: types.boolean,
      default: 'true',
      doc: 'Whether such a queue survives a restart of the broker.',
    },
    deliveryMode: {
      key: 'deliveryMode',
      type: types.integer(1, 2),
      default: '2',
      doc: '2 has messages written to disk; with 1, a restart of the broker loses them.',
    },
    deliveryTimeoutMs: {
      key: 'ackTimeout',
      type: types.milliseconds,
      default: '30000',
      doc: 'How long a record may stay undelivered before the process exits; 0 waits for ever.',
    },
    nullValue: {
      key: 'null.value',
      type: types.verbatim,
      default: 'default',
      doc: "A tombstone's body.",
    },
  },
  ignored: JVM_ONLY.split(/\s+/).map((key) => `connection.${key}`),
  check: ({ tls, uri, trustStore, keyStore }) =>
    (trustStore ?? keyStore) !== undefined && !tls && !uri?.tls
      ? [`A trust or key store needs ${PREFIX}connection.ssl.enabled=true.`]
      : [],
});

export type RabbitMqOptions = ValuesOf<typeof rabbitMqOptions>;
