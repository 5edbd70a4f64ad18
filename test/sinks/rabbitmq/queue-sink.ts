import { describe, expect, test } from 'vitest';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { until } from '../../../tools/support/until.js';
import { change, NO_KEY, rowOf, rows } from '../../engine/harness.js';
import { deliver, header, newTopic, refusal, sinkProperties } from '../broker-harness.js';
import { faultsIn } from '../conformance/history.js';
import { startDelivering } from '../conformance/in-process.js';
import { cannot, describeConformance, WRONG_SECRET } from '../conformance/suite.js';
import { MAX_MESSAGE_SIZE } from './broker.js';

export function describeQueueSink(brokerOf) {
  const properties = (keys = {}) =>
    sinkProperties('rabbitmq', {
      'connection.host': LOOPBACK,
      'connection.port': brokerOf().amqpPort,
      'connection.username': brokerOf().login.username,
      'connection.password': brokerOf().login.password,
      ...keys,
    });
  const stored = async (queue) =>
    (await brokerOf().readQueue(queue)).map(({ content }) => rowOf({ value: content }));

  let proxyPort;
  describeConformance({
    sink: 'rabbitmq',
    async start(port) {
      proxyPort = port;
      return brokerOf().amqpPort;
    },
    async stop() {},
    prepare: () => properties({ 'connection.port': proxyPort }),
    read: async (topic) =>
      (await brokerOf().readQueue(topic)).map(({ content, properties }) => ({
        value: content,
        headers: properties.headers,
      })),
    encodes: {
      key: undefined,
      nullKey: undefined,
      tombstone: 'default',
      headers: { trace: '"abc"' },
    },
    binary: 'carried',
    crash: () => brokerOf().crash(),
    refusePart: cannot('a queue gets its limit when it is declared; see the full queues below'),
    oversizeBytes: MAX_MESSAGE_SIZE,
    wrongCredentials: () => properties({ 'connection.password': WRONG_SECRET }),
  });

  describe('rabbitmq', () => {
    /** An exchange and a queue bound to it, both named like a new topic. */
    async function routedTopic({ type = 'direct', key = '', binding = {}, queue = {} } = {}) {
      const topic = newTopic();
      await brokerOf().withChannel(async (channel) => {
        await channel.assertExchange(topic, type);
        await channel.assertQueue(topic, queue);
        await channel.bindQueue(topic, topic, key, binding);
      });
      return topic;
    }

    test("sends persistent messages to the topic's exchange, in commit order across keys", async () => {
      const topic = await routedTopic({ queue: { arguments: { 'x-queue-type': 'quorum' } } });
      const sent = [...rows(0, 5, 1), ...rows(5, 20, 4)];
      await deliver(properties(), topic, sent);
      expect(await stored(topic)).toEqual(sent);
      expect((await brokerOf().readQueue(topic))[0].properties.deliveryMode).toBe(2);
    });

    test('stops at the first record that no queue takes', async () => {
      const topic = await routedTopic({ key: '{"id":1}' });
      const message = await refusal(properties({ 'routingKey.source': 'key' }), topic, rows(1, 3));
      expect(message).toMatch(/no destination for .*key \{"id":2\}.*no queue is bound/);
      expect(await stored(topic)).toEqual(rows(1, 1));
    });

    test('tells an unroutable record from a routed one with the same body', async () => {
      const topic = await routedTopic({ type: 'headers', binding: { region: '"north"' } });
      const fallback = await routedTopic();
      const sent = ['north', 'south'].map((region) => ({
        id: 1,
        n: 1,
        headers: [header('region', region)],
      }));
      await deliver(
        { ...properties(), 'tailrace.delivery.default.destination': fallback },
        topic,
        sent,
      );
      const regionsIn = async (queue) =>
        (await brokerOf().readQueue(queue)).map((message) => message.properties.headers.region);
      expect([await regionsIn(topic), await regionsIn(fallback)]).toEqual([
        ['"north"'],
        ['"south"'],
      ]);
    });

    test('names a missing exchange', async () => {
      expect(await refusal(properties(), 't.shop.none')).toContain(
        'exchange t.shop.none is missing',
      );
      expect(await refusal(properties({ exchange: 'none' }))).toContain('has no exchange none');
    });

    test.each([undefined, 'amq.direct'])(
      'keeps DDL and heartbeats that have no route in queues of their own (exchange %s)',
      async (exchange) => {
        const ddl = { id: 1, n: 1, kind: 'ddl', topic: newTopic() };
        const heartbeat = { id: 1, n: 2, kind: 'heartbeat', topic: newTopic(), ...NO_KEY };
        await deliver(properties({ exchange }), '', [ddl, heartbeat]);
        expect(await stored(ddl.topic)).toEqual([{ id: 1, n: 1 }]);
        expect(await stored(heartbeat.topic)).toEqual([{ id: 1, n: 2 }]);
      },
    );

    test('waits for a full queue, and keeps each key in order', async () => {
      const topic = await routedTopic({ queue: { maxLength: 40, overflow: 'reject-publish' } });
      const run = await startDelivering(properties());
      const sent = rows(0, 150, 30);
      run.feed(sent.map((row) => change({ ...row, topic })));
      await until('a refusal', () => run.log.lines.some((line) => line.includes('queue is full')));
      await until('the rest', async () => (await stored(topic)).length >= sent.length);
      expect(await run.finish()).toBeUndefined();
      expect(faultsIn(await stored(topic), sent)).toEqual([]);
    });

    test('repeats a change that a full queue took after refusing an earlier one', async () => {
      const limit = { 'x-max-length-bytes': 3000, 'x-overflow': 'reject-publish' };
      const topic = await routedTopic({ queue: { arguments: limit } });
      const run = await startDelivering(properties());
      const sizes = [2000, 2000, 10];
      run.feed(sizes.map((size, n) => change({ id: 1, n, note: 'x'.repeat(size), topic })));
      await until('a refusal', () => run.log.lines.some((line) => line.includes('queue is full')));
      await until('the refused change', async () => (await stored(topic)).some(({ n }) => n === 1));
      expect(await run.finish()).toBeUndefined();
      expect((await stored(topic)).map(({ n }) => n)).toEqual([0, 2, 1, 2]);
    });

    test('rejects what AMQP cannot carry', async () => {
      const topic = await routedTopic();
      const withHeader = (name, value) =>
        refusal(properties(), topic, [{ id: 1, n: 1, headers: [header(name, value)] }]);
      expect(await withHeader('big', 'x'.repeat(70_000))).toMatch(/cannot accept.*60000 bytes/);
      expect(await withHeader('x'.repeat(256), '')).toContain("a header's name");
      expect(await withHeader('CC', 'x')).toContain('reserves the header CC');
      const longKey = { ...properties({ 'routingKey.source': 'key' }) };
      const key = header('', 'x'.repeat(300));
      const row = { id: 1, n: 1, keySchema: key.schema, key: key.value };
      expect(await refusal(longKey, topic, [row])).toContain('a routing key may have at most 255');
      expect(await stored(topic)).toEqual([]);
    });

    test('connects by URI, with TLS that verifies', async () => {
      const topic = await routedTopic();
      const { login, amqpTlsPort, caFile } = brokerOf();
      const uri = `amqps://${login.username}:${login.password}@${LOOPBACK}:${amqpTlsPort}/%2F`;
      const untrusting = sinkProperties('rabbitmq', { 'connection.uri': uri });
      expect(await refusal(untrusting, topic)).toMatch(/Cannot connect.*certificate/);
      const trusting = sinkProperties('rabbitmq', {
        'connection.uri': uri,
        'connection.ssl.trust.store': caFile,
      });
      await deliver(trusting, topic, rows(0, 2));
      expect(await stored(topic)).toEqual(rows(0, 2));
    });

    test('explains a wrong virtual host', async () => {
      expect(await refusal(properties({ 'connection.virtual.host': 'none' }))).toContain(
        'virtual host',
      );
    });
  });
}
