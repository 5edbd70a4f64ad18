import fs from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { loopbackCertificates } from '../../tools/servers/certificates.js';
import { run } from '../../tools/support/child.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { changesOf, createItems, Deployment, insertItems, printed } from './harness.js';
import { PLAIN, useMysql } from './harness.js';

describe('a server with TLS', () => {
  const mysql = useMysql();
  const dir = tempDir('certificates');
  const file = (name) => path.join(dir, name);
  const trusting = (mode, host = '127.0.0.1', truststore = file('ca.pem')) => ({
    'database.ssl.mode': mode,
    'database.hostname': host,
    'database.ssl.truststore': truststore,
  });

  beforeAll(async () => {
    const issue = (name, more) => {
      const args = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name} -keyout ${name}.key -out ${name}.pem ${more}`;
      return run(['openssl', ...args.trim().split(' ')], { cwd: dir });
    };
    const signed = '-CA ca.pem -CAkey ca.key -addext subjectAltName=';
    await issue('ca', '');
    await issue('by-name', `${signed}DNS:localhost`);
    await issue('by-address', `${signed}IP:127.0.0.1`);
    await issue('client', `${signed}DNS:client`);
    fs.appendFileSync(file('client.pem'), fs.readFileSync(file('client.key')));
  });

  const present = (name) =>
    mysql.sql(`SET GLOBAL ssl_ca = '${file('ca.pem')}', GLOBAL ssl_cert = '${file(`${name}.pem`)}',
      GLOBAL ssl_key = '${file(`${name}.key`)}'; ALTER INSTANCE RELOAD TLS`);

  /** Proves both the query and the binlog connections, and returns the log. */
  async function capture(properties) {
    await mysql.shop(`DROP TABLE IF EXISTS items; ${createItems()} ${insertItems(1, 1)}`);
    const gateway = await new Deployment(mysql).stream(properties);
    await mysql.shop(insertItems(2, 2));
    await printed(gateway, 2);
    await gateway.kill();
    expect(changesOf(gateway.records())).toEqual(['r1', 'c2']);
    return gateway.stderr;
  }

  const refusal = (properties) => new Deployment(mysql).refusal(properties);

  test('every connection has TLS by default and when required, and none when disabled', async () => {
    expect(await capture(PLAIN)).toContain('without TLS');
    await mysql.sql('ALTER USER capture REQUIRE SSL');
    onTestFinished(() => mysql.sql('ALTER USER capture REQUIRE NONE'));
    expect(await capture({})).toContain('over TLS');
    expect(await capture({ 'database.ssl.mode': 'required' })).toContain('over TLS');
  });

  test('a server that demands TLS says so to a gateway that has it disabled', async () => {
    const root = await mysql.connect();
    await root.query('SET GLOBAL require_secure_transport = ON');
    onTestFinished(() => root.query('SET GLOBAL require_secure_transport = OFF'));
    expect(await refusal(PLAIN)).toMatch(/only connections with TLS.*database\.ssl\.mode/);
  });

  test('verify_ca checks the authority and not the name', async () => {
    await present('by-name');
    expect(await capture(trusting('verify_ca'))).toContain('over TLS');
    const { caFile } = await loopbackCertificates();
    expect(await refusal(trusting('verify_ca', '127.0.0.1', caFile))).toContain('not trusted');
    expect(await refusal({ 'database.ssl.mode': 'verify_ca' })).toContain('ssl.truststore');
  });

  test('verify_identity does not take a certificate for localhost as one for an address', async () => {
    await present('by-name');
    expect(await capture(trusting('verify_identity', 'localhost'))).toContain('over TLS');
    expect(await refusal(trusting('verify_identity'))).toMatch(/not trusted.*127\.0\.0\.1/);
  });

  test('verify_identity accepts a certificate for the address, at that address only', async () => {
    await present('by-address');
    expect(await capture(trusting('verify_identity'))).toContain('over TLS');
    expect(await refusal(trusting('verify_identity', 'localhost'))).toContain('not trusted');
  });

  test('a key store supplies the client certificate', async () => {
    await present('by-name');
    await mysql.sql('ALTER USER capture REQUIRE X509');
    onTestFinished(() => mysql.sql('ALTER USER capture REQUIRE NONE'));
    expect(await refusal({})).toContain('does not let capture in');
    expect(await capture({ 'database.ssl.keystore': file('client.pem') })).toContain('over TLS');
  });
});

describe('a server without TLS', () => {
  const mysql = useMysql({ version: 'mariadb-10.11' });

  test('is used by default, and refused when TLS is demanded', async () => {
    const deployment = new Deployment(mysql);
    const error = await deployment.refusal({ 'database.ssl.mode': 'required' });
    expect(error).toContain('does not offer TLS');
    await mysql.shop(createItems());
    const gateway = await deployment.stream();
    await mysql.shop(insertItems(1, 1));
    await printed(gateway, 1);
    expect(gateway.stderr).toContain('without TLS');
  });
});
