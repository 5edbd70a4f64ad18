import { expect, onTestFinished, test } from 'vitest';
import { FatalError, optional, required, structSchema } from '../../src/index.js';
import { loopbackCertificates } from '../../tools/servers/certificates.js';
import { startRegistry } from '../../tools/servers/registry.js';
import { freePort } from '../../tools/support/ports.js';
import { convertersOf, encode } from './in-process.js';

const ORDER = structSchema({ id: required('int32') }, { name: 'shop.Order' });
const WIDER = structSchema(
  { id: required('int32'), note: optional('string') },
  { name: 'shop.Order' },
);
const BODY = '02';

async function registryFor(options?) {
  const registry = await startRegistry(options);
  onTestFinished(() => registry.stop());
  return registry;
}

async function send(properties, schema = ORDER) {
  const { value } = await convertersOf({ value: 'avro', ...properties });
  return (await encode(value, schema, { id: 1 })).toString('hex');
}

const failureOf = (sending) =>
  sending.then(
    () => expect.unreachable(),
    (error) => error,
  );

test.each([
  ['TopicNameStrategy', 'orders-value'],
  ['io.confluent.kafka.serializers.subject.RecordNameStrategy', 'shop.Order'],
  ['TopicRecordNameStrategy', 'orders-shop.Order'],
])('%s registers under %s', async (strategy, subject) => {
  const { url, subjects } = await registryFor();
  const properties = {
    'schema.registry.url': `${url}/`,
    'value.value.subject.name.strategy': strategy,
  };
  expect(await send(properties)).toBe(`0000000001${BODY}`);
  expect([...subjects.keys()]).toEqual([subject]);
});

test.each(['avro', 'protobuf'])(
  'without auto-registration, %s uses only what fits',
  async (value) => {
    const { url, subjects } = await registryFor();
    const registering = { value, 'schema.registry.url': url };
    const finding = { ...registering, 'auto.register.schemas': false };
    const latest = { ...finding, 'use.latest.version': true };
    await expect(send(finding)).rejects.toThrow(
      /No version of the subject orders-value fits.*auto.register.schemas=true/,
    );
    const sent = await send(registering);
    expect([await send(finding), await send(latest)]).toEqual([sent, sent]);
    await expect(send(latest, WIDER)).rejects.toThrow(
      'The latest version of the subject orders-value',
    );
    expect(subjects.get('orders-value')).toHaveLength(1);
  },
);

test('the latest Avro version may differ in what does not change the meaning', async () => {
  const registry = await registryFor();
  const fields = [{ name: 'id', doc: 'Ours.', type: { type: 'int', note: 1 } }];
  registry.add('other', '"int"');
  registry.add(
    'orders-value',
    JSON.stringify({ fields, name: 'Order', namespace: 'shop', type: 'record' }),
  );
  const latest = { 'auto.register.schemas': false, 'use.latest.version': true };
  expect(await send({ 'schema.registry.url': registry.url, ...latest })).toBe(`0000000002${BODY}`);
});

test('two tables whose names become one cannot share a subject', async () => {
  const { url } = await registryFor();
  const { value } = await convertersOf({
    value: 'avro',
    'schema.registry.url': url,
    'value.subject.name.strategy': 'RecordNameStrategy',
  });
  await encode(value, { ...ORDER, name: 'a-b.Value' }, { id: 1 });
  await expect(encode(value, { ...ORDER, name: 'a_b.Value' }, { id: 1 })).rejects.toThrow(
    '"a-b.Value" and "a_b.Value"',
  );
});

test('logs in by key, URL or token, and never shows the password', async () => {
  const { url } = await registryFor({ authorization: `Basic ${btoa('ann:p@ss')}` });
  const withUser = (userInfo) => ({ 'schema.registry.url': url.replace('//', `//${userInfo}@`) });
  expect(await send({ 'schema.registry.url': url, 'basic.auth.user.info': 'ann:p@ss' })).toContain(
    BODY,
  );
  expect(await send(withUser('ann:p%40ss'))).toContain(BODY);
  const denial = await failureOf(send(withUser('ann:wrong')));
  expect(denial).toBeInstanceOf(FatalError);
  expect(denial.message).toContain(`${url} denied access (HTTP 401)`);

  const other = await registryFor({ authorization: 'Bearer abc' });
  expect(await send({ 'schema.registry.url': other.url, 'bearer.auth.token': 'abc' })).toContain(
    BODY,
  );
});

test('trusts only the given authority', async () => {
  const { url } = await registryFor({ secure: true });
  const trust = {
    'schema.registry.ssl.truststore.location': (await loopbackCertificates()).caFile,
  };
  expect(await send({ 'schema.registry.url': url, ...trust })).toContain(BODY);
  const refusal = await failureOf(send({ 'schema.registry.url': url }));
  expect(refusal).toBeInstanceOf(FatalError);
  expect(refusal.message).toContain('TLS handshake');
});

test.each([
  [503, 'HTTP 503'],
  [429, 'HTTP 429'],
  ['stall', 'no answer in 200 ms'],
])('the fault %s is an outage, to be retried', async (fault, reason) => {
  const registry = await registryFor();
  registry.fault = fault;
  const timeout = fault === 'stall' && { 'http.read.timeout.ms': 200 };
  const outage = await failureOf(send({ 'schema.registry.url': registry.url, ...timeout }));
  expect(outage).not.toBeInstanceOf(FatalError);
  expect(outage.message).toContain(reason);
});

test('the next attempt goes to the next URL', async () => {
  const { url } = await registryFor();
  const urls = `http://127.0.0.1:${await freePort()}, ${url}`;
  const { value } = await convertersOf({ value: 'avro', 'schema.registry.url': urls });
  await expect(encode(value, ORDER, { id: 1 })).rejects.toThrow('ECONNREFUSED');
  expect(await encode(value, ORDER, { id: 1 })).toHaveLength(6);
});

test.each([
  ['v3', {}, '00000001', 'default/orders-value'],
  [
    'v3',
    { 'use-id': 'globalId', 'id-handler': 'io.apicurio.registry.serde.Legacy8ByteIdHandler' },
    '00000000000003e9',
    'default/orders-value',
  ],
  ['v3', { 'artifact-resolver-strategy': 'RecordIdStrategy' }, '00000001', 'shop/Order'],
  ['v2', { 'artifact.group-id': 'a b' }, '00000000000003e9', 'a b/orders-value'],
  [
    'v2',
    { 'as-confluent': true, 'use-id': 'contentId', 'headers.enabled': false },
    '00000001',
    'default/orders-value',
  ],
])('Apicurio %s with %j', async (api, options, id, artifact) => {
  const { url, subjects } = await registryFor({ authorization: `Basic ${btoa('ann:pw')}` });
  const sendWith = (more) => {
    const all = {
      url: `${url}/apis/registry/${api}`,
      'auth.username': 'ann',
      'auth.password': 'pw',
      ...options,
      ...more,
    };
    return send(
      Object.fromEntries(
        Object.entries(all).map(([key, value]) => [`value.apicurio.registry.${key}`, value]),
      ),
    );
  };
  await expect(sendWith({})).rejects.toThrow('apicurio.registry.auto-register=true');
  for (const more of [
    { 'auto-register': true, 'find-latest': true },
    {},
    { 'find-latest': true },
  ]) {
    expect(await sendWith(more)).toBe(`00${id}${BODY}`);
  }
  expect([...subjects.keys()]).toEqual([artifact]);
});
