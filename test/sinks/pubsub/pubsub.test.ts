import { generateKeyPairSync, hash } from 'node:crypto';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { endpointOf } from '../../../sinks/pubsub/publisher.js';
import { startProxy } from '../../../tools/servers/proxy.js';
import { PUBSUB_PROJECT, startPubsub } from '../../../tools/servers/pubsub.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { change, NO_KEY, rowOf, rows, TOMBSTONE } from '../../engine/harness.js';
import { deadLetterFile, deliverAll, header, textKey } from '../cloud.js';

// gRPC reads the variable as it loads, and the file when it first needs it.
const authorities = await vi.hoisted(async () => {
  const { tempDir } = await import('../../../tools/support/cleanup.js');
  return (process.env.GRPC_DEFAULT_SSL_ROOTS_FILE_PATH = `${tempDir('roots')}/roots.pem`);
});

const [INVALID_ARGUMENT, DEADLINE_EXCEEDED, PERMISSION_DENIED] = [3, 4, 7];
let emulator;
let topics = 0;

beforeAll(async () => {
  emulator = await startPubsub();
  fs.writeFileSync(authorities, emulator.certificate);
});
afterAll(() => emulator.stop());

async function newTopic() {
  const topic = `shop.t${topics++}`;
  await emulator.createTopic(topic);
  return topic;
}

function deliver(topic, list, options = {}, others = {}) {
  const all = { 'project.id': PUBSUB_PROJECT, address: emulator.address, ...options };
  const changes = list.map((row) => change({ topic, ...row }));
  return deliverAll('pubsub', all, changes, others);
}

async function published(list, options) {
  const topic = await newTopic();
  expect(await deliver(topic, list, options)).toBeUndefined();
  return { messages: await emulator.messages(topic), ...(await emulator.counts(topic)) };
}

test("sends a key's changes together, a thousand at most", async () => {
  const sent = rows(0, 1100, 1);
  const { messages, requests } = await published(sent, { 'batch.element.count.threshold': 5000 });
  expect(messages.map(rowOf)).toEqual(sent);
  expect(requests).toBe(2);
});

test('keeps all records in order under a fixed ordering key', async () => {
  const { messages, requests } = await published(rows(0, 50), { 'ordering.key': 'all' });
  expect(messages.map(rowOf)).toEqual(rows(0, 50));
  expect([...new Set(messages.map(({ key }) => key)), requests]).toEqual(['all', 1]);
});

test('batches across keys when ordering is off', async () => {
  const { messages, requests } = await published(rows(0, 200), { 'ordering.enabled': false });
  expect(messages.map(({ key }) => key)).toEqual(Array(200).fill(''));
  expect(requests).toBe(4);
});

test('hashes a key over 1,024 bytes, and names a missing one', async () => {
  const [longest, tooLong] = ['é'.repeat(511), 'é'.repeat(512)];
  const list = [textKey(longest), textKey(tooLong), NO_KEY].map((key, n) => ({ id: n, n, ...key }));
  const { messages } = await published(list, { 'null.key': 'none' });
  expect(messages.sort((a, b) => rowOf(a).n - rowOf(b).n).map(({ key }) => key)).toEqual([
    `"${longest}"`,
    hash('sha256', `"${tooLong}"`),
    'none',
  ]);
});

test('marks a delete that a transform left without a value, and keeps its key', async () => {
  const deletion = { id: 1, n: 1, ...TOMBSTONE, kind: 'delete' };
  const { messages } = await published([deletion], { 'ordering.enabled': false });
  expect(messages).toEqual([
    { key: '', value: Buffer.alloc(0), headers: { '__tailrace.tombstone': '{"id":1}' } },
  ]);
});

test.each([
  [[header('big', 'x'.repeat(1023))], 'header big has 1025 bytes; the limit is 1024'],
  [[header('google', 'x')], 'not start with goog'],
  [rows(0, 101).map(({ n }) => header(`h${n}`, 'x')), 'has 101 headers; the limit is 100'],
])('stops at headers that cannot be attributes, before what follows: %#', async (headers, why) => {
  const topic = await newTopic();
  const error = await deliver(topic, rows(0, 3, 1).with(1, { id: 0, n: 1, headers }));
  expect(error.message).toContain(why);
  expect((await emulator.messages(topic)).map(rowOf)).toEqual(rows(0, 1));
});

test('finds the one message that the service calls invalid, and does not quote it', async () => {
  const topic = await newTopic();
  await emulator.fail(topic, { code: INVALID_ARGUMENT, containing: 'poison' });
  const letters = deadLetterFile();
  const list = rows(0, 9, 1).with(5, { id: 0, n: 5, note: 'poison' });
  expect(await deliver(topic, list, {}, letters.properties)).toBeUndefined();
  expect((await emulator.messages(topic)).map(rowOf)).toEqual(list.toSpliced(5, 1));
  expect(letters.read().map(({ reason }) => reason)).toEqual([
    expect.stringMatching(/finds it invalid \(Refused on request\)$/),
  ]);
});

test('stops without a dead letter where publishing is not allowed', async () => {
  const topic = await newTopic();
  await emulator.fail(topic, { code: PERMISSION_DENIED });
  const letters = deadLetterFile();
  const error = await deliver(topic, rows(0, 1), {}, letters.properties);
  expect(error.message).toContain('roles/pubsub.publisher');
  expect(letters.read()).toEqual([]);
});

test.each([
  ['shop.absent', 'update', 'topics/shop.absent does not exist'],
  ['shop', 'ddl', 'include.schema.changes=false'],
  ['heartbeats', 'heartbeat', 'heartbeat.interval.ms=0'],
  ['__debezium-heartbeat.shop', 'heartbeat', 'starts with a letter'],
])('says what to do about the missing topic %s', async (topic, kind, remedy) => {
  const { message } = await deliver(topic, [{ id: 1, n: 1, kind }]);
  expect(message).toContain(remedy);
  expect(message).toContain('tailrace.delivery.default.destination');
});

test('falls back on the default destination', async () => {
  const topic = await newTopic();
  const fallback = { 'tailrace.delivery.default.destination': topic };
  expect(await deliver('shop.absent', rows(0, 4, 1), {}, fallback)).toBeUndefined();
  expect((await emulator.messages(topic)).map(rowOf)).toEqual(rows(0, 4, 1));
});

test('opens a new connection when a request gets no answer in time', async () => {
  const topic = await newTopic();
  const proxy = await startProxy(emulator.port);
  onTestFinished(proxy.stop);
  await emulator.fail(topic, { code: DEADLINE_EXCEEDED, times: 1 });
  const connect = vi.spyOn(net, 'connect');
  onTestFinished(() => connect.mockRestore());
  const options = { address: `${LOOPBACK}:${proxy.port}`, concurrency: 1 };
  expect(await deliver(topic, rows(0, 2), options)).toBeUndefined();
  // The proxy makes one connection for each of the sink's.
  expect(connect.mock.calls.filter(([to]) => to.port === emulator.port)).toHaveLength(2);
  expect((await emulator.messages(topic)).map(rowOf)).toEqual(rows(0, 2));
});

test('compresses the requests that reach the threshold', async () => {
  const list = rows(0, 3).with(1, { id: 1, n: 1, note: 'x'.repeat(1000) });
  const counts = await published(list, { 'compression.threshold.bytes': 1000 });
  expect(counts).toMatchObject({ stored: 3, compressed: 1 });
});

test("accepts the Java publisher's keys", async () => {
  const options = { 'flowcontrol.enabled': true, 'concurrency.threads': 2 };
  expect(await published(rows(0, 1), options)).toMatchObject({ stored: 1 });
});

test("a region selects that region's endpoint, unless an emulator is named", () => {
  const region = 'europe-west1';
  expect(endpointOf({ region })).toEqual({
    servicePath: 'europe-west1-pubsub.googleapis.com',
    port: 443,
  });
  expect(endpointOf({ region, address: '[::1]:8085' })).toMatchObject({ servicePath: '[::1]' });
  expect(endpointOf({})).toEqual({});
});

const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });

/** A service account signs its own tokens, so no other host is asked. */
function deliverAs(account, topic) {
  const file = path.join(tempDir('account'), 'key.json');
  const key = {
    type: 'service_account',
    project_id: PUBSUB_PROJECT,
    client_email: `${account}@example.invalid`,
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
  if (account) fs.writeFileSync(file, JSON.stringify(key));
  vi.stubEnv('GOOGLE_APPLICATION_CREDENTIALS', file);
  const endpoint = emulator.secureAddress;
  return deliver(topic, rows(0, 5), { address: undefined, endpoint, concurrency: 200 });
}

test('publishes over TLS as a service account', async () => {
  const topic = await newTopic();
  expect(await deliverAs('tailrace', topic)).toBeUndefined();
  expect(await emulator.counts(topic)).toMatchObject({ stored: 5 });
});

test.each([
  ['stranger', 'Pub/Sub refused the credentials'],
  ['', 'GOOGLE_APPLICATION_CREDENTIALS'],
])('does not start with wrong or missing credentials: %s', async (account, problem) => {
  await expect(deliverAs(account, 'shop.absent')).rejects.toThrow(problem);
});
