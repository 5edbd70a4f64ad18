import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { FatalError, reasonOf } from '../errors.js';
import { parseStore, UnusableStore } from './formats.js';

/** Options for Node's `tls`. */
export interface TrustStore {
  readonly ca: string[];
  /** As in Java, any certificate in the store is trusted, not only a root. */
  readonly allowPartialTrustChain: true;
}

/** Options for Node's `tls`. */
export interface KeyStore {
  /** Unencrypted PEM: a secret. */
  readonly key: string;
  /** The key's certificate, then its issuers. */
  readonly cert: string;
}

/** Reads the certificates of a PEM, PKCS12 or JKS file. */
export function readTrustStore(path: string, password?: string): Promise<TrustStore> {
  return explaining(`trust store ${path}`, async () => {
    const passwords = { store: password, key: undefined };
    const { certificates } = await parseStore(await readFile(path), passwords, false);
    if (certificates.length === 0) throw new UnusableStore('it holds no certificate');
    // Parsed here, because `tls` skips a damaged certificate without a word.
    const ca = certificates.map((pem) => new X509Certificate(pem).toString());
    return { ca, allowPartialTrustChain: true };
  });
}

/** Reads the first private key of a PEM, PKCS12 or JKS file, with its certificates. */
export function readKeyStore(
  path: string,
  password?: string,
  keyPassword?: string,
): Promise<KeyStore> {
  return explaining(`key store ${path}`, async () => {
    const passwords = { store: password ?? keyPassword, key: keyPassword };
    const { certificates, keys } = await parseStore(await readFile(path), passwords, true);
    if (keys[0] === undefined) throw new UnusableStore('it holds no private key');
    // Without a passphrase, OpenSSL would ask for one on the terminal.
    const key = createPrivateKey({ key: keys[0], passphrase: keyPassword ?? password ?? '' });
    const all = certificates.map((pem) => new X509Certificate(pem));
    const own = all.find((certificate) => certificate.checkPrivateKey(key));
    if (!own) throw new UnusableStore('it holds no certificate for its private key');
    return {
      key: key.export({ type: 'pkcs8', format: 'pem' }).toString(),
      cert: chainOf(own, all).join(''),
    };
  });
}

function chainOf(leaf: X509Certificate, all: readonly X509Certificate[]): string[] {
  const others = all.filter((other) => other.fingerprint256 !== leaf.fingerprint256);
  const issuer = others.find((other) => leaf.checkIssued(other));
  return [leaf.toString(), ...(issuer ? chainOf(issuer, others) : [])];
}

async function explaining<T>(store: string, read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    const fail = (reason: string, remedy: string) =>
      new FatalError(`Cannot read the ${store}: ${reason}.`, remedy, { cause: error });
    const message = reasonOf(error);
    if (error instanceof UnusableStore || (error instanceof Error && 'syscall' in error)) {
      throw fail(message, 'Name the right file, in PEM, PKCS12 or JKS form.');
    }
    if (/password|decrypt|recover key/i.test(message)) {
      throw fail(
        'a password is wrong or missing, or the file is damaged',
        'Give the password of the store, and that of the key if it has its own.',
      );
    }
    throw fail(`it is damaged or of an unusual kind (${message})`, 'Export it again, or as PEM.');
  }
}
