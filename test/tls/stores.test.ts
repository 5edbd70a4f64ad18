import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import tls from 'node:tls';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { FatalError, readKeyStore, readTrustStore } from '../../src/index.js';
import { jdkProgram, QUICK_JVM } from '../../tools/install/java.js';
import { run } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';

const STORE = 'store-password';
const KEY = 'key-password';
const dir = tempDir('stores');
const at = (name) => path.join(dir, name);

// An RSA authority signs an EC and an RSA key, as Node and Java treat the two differently.
beforeAll(async () => {
  const program = await jdkProgram('keytool');
  const jvm = QUICK_JVM.map((flag) => `-J${flag}`);
  const keytool = (args) =>
    run([program, ...jvm, ...args.split(' '), '-noprompt', '-storepass', STORE], { cwd: dir });
  const pair = '-genkeypair -keystore all.p12 -startdate -1d';
  await keytool(`${pair} -alias ca -keyalg RSA -keysize 2048 -dname CN=ca -ext bc:c`);
  const leaf = `${pair} -signer ca -dname CN=localhost -ext san=dns:localhost`;
  await keytool(`${leaf} -alias ec -keyalg EC`);
  await keytool(`${leaf} -alias rsa -keyalg RSA -keysize 2048`);
  await keytool('-exportcert -keystore all.p12 -alias ca -rfc -file ca.pem');

  const copy = `-importkeystore -srckeystore all.p12 -srcstorepass ${STORE} -srcalias`;
  const trust = '-importcert -file ca.pem -keystore';
  const legacy = '-J-Dkeystore.pkcs12.legacy';
  await Promise.all(
    [
      `${copy} ec -destkeystore ec.p12`,
      `${copy} rsa -destkeystore legacy.p12 ${legacy}`,
      `${copy} ec -destkeystore ec.jks -deststoretype JKS -destkeypass ${KEY}`,
      `${copy} rsa -destkeystore rsa.jks -deststoretype JKS`,
      `${trust} trust.p12`,
      `${trust} trust.jks -storetype JKS`,
    ].map(keytool),
  );

  const { key, cert } = await readKeyStore(at('ec.p12'), STORE);
  const cipher = { type: 'pkcs8', format: 'pem', cipher: 'aes-256-cbc', passphrase: KEY };
  const [own, issuer] = cert.split(/(?=-----BEGIN)/);
  fs.writeFileSync(at('key.pem'), `\uFEFF${issuer}${key}${own}`.replaceAll('\n', '\r\n'));
  fs.writeFileSync(at('locked.pem'), createPrivateKey(key).export(cipher) + cert);
  fs.writeFileSync(at('leaf.pem'), own);
  fs.writeFileSync(at('unmatched.pem'), key + issuer);
  fs.writeFileSync(at('text'), 'hello');
  for (const name of ['trust.jks', 'trust.p12']) {
    fs.writeFileSync(at(`cut-${name}`), fs.readFileSync(at(name)).subarray(0, 200));
  }
});

/** Whether each side accepted the other's certificate. */
async function handshake(keyStore, trustStore) {
  const options = { ...keyStore, ...trustStore, rejectUnauthorized: false };
  const server = tls.createServer({ ...options, requestCert: true }).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  const { port } = server.address();
  const client = tls.connect({ ...options, port, host: '127.0.0.1', servername: 'localhost' });
  const [[peer]] = await Promise.all([
    once(server, 'secureConnection'),
    once(client, 'secureConnect'),
  ]);
  const accepted = [client.authorized, peer.authorized];
  client.end();
  peer.resume();
  return accepted;
}

test.each([
  [
    ['ec.p12', STORE],
    ['trust.p12', STORE],
  ],
  [
    ['legacy.p12', STORE],
    ['trust.jks', STORE],
  ],
  [['ec.jks', STORE, KEY], ['trust.jks']],
  [['rsa.jks', STORE], ['ca.pem']],
  [['key.pem'], ['ec.jks', STORE]],
  [
    ['locked.pem', undefined, KEY],
    ['legacy.p12', STORE],
  ],
])('%j and %j make a mutual handshake', async ([keys, ...passwords], [trust, password]) => {
  const keyStore = await readKeyStore(at(keys), ...passwords);
  expect(keyStore.cert.match(/BEGIN/g)).toHaveLength(2);
  const trustStore = await readTrustStore(at(trust), password);
  expect(await handshake(keyStore, trustStore)).toEqual([true, true]);
});

test('a pinned certificate is trusted without its issuer, and no other is', async () => {
  const pinned = await readTrustStore(at('leaf.pem'));
  const [client] = await handshake(await readKeyStore(at('ec.p12'), STORE), pinned);
  expect(client).toBe(true);
  const other = await readKeyStore(at('rsa.jks'), STORE);
  expect(await handshake(other, pinned)).toEqual([false, false]);
});

test.each([
  [readTrustStore, ['passwords/none'], 'ENOENT'],
  [readTrustStore, ['text'], 'not a PEM, PKCS12 or JKS file'],
  [readTrustStore, ['cut-trust.jks', STORE], 'damaged'],
  [readTrustStore, ['cut-trust.p12', STORE], 'damaged'],
  [readTrustStore, ['trust.p12', 'hunter2'], 'password is wrong'],
  [readTrustStore, ['trust.p12'], 'password is wrong'],
  [readTrustStore, ['trust.jks', 'hunter2'], 'password is wrong'],
  [readKeyStore, ['ec.jks', STORE, 'hunter2'], 'password is wrong'],
  [readKeyStore, ['locked.pem'], 'password is wrong'],
  [readKeyStore, ['trust.p12', STORE], 'no private key'],
  [readKeyStore, ['unmatched.pem'], 'no certificate for its private key'],
])('%# %o %j says: %s', async (read, [name, ...passwords], reason) => {
  const error = await read(at(name), ...passwords).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(FatalError);
  expect(error.message).toContain(name);
  expect(error.message).toContain(reason);
  expect(error.message).not.toContain('hunter2');
});
