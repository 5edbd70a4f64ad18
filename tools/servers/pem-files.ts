import fs from 'node:fs';
import path from 'node:path';
import { readKeyStore } from '../../src/tls/stores.js';
import { loopbackCertificates } from './certificates.js';

export interface PemFiles {
  caFile: string;
  certFile: string;
  keyFile: string;
}

/** The loopback certificate and its key, written into `dir` for a server that reads only PEM. */
export async function writePemFiles(dir: string): Promise<PemFiles> {
  const { caFile, keyStore, keyStorePassword } = await loopbackCertificates();
  const { cert, key } = await readKeyStore(keyStore, keyStorePassword);
  const [certFile, keyFile] = [path.join(dir, 'cert.pem'), path.join(dir, 'key.pem')];
  fs.writeFileSync(certFile, cert);
  fs.writeFileSync(keyFile, key);
  return { caFile, certFile, keyFile };
}
