import { defineOptions, types, type OptionType, type ValuesOf } from '../../src/index.js';

export interface Address {
  readonly host: string;
  readonly port: number;
}

const address: OptionType<Address> = {
  expected: '`host:port`',
  parse(written) {
    const [, host, port] = /^\[?([^\s/@]+?)\]?:(\d{1,5})$/.exec(written) ?? [];
    return host === undefined ? undefined : { host, port: Number(port) };
  },
};

export const redisOptions = defineOptions({
  title: 'Sink `redis`',
  prefix: 'debezium.sink.redis.',
  options: {
    addresses: {
      key: 'address',
      type: types.listOf(address),
      required: true,
      doc: 'The server, or some nodes of a cluster.',
    },
    isCluster: {
      key: 'cluster.enabled',
      type: types.boolean,
      default: 'false',
      doc: 'Whether it is a Redis Cluster.',
    },
    user: { key: 'user', type: types.text, doc: 'The user to log in as.' },
    password: { key: 'password', type: types.verbatim, secret: true, doc: 'Its password.' },
    database: {
      key: 'db.index',
      type: types.integer(),
      default: '0',
      doc: 'The database that holds the streams.',
    },
    tls: {
      key: 'ssl.enabled',
      type: types.boolean,
      default: 'false',
      doc: 'Connects over TLS, and verifies the certificate.',
    },
    verifiesHost: {
      key: 'ssl.hostname.verification.enabled',
      type: types.boolean,
      default: 'true',
      doc: 'Also verifies that the certificate is for this host.',
    },
    trustStore: {
      key: 'ssl.truststore.path',
      type: types.text,
      doc: 'A PEM, PKCS12 or JKS file of the authorities to trust.',
    },
    trustStorePassword: {
      key: 'ssl.truststore.password',
      type: types.verbatim,
      secret: true,
      doc: 'Its password.',
    },
    keyStore: {
      key: 'ssl.keystore.path',
      type: types.text,
      doc: 'A file with a client certificate and its key.',
    },
    keyStorePassword: {
      key: 'ssl.keystore.password',
      type: types.verbatim,
      secret: true,
      doc: 'Its password.',
    },
    connectTimeoutMs: {
      key: 'connection.timeout.ms',
      type: types.milliseconds,
      default: '10000',
      doc: 'How long connecting may take.',
    },
    silenceMs: {
      key: 'socket.timeout.ms',
      type: types.milliseconds,
      default: '10000',
      doc: 'How long an answer may take before the connection counts as lost; 0 is for ever.',
    },
    deliveryTimeoutMs: {
      key: 'wait.message.delivery.timeout.ms',
      type: types.milliseconds,
      default: '0',
      doc: 'How long an outage may last before capture stops; 0 is for ever.',
    },
    batchSize: {
      key: 'batch.size',
      type: types.integer(1),
      default: '500',
      doc: 'The most entries in one transaction.',
    },
    layout: {
      key: 'message.format',
      type: types.oneOf('compact', 'extended'),
      default: 'compact',
      doc: 'One field that is named by the key; or the fields `key` and `value`, and one for each header.',
    },
    nullKey: {
      key: 'null.key',
      type: types.text,
      default: 'default',
      doc: 'Stands for a key that is null.',
    },
    nullValue: {
      key: 'null.value',
      type: types.text,
      default: 'default',
      doc: "Stands for a tombstone's value.",
    },
    skipsHeartbeats: {
      key: 'skip.heartbeat.messages',
      type: types.boolean,
      default: 'true',
      doc: 'Leaves heartbeats out.',
    },
    memoryLimitMb: {
      key: 'memory.limit.mb',
      type: types.integer(),
      default: '0',
      doc: 'Pauses while the server uses more than this; 0 leaves it to `maxmemory`.',
    },
    waitsForReplica: {
      key: 'wait.enabled',
      type: types.boolean,
      default: 'false',
      doc: 'Counts a batch as delivered only once a replica has it.',
    },
  },
  ignored: [
    'buffer.fill.rate',
    'memory.threshold.percentage',
    'retry.initial.delay.ms',
    'retry.max.delay.ms',
    'retry.max.attempts',
    'ssl.keystore.type',
    'ssl.truststore.type',
    'wait.timeout.ms',
    'wait.retry.enabled',
    'wait.retry.delay.ms',
  ],
  check({ addresses, isCluster, waitsForReplica, memoryLimitMb, database }) {
    if (addresses.length !== 1 && !(isCluster && addresses.length > 0)) {
      return ['debezium.sink.redis.address must name one server, unless cluster.enabled is true.'];
    }
    return isCluster && (waitsForReplica || memoryLimitMb > 0 || database > 0)
      ? [
          'debezium.sink.redis.wait.enabled, memory.limit.mb and db.index do not work with cluster.enabled.',
        ]
      : [];
  },
});

export type RedisOptions = ValuesOf<typeof redisOptions>;
