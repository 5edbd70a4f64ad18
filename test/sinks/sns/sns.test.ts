import { hash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { plainText } from '../../../sinks/sns/plain-text.js';
import { DECIMAL_NAME, optional, PlainStruct, required, structSchema } from '../../../src/index.js';
import { REGION, useDummyCredentials } from '../../../tools/servers/aws/front.js';
import { startMoto } from '../../../tools/servers/moto.js';
import { change, NO_KEY, rowOf, rows } from '../../engine/harness.js';
import { deadLetterFile, deliverAll, header, textKey } from '../cloud.js';

const ACCOUNT = `arn:aws:sns:${REGION}:123456789012:`;
let moto;
let topics = 0;

beforeAll(async () => {
  useDummyCredentials();
  moto = await startMoto('sns');
});
afterAll(() => moto.stop());

function deliver(list, options, others) {
  const all = { region: REGION, endpoint: moto.endpoint, ...options };
  return deliverAll('sns', all, list.map(change), others);
}

async function newTopic(suffix = '.fifo') {
  const name = `t${topics++}${suffix}`;
  const arn = await moto.createTopic(name);
  const read = () => moto.messages(name);
  async function publish(list, options = {}, others = {}) {
    expect(await deliver(list, { 'topic.arn': arn, ...options }, others)).toBeUndefined();
    return read();
  }
  return { name, arn, read, publish };
}

const inOrder = (messages) => messages.toSorted((a, b) => rowOf(a).n - rowOf(b).n);

test('takes the group from the header, the key or the default, hashed if it cannot be one', async () => {
  const kinds = [
    { headers: [header('aggregateId', 'order-7')] },
    {},
    textKey('plain'),
    textKey('a b'),
    NO_KEY,
  ];
  const { publish } = await newTopic();
  const list = kinds.map((kind, n) => ({ id: n, n, ...kind }));
  const messages = await publish(list, { 'message.group.id.default': 'rest' });
  expect(inOrder(messages).map(({ group }) => group)).toEqual([
    'order-7',
    'Struct{id=1}',
    'plain',
    hash('sha256', 'a b'),
    'rest',
  ]);
});

test("keeps an aggregate's records in order when some are refused, whatever their keys", async () => {
  const { name, publish } = await newTopic();
  moto.fail(name, { code: 'Throttled', every: 2, times: 3 });
  const list = rows(0, 6).map((row) => ({ ...row, headers: [header('aggregateId', 'a')] }));
  expect((await publish(list)).map(rowOf)).toEqual(rows(0, 6));
  expect(moto.counts(name).refused).toBe(3);
});

test('takes the de-duplication id from a header', async () => {
  const { publish } = await newTopic();
  const list = [{ id: 1, n: 1, headers: [header('id', 'event-1')] }];
  const messages = await publish(list, { 'fifo.message.dedup.id.header': 'id' });
  expect(messages).toMatchObject([{ deduplicationId: 'event-1' }]);
});

test('sends a plain string and the headers as they are, whatever the formats', async () => {
  const { publish } = await newTopic('');
  const headers = [
    header('type', 'Created'),
    header('nothing', null),
    header('empty', ''),
    { name: 'count', schema: required('int64'), value: 2n ** 60n },
  ];
  const event = { id: 1, n: 1, valueSchema: required('string'), value: '{"a":1}', headers };
  const [message] = await publish([event], {}, { 'debezium.format.schemas.enable': true });
  expect(message).toEqual({
    value: '{"a":1}',
    headers: { type: 'Created', count: String(2n ** 60n), '__tailrace.headers': '{"empty":""}' },
  });
});

test('routes by a whole ARN, else by the prefix, else to the default destination', async () => {
  const [named, prefixed, fallback] = [await newTopic(''), await newTopic(''), await newTopic('')];
  const list = [named.arn, prefixed.name, 'absent'].map((topic, n) => ({ id: n, n, topic }));
  const others = { 'tailrace.delivery.default.destination': fallback.name };
  expect(await deliver(list, { 'topic.arn.prefix': ACCOUNT }, others)).toBeUndefined();
  for (const [n, { read }] of [named, prefixed, fallback].entries()) {
    expect((await read()).map(rowOf)).toEqual([{ id: n, n }]);
  }
});

test.each([
  ['t.shop.orders', 'update', 'RegexRouter'],
  ['shop', 'ddl', 'include.schema.changes=false'],
])('says what to do about the missing topic %s', async (topic, kind, remedy) => {
  const error = await deliver([{ id: 1, n: 1, topic, kind }], { 'topic.arn.prefix': ACCOUNT });
  expect(error.message).toContain(remedy);
});

test('does not start without its one topic', async () => {
  await expect(deliver([], { 'topic.arn': `${ACCOUNT}absent` })).rejects.toThrow('does not exist');
});

test.each([
  [{ code: 'AuthorizationError' }, 'does not allow sns:Publish'],
  [{ code: 'InvalidParameter', message: 'Invalid parameter: TopicArn' }, 'does not take the ARN'],
])('makes no dead letter of a fault in the setup: %j', async (fault, problem) => {
  const { name, arn } = await newTopic();
  moto.fail(name, { ...fault, hits: 'requests' });
  const letters = deadLetterFile();
  const options = { 'topic.arn': arn, 'credentials.profile': 'write-only' };
  expect((await deliver(rows(0, 1), options, letters.properties)).message).toContain(problem);
  expect(letters.read()).toEqual([]);
});

test('prints a key as Java does, but bytes the same each time', () => {
  const price = required('bytes', { name: DECIMAL_NAME, parameters: { scale: '2' } });
  const schema = structSchema({ id: required('bytes'), none: optional('string'), price });
  const key = new PlainStruct(schema, [Buffer.from('abc'), null, Buffer.from([125])]);
  expect(plainText(schema, key)).toBe('Struct{id=YWJj,price=1.25}');
});
