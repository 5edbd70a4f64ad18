import { hash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { REGION, useDummyCredentials } from '../../../tools/servers/aws/front.js';
import { startMoto } from '../../../tools/servers/moto.js';
import { change, rowOf, rows, TOMBSTONE } from '../../engine/harness.js';
import { deadLetterFile, deliverAll, header, textKey } from '../cloud.js';
import { faultsIn } from '../conformance/history.js';

let moto;
let queues = 0;

beforeAll(async () => {
  useDummyCredentials();
  moto = await startMoto('sqs');
});
afterAll(() => moto.stop());

function deliverTo(url, list, options = {}, others = {}) {
  const all = { region: REGION, endpoint: moto.endpoint, 'queue.url': url, ...options };
  return deliverAll('sqs', all, list.map(change), others);
}

async function newQueue(suffix = '.fifo', settings = {}) {
  const name = `q${queues++}${suffix}`;
  const url = await moto.createQueue(name, settings);
  return {
    url,
    counts: moto.counts(name),
    fail: (fault) => moto.fail(name, fault),
    async deliver(...args) {
      expect(await deliverTo(url, ...args)).toBeUndefined();
      return moto.messages(name);
    },
  };
}

test('keeps commit order across keys and tables in the one group, ten to a request', async () => {
  const queue = await newQueue();
  const list = [0, 1, 0, 2, 3, 4, 5, 6, 7, 8, ...Array.from({ length: 10 }, (_, i) => i)].map(
    (id, n) => ({ id, n, topic: n < 15 ? 't.a' : 't.b' }),
  );
  const messages = await queue.deliver(list);
  expect(messages.map((message) => rowOf(message).n)).toEqual(list.map(({ n }) => n));
  expect(new Set(messages.map(({ group }) => group))).toEqual(new Set(['cdc-group']));
  expect(queue.counts.requests).toBe(3);
});

test('keeps each key in order in the one group when entries are refused', async () => {
  const queue = await newQueue();
  queue.fail({ code: 'InternalError', every: 3, times: 4 });
  const messages = await queue.deliver(rows(0, 20, 4));
  expect(queue.counts.refused).toBe(4);
  expect(faultsIn(messages.map(rowOf), rows(0, 20, 4))).toEqual([]);
});

test('gives each key a group on request, hashed if it cannot be one', async () => {
  const queue = await newQueue();
  const list = [{}, textKey('a b')].map((key, n) => ({ id: 1, n, topic: 't.a', ...key }));
  const messages = await queue.deliver(list, { 'fifo.message.group.per.key': true });
  expect(messages.map(({ group }) => group).sort()).toEqual(
    ['t.a:{"id":1}', hash('sha256', 't.a:"a b"')].sort(),
  );
});

test('repeats nothing when a reply is lost, and drops no change that equals another', async () => {
  const queue = await newQueue('.fifo', { ContentBasedDeduplication: 'true' });
  queue.fail({ code: '', hits: 'replies', times: 1 });
  const list = [0, 1, 0].map((n) => ({ id: 1, n }));
  expect((await queue.deliver(list)).map(rowOf)).toEqual(list);
  expect(queue.counts.stored).toBe(4);
});

test('de-duplicates a replay only by a header that is named', async () => {
  const ids = { 'tailrace.delivery.id.header': 'change' };
  for (const [options, total] of [
    [{}, 4],
    [{ 'fifo.message.dedup.id.header': 'change' }, 2],
  ]) {
    const queue = await newQueue();
    await deliverTo(queue.url, rows(0, 2), options, ids);
    expect(await deliverTo(queue.url, rows(0, 2), options, ids)).toBeUndefined();
    expect(await queue.deliver([])).toHaveLength(total);
  }
});

test('sends no ids to a standard queue, and needs no permission but to send', async () => {
  const queue = await newQueue('');
  const messages = await queue.deliver(rows(0, 3), { 'credentials.profile': 'write-only' });
  expect(faultsIn(messages.map(rowOf), rows(0, 3))).toEqual([]);
  expect(messages[0]).toMatchObject({ group: undefined, deduplicationId: undefined, headers: {} });
});

test('marks a delete that a transform left without a value, and keeps its key', async () => {
  const queue = await newQueue();
  expect(await queue.deliver([{ id: 1, n: 1, ...TOMBSTONE, kind: 'delete' }])).toMatchObject([
    { value: 'null', headers: { '__tailrace.tombstone': '{"id":1}' } },
  ]);
});

test('escapes in JSON what SQS does not take', async () => {
  const note = '\0\ufffe\uffff';
  const [{ value }] = await (await newQueue()).deliver([{ id: 1, n: 1, note }]);
  expect(JSON.parse(value).after.note).toBe(note);
});

test.each(['', 'a\0b'])('sends the text %j as a JSON string, and says so', async (text) => {
  const valueConverter = {
    format: { content: 'text', mediaType: 'text/plain' },
    encoderFor: () => (_value, out) => (out.text(text), true),
  };
  expect(await (await newQueue()).deliver(rows(0, 1), {}, { valueConverter })).toMatchObject([
    { value: JSON.stringify(text), headers: { '__tailrace.encoding': 'json' } },
  ]);
});

test('gathers in one attribute the headers that cannot have their own', async () => {
  const names = ['AWS.x', 'a b', ...rows(0, 11).map(({ n }) => `h${n}`)];
  const headers = names.map((name) => header(name, name));
  const [message] = await (await newQueue()).deliver([{ id: 1, n: 1, headers }]);
  const { '__tailrace.headers': rest, ...own } = message.headers;
  expect(Object.keys(own)).toHaveLength(9);
  expect({ ...own, ...JSON.parse(rest) }).toEqual(
    Object.fromEntries(names.map((name) => [name, `"${name}"`])),
  );
});

test("sets aside what is over the queue's own limit, and names it", async () => {
  const queue = await newQueue();
  const message = 'Message must be shorter than 1024 bytes.';
  queue.fail({ code: 'InvalidParameterValue', message, containing: 'large' });
  const letters = deadLetterFile();
  const list = rows(0, 4, 2).with(1, { id: 1, n: 1, note: 'large' });
  expect((await queue.deliver(list, {}, letters.properties)).map(rowOf)).toEqual(
    list.toSpliced(1, 1),
  );
  expect(letters.read()).toMatchObject([{ reason: expect.stringContaining('(1024 bytes)') }]);
});

test('does not start without its queue', async () => {
  const { url } = await newQueue('');
  await expect(deliverTo(`${url}x`, [])).rejects.toThrow(`The queue ${url}x does not exist`);
  const error = await deliverTo(`${url}x`, rows(0, 1), { 'credentials.profile': 'write-only' });
  expect(error.message).toMatch(/has no destination .* does not exist/);
});
