import { PRODUCER } from '../protocol/error-codes.js';
import type { SecurityOptions } from './options.js';

const JAAS_OPTIONS = {
  password: /^(username|password|serviceName)$/,
  oauth: /^(clientId|clientSecret|scope|extension_[a-zA-Z]+)$/,
  msk: /^aws(ProfileName|RoleArn|RoleSessionName|StsRegion|DebugCreds|MaxRetries|MaxBackOffTimeMs)$/,
};

export function loginKindOf(options: SecurityOptions): keyof typeof JAAS_OPTIONS {
  if (options.mechanism === 'AWS_MSK_IAM') return 'msk';
  if (options.mechanism !== 'OAUTHBEARER') return 'password';
  return options.loginHandler ?? options.clientHandler ?? 'oauth';
}

export function checkSecurity(options: SecurityOptions): string[] {
  const problems = [
    ...(options.protocol.endsWith('SSL') ? checkTls(options) : []),
    ...(options.protocol.startsWith('SASL') ? checkSasl(options) : []),
  ];
  return problems.map((problem) => PRODUCER + problem);
}

function* checkTls(options: SecurityOptions): Iterable<string> {
  if (options.trustStore && options.trustedCertificates) {
    yield 'ssl.truststore.location and ssl.truststore.certificates are both set; keep one.';
  }
  if (options.keyStore && options.privateKey) {
    yield 'ssl.keystore.location and ssl.keystore.key are both set; keep one.';
  }
  if (!options.privateKey !== !options.certificateChain) {
    yield 'ssl.keystore.key and ssl.keystore.certificate.chain must be set together.';
  }
  if (!options.tlsVersions.some((version) => version >= 'TLSv1.2')) {
    yield 'ssl.enabled.protocols must include TLSv1.2 or TLSv1.3.';
  }
}

function* checkSasl(options: SecurityOptions): Iterable<string> {
  const { mechanism, jaas: entry, tokenUrl } = options;
  if (mechanism === undefined || mechanism === 'GSSAPI') {
    yield `sasl.mechanism must be PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM with ${options.protocol}. Kerberos, Java's default, is not supported.`;
    return;
  }
  const kind = loginKindOf(options);
  for (const name of Object.keys(entry ?? {})) {
    if (JAAS_OPTIONS[kind].test(name)) continue;
    yield `sasl.jaas.config has the option ${name}, which is not supported with ${mechanism}.`;
  }
  if (kind === 'password' && !(entry?.username && entry.password)) {
    yield `sasl.jaas.config must give a username and a password for ${mechanism}.`;
  }
  if (kind !== 'oauth' || tokenUrl?.startsWith('file:')) return;
  if (!tokenUrl) yield 'sasl.oauthbearer.token.endpoint.url is required for OAUTHBEARER.';
  const clientId = options.oauthClientId ?? entry?.clientId;
  if (!clientId || !(options.oauthClientSecret ?? entry?.clientSecret)) {
    yield 'sasl.jaas.config must give a clientId and a clientSecret for OAUTHBEARER.';
  }
}
