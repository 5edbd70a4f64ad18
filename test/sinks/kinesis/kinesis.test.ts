import { hash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { REGION, useDummyCredentials } from '../../../tools/servers/aws/front.js';
import { startKinesis } from '../../../tools/servers/kinesis.js';
import { change, NO_KEY, rowOf, rows } from '../../engine/harness.js';
import { deadLetterFile, deliverAll, textKey } from '../cloud.js';
import { faultsIn } from '../conformance/history.js';

const THROTTLED = 'ProvisionedThroughputExceededException';
let kinesis;
let streams = 0;

beforeAll(async () => {
  useDummyCredentials();
  kinesis = await startKinesis();
});
afterAll(() => kinesis.stop());

async function newStream(reported) {
  const stream = `shop.s${streams++}`;
  await kinesis.createStream(stream, reported);
  return stream;
}

function deliver(topic, list, options = {}, others = {}) {
  const all = { region: REGION, endpoint: kinesis.endpoint, ...options };
  const changes = list.map((row) => change({ topic, ...row }));
  return deliverAll('kinesis', all, changes, others);
}

const stored = async (stream) => (await kinesis.records(stream)).map(rowOf);

test('fills requests, with each key once in each', async () => {
  const stream = await newStream();
  const sent = rows(0, 1200, 600);
  expect(await deliver(stream, sent, { concurrency: 1 })).toBeUndefined();
  expect(faultsIn(await stored(stream), sent)).toEqual([]);
  expect(kinesis.counts(stream).requests).toBe(4);
});

test.each([
  ['throttled records', { code: THROTTLED, every: 2, times: 30 }],
  ['internal failures', { code: 'InternalFailure', every: 3, times: 10 }],
  ['throttled requests', { code: THROTTLED, hits: 'requests', every: 2, times: 3 }],
  ['a disabled key', { code: 'KMSDisabledException', hits: 'requests', times: 2 }],
])('resends %s, and nothing else, before the next change of their keys', async (_what, fault) => {
  const stream = await newStream();
  kinesis.fail(stream, fault);
  const sent = rows(0, 60, 12);
  expect(await deliver(stream, sent, { concurrency: 2 })).toBeUndefined();
  expect(kinesis.counts(stream).refused).toBe(fault.times);
  expect(faultsIn(await stored(stream), sent)).toEqual([]);
});

test('hashes a key over 256 characters, and names a missing one', async () => {
  const stream = await newStream();
  const [longest, tooLong] = ['é'.repeat(254), 'é'.repeat(255)];
  const list = [textKey(longest), textKey(tooLong), NO_KEY].map((key, n) => ({ id: n, n, ...key }));
  expect(await deliver(stream, list, { 'null.key': 'none' })).toBeUndefined();
  const records = (await kinesis.records(stream)).sort((a, b) => rowOf(a).n - rowOf(b).n);
  expect(records.map(({ key }) => key)).toEqual([
    `"${longest}"`,
    hash('sha256', `"${tooLong}"`),
    'none',
  ]);
});

test('cuts requests by bytes', async () => {
  const stream = await newStream();
  const list = rows(0, 6).map((row) => ({ ...row, note: 'x'.repeat(1e6) }));
  const roomy = { 'debezium.source.max.queue.size.in.bytes': 16e6 };
  expect(await deliver(stream, list, { concurrency: 1 }, roomy)).toBeUndefined();
  expect(kinesis.counts(stream)).toMatchObject({ stored: 6, requests: 2 });
});

test('refuses a stream that ignores partition keys', async () => {
  const stream = await newStream({ RecordDistributionStrategy: 'AUTO' });
  expect((await deliver(stream, rows(0, 2))).message).toContain('USER_PARTITION_KEY');
  expect(await stored(stream)).toEqual([]);
});

test("names the stream's own record limit", async () => {
  const stream = await newStream({ MaxRecordSizeInKiB: 1 });
  const error = await deliver(stream, [{ id: 1, n: 1, note: 'x'.repeat(1024) }]);
  expect(error.message).toContain('MaxRecordSizeInKiB (1024 bytes)');
});

test('needs no permission but to put records', async () => {
  const stream = await newStream();
  const profile = { 'credentials.profile': 'write-only' };
  expect(await deliver(stream, rows(0, 1), profile)).toBeUndefined();
  expect(await stored(stream)).toEqual(rows(0, 1));
});

test('does not fall back on other credentials when the profile is misspelt', async () => {
  const attempt = deliver('shop.absent', [], { 'credentials.profile': 'defualt' });
  await expect(attempt).rejects.toThrow(/credentials are missing.*defualt/);
});

test('stops without a dead letter where writing is not allowed', async () => {
  const stream = await newStream();
  kinesis.fail(stream, { code: 'AccessDeniedException', hits: 'requests' });
  const letters = deadLetterFile();
  const error = await deliver(stream, rows(0, 1), {}, letters.properties);
  expect(error.message).toContain(`does not allow kinesis:PutRecords on ${stream}`);
  expect(letters.read()).toEqual([]);
});

test.each([
  ['shop', 'ddl', {}, 'include.schema.changes=false'],
  ['__debezium-heartbeat.shop', 'heartbeat', {}, 'heartbeat.interval.ms=0'],
  ['shop.absent', 'update', { 'credentials.profile': 'write-only' }, 'does not exist in eu-west-1'],
  ['shop/orders', 'update', {}, 'RegexRouter'],
])('says what to do about the missing stream %s', async (stream, kind, options, remedy) => {
  const { message } = await deliver(stream, [{ id: 1, n: 1, kind }], options);
  expect(message).toContain(remedy);
  expect(message).toContain('tailrace.delivery.default.destination');
});
