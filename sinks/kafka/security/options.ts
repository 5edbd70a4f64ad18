import { type Options, type OptionType, types, type Values } from '../../../src/index.js';
import { jaas } from './jaas.js';

/** A properties file joins continued lines, so the line breaks that PEM needs are put back. */
const pem: OptionType<readonly string[]> = {
  expected: 'PEM text, from -----BEGIN to -----END',
  parse(written) {
    const blocks = [
      ...written.matchAll(/(-----BEGIN [A-Z ]+-----)([^-]+)(-----END [A-Z ]+-----)/g),
    ];
    const restored = blocks.map(([, begin, body, end]) => {
      const lines = body!.replace(/\s|\\[nr]/g, '').replace(/.{1,64}/g, '$&\n');
      return `${begin}\n${lines}${end}\n`;
    });
    return restored.length > 0 ? restored : undefined;
  },
};

const storeType = types.oneOf('JKS', 'PKCS12', 'PEM');

const OAUTH_PACKAGE = 'org.apache.kafka.common.security.oauthbearer';
const MSK_PACKAGE = 'software.amazon.msk.auth.iam';

const handler = {
  ...types.named({
    [`${OAUTH_PACKAGE}.OAuthBearerLoginCallbackHandler`]: 'oauth',
    [`${OAUTH_PACKAGE}.secured.OAuthBearerLoginCallbackHandler`]: 'oauth',
    [`${MSK_PACKAGE}.IAMClientCallbackHandler`]: 'msk',
    [`${MSK_PACKAGE}.IAMOAuthBearerLoginCallbackHandler`]: 'msk',
  }),
  expected: "Kafka's OAuthBearerLoginCallbackHandler or an MSK IAM handler, by its full class name",
};

export const securityOptions = {
  protocol: {
    key: 'producer.security.protocol',
    type: types.oneOf('PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'),
    default: 'PLAINTEXT',
    doc: "That of the brokers' listener.",
  },
  trustStore: {
    key: 'producer.ssl.truststore.location',
    type: types.text,
    doc: "A PEM, PKCS12 or JKS file of the authorities to trust, in place of Node's.",
  },
  trustStorePassword: {
    key: 'producer.ssl.truststore.password',
    type: types.verbatim,
    secret: true,
    doc: "The trust store's password.",
  },
  trustStoreType: {
    key: 'producer.ssl.truststore.type',
    type: storeType,
    doc: 'Not needed: the file shows its type.',
  },
  trustedCertificates: {
    key: 'producer.ssl.truststore.certificates',
    type: pem,
    doc: 'The authorities to trust, in place of a file.',
  },
  keyStore: {
    key: 'producer.ssl.keystore.location',
    type: types.text,
    doc: "A PEM, PKCS12 or JKS file with this client's key and certificate.",
  },
  keyStorePassword: {
    key: 'producer.ssl.keystore.password',
    type: types.verbatim,
    secret: true,
    doc: "The key store's password.",
  },
  keyStoreType: {
    key: 'producer.ssl.keystore.type',
    type: storeType,
    doc: 'Not needed: the file shows its type.',
  },
  privateKey: {
    key: 'producer.ssl.keystore.key',
    type: pem,
    secret: true,
    doc: "This client's private key, in place of a file.",
  },
  certificateChain: {
    key: 'producer.ssl.keystore.certificate.chain',
    type: pem,
    doc: "That key's certificate, then its issuers.",
  },
  keyPassword: {
    key: 'producer.ssl.key.password',
    type: types.verbatim,
    secret: true,
    doc: "The private key's own password.",
  },
  checksHostName: {
    key: 'producer.ssl.endpoint.identification.algorithm',
    type: { ...types.named({ https: true, '': false }), expected: 'https or empty' },
    default: 'https',
    keepEmpty: true,
    doc: "Empty accepts a trusted certificate that does not name the broker's host.",
  },
  tlsVersions: {
    key: 'producer.ssl.enabled.protocols',
    type: types.listOf(types.oneOf('TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3')),
    default: 'TLSv1.2,TLSv1.3',
    doc: 'The TLS versions to offer; those before 1.2 never are.',
  },
  cipherSuites: {
    key: 'producer.ssl.cipher.suites',
    type: types.listOf(types.matching(/^(TLS|SSL)_\w+$/, 'a name such as TLS_AES_256_GCM_SHA384')),
    doc: "The cipher suites to offer, in place of Node's.",
  },
  mechanism: {
    key: 'producer.sasl.mechanism',
    type: types.oneOf(
      'PLAIN',
      'SCRAM-SHA-256',
      'SCRAM-SHA-512',
      'OAUTHBEARER',
      'AWS_MSK_IAM',
      'GSSAPI',
    ),
    doc: 'How to log in; GSSAPI (Kerberos) is refused.',
  },
  jaas: {
    key: 'producer.sasl.jaas.config',
    type: jaas,
    secret: true,
    doc: 'The login module with its credentials.',
  },
  loginHandler: {
    key: 'producer.sasl.login.callback.handler.class',
    type: handler,
    doc: 'Whether OAUTHBEARER tokens come from a token endpoint or from AWS credentials.',
  },
  clientHandler: {
    key: 'producer.sasl.client.callback.handler.class',
    type: handler,
    doc: 'The same, as MSK configurations set it.',
  },
  tokenUrl: {
    key: 'producer.sasl.oauthbearer.token.endpoint.url',
    type: types.matching(/^(https?:\/\/|file:)\S+$/, 'an https:, http: or file: URL'),
    doc: 'Where client credentials are exchanged for a token, or a file that holds one.',
  },
  oauthClientId: {
    key: 'producer.sasl.oauthbearer.client.credentials.client.id',
    type: types.text,
    doc: 'In place of `clientId` in `sasl.jaas.config`.',
  },
  oauthClientSecret: {
    key: 'producer.sasl.oauthbearer.client.credentials.client.secret',
    type: types.text,
    secret: true,
    doc: 'In place of `clientSecret` in `sasl.jaas.config`.',
  },
  oauthScope: {
    key: 'producer.sasl.oauthbearer.scope',
    type: types.text,
    doc: 'In place of `scope` in `sasl.jaas.config`.',
  },
  oauthEncodesHeader: {
    key: 'producer.sasl.oauthbearer.header.urlencode',
    type: types.boolean,
    default: 'false',
    doc: 'URL-encodes the client id and secret in the Authorization header.',
  },
} as const satisfies Options;

export type SecurityOptions = Values<typeof securityOptions>;
