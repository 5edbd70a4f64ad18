import type Forge from 'node-forge';

/** What a store holds, as PEM. */
interface StoreContents {
  readonly certificates: readonly string[];
  /** A PEM file's may still be encrypted. */
  readonly keys: readonly string[];
}

interface Passwords {
  readonly store: string | undefined;
  readonly key: string | undefined;
}

/** Its message completes "Cannot read the store: …". */
export class UnusableStore extends Error {}

const JKS_MAGIC = 'feedfeed';
const DER_SEQUENCE = 0x30;

/** The format is told from the bytes: like Java, we open a JKS file that is declared PKCS12. */
export async function parseStore(
  bytes: Buffer,
  passwords: Passwords,
  wantKeys: boolean,
): Promise<StoreContents> {
  if (bytes.toString('hex', 0, 4) === JKS_MAGIC) return parseJks(bytes, passwords, wantKeys);
  if (bytes.includes('-----BEGIN ')) return parsePem(bytes.toString());
  if (bytes[0] === DER_SEQUENCE) return parsePkcs12(bytes, passwords.store ?? '');
  throw new UnusableStore('it is not a PEM, PKCS12 or JKS file');
}

function parsePem(text: string): StoreContents {
  return {
    certificates: text.match(/-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----/gs) ?? [],
    keys: text.match(/-----BEGIN ([A-Z ]*PRIVATE KEY)-----.*?-----END \1-----/gs) ?? [],
  };
}

async function parseJks(
  bytes: Buffer,
  passwords: Passwords,
  wantKeys: boolean,
): Promise<StoreContents> {
  const { default: jks } = await import('jks-js');
  const entries = jks.parseJks(bytes, passwords.store ?? '');
  const own = wantKeys ? entries.find((entry) => 'chain' in entry) : undefined;
  const keyPassword = passwords.key ?? passwords.store ?? '';
  return {
    certificates: entries
      .flatMap((entry) => ('chain' in entry ? entry.chain : entry.cert))
      .map(({ value }) => toPem('CERTIFICATE', value)),
    keys: own ? [jks.decrypt(own.protectedPrivateKey, keyPassword)] : [],
  };
}

// Node's own `pfx` option opens neither trust stores nor the ciphers of Java 8's keytool.
async function parsePkcs12(bytes: Buffer, password: string): Promise<StoreContents> {
  const { asn1, pkcs12, pki } = (await import('node-forge')).default;
  const store = pkcs12.pkcs12FromAsn1(asn1.fromDer(bytes.toString('latin1')), password);
  const bags = store.safeContents.flatMap((contents) => contents.safeBags);
  const ofType = (...names: string[]) =>
    bags.filter((bag) => names.some((name) => pki.oids[name] === bag.type));
  const der = (value: Forge.asn1.Asn1) => Buffer.from(asn1.toDer(value).getBytes(), 'latin1');
  // Forge decodes what is RSA, and leaves the rest as ASN.1.
  return {
    certificates: ofType('certBag').map((bag) =>
      bag.cert ? pki.certificateToPem(bag.cert) : toPem('CERTIFICATE', der(bag.asn1)),
    ),
    keys: ofType('keyBag', 'pkcs8ShroudedKeyBag').map((bag) =>
      bag.key ? pki.privateKeyToPem(bag.key) : toPem('PRIVATE KEY', der(bag.asn1)),
    ),
  };
}

function toPem(label: string, der: Buffer): string {
  const lines = der.toString('base64').replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN ${label}-----\n${lines}-----END ${label}-----\n`;
}
