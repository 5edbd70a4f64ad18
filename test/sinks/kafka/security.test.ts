import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import kafkajs from 'kafkajs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { FatalError, readKeyStore } from '../../../src/index.js';
import { loopbackCertificates } from '../../../tools/servers/certificates.js';
import { startKafka } from '../../../tools/servers/kafka.js';
import { until } from '../../../tools/support/until.js';
import { createTopic, deliver, numbered, openSink, readTopic } from './harness.js';
import { startKafkaProxy } from './kafka-proxy.js';

const MODULES = 'org.apache.kafka.common.security';

let cluster;
let certificates;
beforeAll(async () => {
  certificates = await loopbackCertificates();
  cluster = await startKafka({
    secure: true,
    config: {
      'listener.name.ssl.ssl.client.auth': 'required',
      'listener.name.sasl_plaintext.sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,OAUTHBEARER',
      'listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config': `${MODULES}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
      'listener.name.sasl_plaintext.oauthbearer.connections.max.reauth.ms': 1000,
      'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
      'allow.everyone.if.no.acl.found': true,
      'super.users': 'User:ANONYMOUS',
    },
  });
});
afterAll(() => cluster?.stop());

async function storedBy(sink, topic = randomUUID()) {
  await deliver(sink, numbered(topic, 0, 3));
  return (await readTopic(cluster, topic)).map(({ value }) => value).join();
}

async function fatal(attempt) {
  const error = await attempt.catch((thrown) => thrown);
  expect(error).toBeInstanceOf(FatalError);
  return error.message;
}

const sasl = (mechanism, password = cluster.secure.password) => ({
  'security.protocol': 'SASL_PLAINTEXT',
  'sasl.mechanism': mechanism,
  'sasl.jaas.config': `${MODULES}.plain.PlainLoginModule required username="${cluster.secure.username}" password="${password}";`,
});
const trusting = () => ({ 'ssl.truststore.location': certificates.caFile });

describe('TLS', () => {
  test('with a client certificate from a key store, and chosen cipher suites', async () => {
    const sink = await openSink(cluster.secure.ssl, {
      'security.protocol': 'SSL',
      ...trusting(),
      'ssl.keystore.location': certificates.keyStore,
      'ssl.keystore.password': certificates.keyStorePassword,
      'ssl.cipher.suites': 'TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256',
    });
    expect(await storedBy(sink)).toBe('0,1,2');
  });

  test('with inline PEM that has lost its line breaks', async () => {
    const { key, cert } = await readKeyStore(certificates.keyStore, certificates.keyStorePassword);
    const sink = await openSink(cluster.secure.ssl, {
      'security.protocol': 'SSL',
      'ssl.truststore.certificates': readFileSync(certificates.caFile, 'utf8').replace(/\s+/g, ' '),
      'ssl.keystore.key': key.replaceAll('\n', ''),
      'ssl.keystore.certificate.chain': cert,
      'ssl.endpoint.identification.algorithm': '',
    });
    expect(await storedBy(sink)).toBe('0,1,2');
  });

  test('fails at once for an unknown authority, or the wrong kind of listener', async () => {
    const { ssl } = cluster.secure;
    expect(await fatal(openSink(ssl, { 'security.protocol': 'SSL' }))).toMatch(
      /TLS.*certificate.*ssl.truststore/,
    );
    const anonymous = { 'security.protocol': 'SSL', ...trusting() };
    expect(await fatal(openSink(ssl, anonymous))).toMatch(/security.protocol/);
    expect(await fatal(openSink(cluster.bootstrap, anonymous))).toMatch(/security.protocol/);
    expect(await fatal(openSink(ssl))).toMatch(/security.protocol/);
    expect(await fatal(openSink(cluster.secure.saslPlaintext))).toMatch(/security.protocol/);
  });
});

describe.each(['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512'])('%s', (mechanism) => {
  const overTls = (password?) => ({
    ...sasl(mechanism, password),
    ...trusting(),
    'security.protocol': 'SASL_SSL',
  });

  test('logs in', async () => {
    expect(await storedBy(await openSink(cluster.secure.saslSsl, overTls()))).toBe('0,1,2');
  });

  test('names the setting, and not the password, when that is wrong', async () => {
    const problem = await fatal(openSink(cluster.secure.saslSsl, overTls('mistyped-9')));
    expect(problem).toMatch(/refused the .* login.*sasl.jaas.config/);
    expect(problem).not.toContain('mistyped-9');
  });
});

describe('OAUTHBEARER', () => {
  const unsignedToken = (claims) =>
    [{ alg: 'none' }, claims]
      .map((part) => `${Buffer.from(JSON.stringify(part)).toString('base64url')}.`)
      .join('');

  async function withEndpoint(secret, claims = { sub: 'app', exp: Date.now() / 1000 + 3600 }) {
    const bodies = [];
    const server = http.createServer((request, response) => {
      void text(request).then((body) => {
        bodies.push(body);
        const isKnown = request.headers.authorization === `Basic ${btoa('app:right-secret')}`;
        response.writeHead(isKnown ? 200 : 401);
        response.end(JSON.stringify(isKnown ? { access_token: unsignedToken(claims) } : {}));
      });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const opening = openSink(cluster.secure.saslPlaintext, {
      'security.protocol': 'SASL_PLAINTEXT',
      'sasl.mechanism': 'OAUTHBEARER',
      'sasl.login.callback.handler.class': `${MODULES}.oauthbearer.OAuthBearerLoginCallbackHandler`,
      'sasl.oauthbearer.token.endpoint.url': `http://127.0.0.1:${(server.address() as AddressInfo).port}/token`,
      'sasl.jaas.config': `${MODULES}.oauthbearer.OAuthBearerLoginModule required clientId='app' clientSecret='${secret}' scope='kafka write' extension_cluster='c1';`,
    });
    return { opening, bodies };
  }

  test('takes a new token before each session ends', async () => {
    const { opening, bodies } = await withEndpoint('right-secret');
    const [sink, topic] = [await opening, await createTopic(cluster)];
    let sent = 0;
    await until('a third session', async () => {
      await deliver(sink, numbered(topic, sent++, 1));
      return bodies.length >= 3;
    });
    expect(bodies[0]).toBe('grant_type=client_credentials&scope=kafka+write');
    expect(await readTopic(cluster, topic)).toHaveLength(sent);
  });

  test('stops at a wrong secret, and at a token that the broker refuses', async () => {
    expect(await fatal((await withEndpoint('wrong')).opening)).toMatch(/HTTP 401.*secret/);
    const { opening } = await withEndpoint('right-secret', { sub: 'app', exp: 1 });
    expect(await fatal(opening)).toMatch(/token was refused.*invalid_token/);
  });

  test('carries a signed request for MSK IAM, which only MSK can verify', async () => {
    onTestFinished(() => void vi.unstubAllEnvs());
    const env = {
      AWS_PROFILE: undefined,
      AWS_ACCESS_KEY_ID: 'DUMMY',
      AWS_SECRET_ACCESS_KEY: 'dummy',
      AWS_REGION: 'eu-west-1',
      AWS_ENDPOINT_URL: 'http://127.0.0.1:1',
      AWS_EC2_METADATA_DISABLED: 'true',
      METADATA_SERVER_DETECTION: 'none',
    };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const proxy = await startKafkaProxy(cluster.secure.saslPlaintext);
    await fatal(
      openSink(proxy.bootstrap, {
        'security.protocol': 'SASL_PLAINTEXT',
        'sasl.mechanism': 'AWS_MSK_IAM',
        'sasl.jaas.config': 'software.amazon.msk.auth.iam.IAMLoginModule required;',
        'sasl.client.callback.handler.class':
          'software.amazon.msk.auth.iam.IAMClientCallbackHandler',
      }),
    );
    const [, token] = /auth=Bearer ([\w-]+)/.exec(proxy.requests.join());
    const { host, searchParams } = new URL(Buffer.from(token, 'base64url').toString());
    expect([host, searchParams.get('Action')]).toEqual([
      'kafka.eu-west-1.amazonaws.com',
      'kafka-cluster:Connect',
    ]);
    expect(searchParams.get('X-Amz-Credential')).toMatch(/^DUMMY\/\d+\/eu-west-1\/kafka-cluster/);
  });
});

describe('authorisation', () => {
  const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;

  async function allowOnly(operation, resourceType, resourceName) {
    const acl = {
      resourceType,
      resourceName,
      resourcePatternType: ResourcePatternTypes.LITERAL,
      principal: `User:${cluster.secure.username}`,
      host: '*',
      operation,
      permissionType: AclPermissionTypes.ALLOW,
    };
    await cluster.admin.createAcls({ acl: [acl] });
    await until('the ACL', async () => (await cluster.admin.describeAcls(acl)).resources.length);
  }

  test('to write is named when it is missing', async () => {
    const topic = await createTopic(cluster);
    await allowOnly(AclOperationTypes.READ, AclResourceTypes.TOPIC, topic);
    const sink = await openSink(cluster.secure.saslPlaintext, sasl('PLAIN'));
    expect(await fatal(storedBy(sink, topic))).toMatch(/TOPIC_AUTHORIZATION_FAILED.*Grant.*Write/);
  });

  test('to create is named when it is missing', async () => {
    const topic = randomUUID();
    await allowOnly(AclOperationTypes.WRITE, AclResourceTypes.TOPIC, topic);
    await allowOnly(AclOperationTypes.DESCRIBE, AclResourceTypes.CLUSTER, 'kafka-cluster');
    const sink = await openSink(cluster.secure.saslPlaintext, sasl('PLAIN'));
    expect((await deliver(sink, numbered(topic, 0, 1))).at(-1)).toMatchObject({
      verdict: 'no-destination',
      reason: expect.stringContaining('grant of Create'),
    });
  });
});

test('a topic is auto-created where the request to create it is forbidden', async () => {
  const proxy = await startKafkaProxy(cluster.bootstrap);
  proxy.forbidsCreation = true;
  expect(await storedBy(await openSink(proxy.bootstrap))).toBe('0,1,2');
});
