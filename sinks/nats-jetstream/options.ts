import { defineOptions, type OptionType, types, type ValuesOf } from '../../src/index.js';

export const PREFIX = 'debezium.sink.nats-jetstream.';

export interface Server {
  readonly tls: boolean;
  /** With its port. */
  readonly address: string;
  readonly hostname: string;
  /** A token if there is no password. */
  readonly username: string;
  readonly password: string;
}

const server: OptionType<Server> = {
  expected: 'nats://host:port or tls://host:port',
  parse(written) {
    const text = written.includes('://') ? written : `nats://${written}`;
    if (!URL.canParse(text)) return undefined;
    const url = new URL(text);
    if (!/^(nats|tls):$/.test(url.protocol) || url.hostname === '') return undefined;
    return {
      tls: url.protocol === 'tls:',
      address: `${url.hostname}:${url.port || 4222}`,
      hostname: url.hostname.replace(/^\[|\]$/g, ''),
      username: decodeURIComponent(url.username),
      password: decodeURIComponent(url.password),
    };
  },
};

export const jetStreamOptions = defineOptions({
  title: 'NATS JetStream sink',
  prefix: PREFIX,
  options: {
    servers: {
      key: 'url',
      type: types.listOf(server),
      required: true,
      secret: true,
      doc: 'The servers, tried in turn; each may hold `user:password@` or `token@`.',
    },
    createStream: {
      key: 'create-stream',
      type: types.boolean,
      default: 'false',
      doc: 'Creates the stream with the first record, and adds subjects to it as needed.',
    },
    streamName: {
      key: 'stream-name',
      type: types.matching(/^[^\s.*>/\\]+$/, 'a name without spaces or any of .*>/\\'),
      default: 'DebeziumStream',
      doc: 'The name of that stream.',
    },
    subjects: {
      key: 'subjects',
      type: types.listOf(types.matching(/^\S+$/, 'a subject')),
      doc: 'The subjects that it starts with; a topic that no stream takes is added to them.',
    },
    storage: {
      key: 'storage',
      type: types.oneOf('file', 'memory'),
      default: 'file',
      doc: 'Where it keeps records; a restart of the server loses those in memory.',
    },
    jwt: { key: 'auth.jwt', type: types.text, secret: true, doc: "The user's JWT." },
    seed: {
      key: 'auth.seed',
      type: types.matching(/^SU[A-Z2-7]{56}$/, "a user's NKey seed, which starts with SU"),
      secret: true,
      doc: "The user's NKey seed, with the JWT or alone.",
    },
    user: { key: 'auth.user', type: types.text, doc: 'The user name.' },
    password: { key: 'auth.password', type: types.verbatim, secret: true, doc: 'Its password.' },
    keyStore: {
      key: 'auth.tls.keystore',
      type: types.text,
      doc: "A PEM, PKCS12 or JKS file with the client's key and the authorities to trust; turns TLS on.",
    },
    keyStorePassword: {
      key: 'auth.tls.keystore.password',
      type: types.verbatim,
      secret: true,
      doc: 'The password of that file.',
    },
    keyPassword: {
      key: 'auth.tls.password',
      type: types.verbatim,
      secret: true,
      doc: 'The password of the key in it.',
    },
    trustStore: {
      key: 'auth.tls.truststore',
      type: types.text,
      doc: 'A PEM, PKCS12 or JKS file of authorities to trust instead; turns TLS on.',
    },
    trustStorePassword: {
      key: 'auth.tls.truststore.password',
      type: types.verbatim,
      secret: true,
      doc: 'The password of that file.',
    },
    pipelined: {
      key: 'async.enabled',
      type: types.boolean,
      default: 'true',
      doc: 'With false, each record waits for the one before it.',
    },
    silenceMs: {
      key: 'async.timeout.ms',
      type: types.integer(1, 2 ** 31 - 1),
      default: '5000',
      doc: 'How long the server may be silent before the sink reconnects and tries again.',
    },
    deliveryTimeoutMs: {
      key: 'delivery.timeout.ms',
      type: types.milliseconds,
      default: '30000',
      doc: 'How long a record may stay undelivered before the process exits; 0 waits for ever.',
    },
  },
  ignored: [
    'sync.retries',
    'sync.retry.interval.ms',
    'sync.retry.max.interval.ms',
    'sync.retry.backoff.multiplier',
  ],
  check: ({ servers, jwt, seed, user, password }) => [
    ...(servers.length === 0 ? [`${PREFIX}url names no server.`] : []),
    ...(jwt !== undefined && seed === undefined ? [`${PREFIX}auth.jwt needs auth.seed.`] : []),
    ...((user === undefined) !== (password === undefined)
      ? [`Set both ${PREFIX}auth.user and auth.password, or neither.`]
      : []),
  ],
});

export type JetStreamOptions = ValuesOf<typeof jetStreamOptions>;
