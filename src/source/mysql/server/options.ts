import {
  boolean,
  integer,
  listOf,
  milliseconds,
  named,
  text,
} from '../../../config/option-types.js';
import { verbatim } from '../../../config/option-types.js';
import { defineOptions, type OptionType, type ValuesOf } from '../../../config/option.js';
import type { sizeLimitOptions } from './size-limit.js';

export interface Address {
  readonly host: string;
  readonly port: number | undefined;
}

const address: OptionType<Address> = {
  expected: 'a host, with or without `:port`',
  parse(written) {
    const [, bracketed, name, port] =
      /^(?:\[(.+)\]|([^\s:/]+))(?::(\d{1,5}))?$/.exec(written) ?? [];
    const host = bracketed ?? name ?? /^[\da-f]*:[\da-f:.]+$/i.exec(written)?.[0];
    if (host === undefined || Number(port) > 65_535) return undefined;
    return { host, port: port === undefined ? undefined : Number(port) };
  },
};

const statements: OptionType<readonly string[]> = {
  expected: 'SQL statements separated by `;`, with `;;` for a semicolon inside one',
  parse: (written) =>
    (written.match(/(?:[^;]|;;)+/g) ?? [])
      .map((statement) => statement.replaceAll(';;', ';').trim())
      .filter((statement) => statement !== ''),
};

const JDBC_OPTIONS = [
  'autoReconnect',
  'characterEncoding',
  'characterSetResults',
  'connectionTimeZone',
  'connectTimeout',
  'enabledTLSProtocols',
  'forceConnectionTimeZoneToSession',
  'preserveInstants',
  'serverTimezone',
  'socketTimeout',
  'tcpKeepAlive',
  'timezone',
  'tinyInt1isBit',
  'tlsVersions',
  'useCursorFetch',
  'useUnicode',
  'zeroDateTimeBehavior',
];

export const connectionOptions = defineOptions({
  title: 'Connection',
  prefix: 'debezium.source.',
  options: {
    addresses: {
      key: 'database.hostname',
      type: listOf(address),
      required: true,
      doc: 'The server, or several of one replication group, which are tried in turn.',
    },
    port: {
      key: 'database.port',
      type: integer(1, 65_535),
      default: '3306',
      doc: 'The port of each host that does not name its own.',
    },
    user: { key: 'database.user', type: text, required: true, doc: 'The account to log in as.' },
    password: { key: 'database.password', type: verbatim, secret: true, doc: 'Its password.' },
    serverId: {
      key: 'database.server.id',
      type: integer(1, 2 ** 32 - 1),
      required: true,
      doc: 'Our id as a replica, which no other replica or reader of the server may have.',
    },
    tlsMode: {
      key: 'database.ssl.mode',
      type: named({
        disabled: 'disabled',
        preferred: 'preferred',
        required: 'required',
        verify_ca: 'verify-ca',
        verify_identity: 'verify-identity',
        disable: 'disabled',
        trust: 'required',
        'verify-ca': 'verify-ca',
        'verify-full': 'verify-identity',
      }),
      default: 'preferred',
      doc: 'Whether TLS is used, and whether the certificate and the host name are verified.',
    },
    trustStore: {
      key: 'database.ssl.truststore',
      type: text,
      doc: "A PEM, PKCS12 or JKS file of the authorities to trust in place of Node's own.",
    },
    trustStorePassword: {
      key: 'database.ssl.truststore.password',
      type: verbatim,
      secret: true,
      doc: "The trust store's password.",
    },
    keyStore: {
      key: 'database.ssl.keystore',
      type: text,
      doc: 'A PEM, PKCS12 or JKS file with a client certificate and its key.',
    },
    keyStorePassword: {
      key: 'database.ssl.keystore.password',
      type: verbatim,
      secret: true,
      doc: "The key store's password.",
    },
    allowPublicKeyRetrieval: {
      key: 'database.allowPublicKeyRetrieval',
      aliases: ['driver.allowPublicKeyRetrieval'],
      type: boolean,
      default: 'false',
      doc: 'Without TLS, encrypts the password with a key that the server sends, which an eavesdropper could replace.',
    },
    initialStatements: {
      key: 'database.initial.statements',
      type: statements,
      doc: 'Run on each connection other than those that read the binlog.',
    },
    connectTimeoutMs: {
      key: 'connect.timeout.ms',
      type: milliseconds,
      default: '30000',
      doc: 'How long connecting and logging in may take.',
    },
    queryTimeoutMs: {
      key: 'database.query.timeout.ms',
      type: milliseconds,
      default: '600000',
      doc: 'How long a query may send nothing before its connection counts as lost; 0 is for ever.',
    },
    silenceMs: {
      key: 'connect.keep.alive.interval.ms',
      type: integer(100, 2 ** 31 - 1),
      default: '15000',
      doc: 'How long the binlog connection may carry nothing, not even heartbeats, before it counts as lost.',
    },
    writeTimeoutSeconds: {
      key: 'binlog.net.write.timeout',
      type: integer(0, 31_536_000),
      default: '0',
      doc: 'Seconds that the server waits for us while a slow sink holds up reading; 0 is a day.',
    },
    maxRetries: {
      key: 'errors.max.retries',
      type: integer(-1),
      default: '-1',
      doc: 'How often in a row to try to reconnect; -1 is for ever.',
    },
    longestRetryWaitMs: {
      key: 'retriable.restart.connector.wait.ms',
      type: milliseconds,
      default: '5000',
      doc: 'The longest wait between attempts to reconnect.',
    },
  },
  ignored: [
    ...JDBC_OPTIONS.flatMap((name) => [`database.${name}`, `driver.${name}`]),
    'database.jdbc.driver',
    'database.protocol',
    'database.server.id.offset',
    'binlog.net.read.timeout',
    'connect.keep.alive',
    'connection.validation.timeout.ms',
    'use.nongraceful.disconnect',
  ],
  refused: {
    'database.dbname': 'It chooses nothing on MySQL: remove it, or use database.include.list.',
    'database.server.name': 'It is now called topic.prefix.',
    ...Object.fromEntries(
      ['useSSL', 'requireSSL', 'sslMode', 'verifyServerCertificate'].map((name) => [
        `database.${name}`,
        'Set database.ssl.mode instead.',
      ]),
    ),
    'internal.custom.retriable.exception':
      'It matches the messages of Java exceptions; every lost connection is retried already.',
  },
  check: ({ addresses }) =>
    addresses.length === 0 ? ['debezium.source.database.hostname names no host.'] : [],
});

export type ConnectionOptions = ValuesOf<typeof connectionOptions> &
  ValuesOf<typeof sizeLimitOptions>;
