import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import tls from 'node:tls';
import { FatalError, messageOf, readKeyStore, readTrustStore } from '../../../src/index.js';
import type { Address } from '../cluster/connection.js';
import { PRODUCER } from '../protocol/error-codes.js';
import type { SecurityOptions } from './options.js';

export async function loadTls(
  options: SecurityOptions,
): Promise<(address: Address) => tls.TLSSocket> {
  const secureContext = await createContext(options);
  return ({ host, port }) =>
    tls.connect({
      host,
      port,
      secureContext,
      ...(!isIP(host) && { servername: host }),
      ...(!options.checksHostName && { checkServerIdentity: () => undefined }),
    });
}

async function createContext(options: SecurityOptions): Promise<tls.SecureContext> {
  const { trustStore, trustedCertificates, keyStore, privateKey, keyPassword } = options;
  const stores = {
    ...(trustStore && (await readTrustStore(trustStore, options.trustStorePassword))),
    ...(keyStore && (await readKeyStore(keyStore, options.keyStorePassword, keyPassword))),
  };
  try {
    return tls.createSecureContext({
      ...stores,
      ...(trustedCertificates && {
        // Parsed here, because `tls` skips a damaged certificate without a word.
        ca: trustedCertificates.map((pem) => new X509Certificate(pem).toString()),
        allowPartialTrustChain: true,
      }),
      ...(privateKey && {
        key: privateKey.join(''),
        cert: options.certificateChain!.join(''),
        passphrase: keyPassword ?? '',
      }),
      ...chooseAlgorithms(options),
    });
  } catch (error) {
    throw new FatalError(
      `The TLS settings for Kafka cannot be used: ${messageOf(error)}.`,
      `Check ${PRODUCER}ssl.truststore.certificates, ssl.keystore.*, ssl.key.password and ssl.cipher.suites.`,
    );
  }
}

function chooseAlgorithms({ tlsVersions, cipherSuites }: SecurityOptions) {
  const ciphers = cipherSuites
    ?.map(opensslName)
    .filter((name) => tls.getCiphers().includes(name.toLowerCase()));
  if (ciphers?.length === 0) throw new Error('none of the cipher suites is available');
  const mayUse13 = ciphers?.some((name) => name.startsWith('TLS_')) ?? true;
  return {
    ciphers: ciphers?.join(':'),
    minVersion: tlsVersions.includes('TLSv1.2') ? 'TLSv1.2' : 'TLSv1.3',
    maxVersion: tlsVersions.includes('TLSv1.3') && mayUse13 ? 'TLSv1.3' : 'TLSv1.2',
  } as const;
}

/** OpenSSL has names of its own for the suites before TLS 1.3. */
function opensslName(suite: string): string {
  if (!suite.includes('_WITH_')) return suite;
  return suite
    .replace(/^(TLS|SSL)_(RSA_WITH_)?|WITH_|CBC_|(?<=POLY1305)_SHA256/g, '')
    .replace('AES_', 'AES')
    .replaceAll('_', '-');
}
