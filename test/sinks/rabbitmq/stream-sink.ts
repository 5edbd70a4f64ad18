import { connect, Offset } from 'rabbitmq-stream-js-client';
import { murmur32 } from 'rabbitmq-stream-js-client/dist/hash/murmur32.js';
import { describe, expect, onTestFinished, test } from 'vitest';
import { AmqpEncoder } from '../../../sinks/rabbitmqstream/amqp-message.js';
import { ByteWriter, Message } from '../../../src/index.js';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { until } from '../../../tools/support/until.js';
import { change, NO_KEY, rowOf, rows } from '../../engine/harness.js';
import {
  deliver,
  header,
  newTopic,
  READ_BACK,
  refusal,
  sinkProperties,
} from '../broker-harness.js';
import { startDelivering } from '../conformance/in-process.js';
import { cannot, describeConformance, WRONG_SECRET } from '../conformance/suite.js';
import { startDelayingRelay } from './delaying-relay.js';

const FRAME_MAX = 1_048_576;

const bare = (sent) => sent.map(({ id, n }) => ({ id, n }));

export function describeStreamSink(brokerOf) {
  const properties = (keys = {}) => {
    const { login, streamPort: port } = brokerOf();
    const { username, password } = login;
    return sinkProperties('rabbitmqstream', { host: LOOPBACK, port, username, password, ...keys });
  };
  const stored = async (stream) =>
    (await brokerOf().readStream(stream)).map(({ content }) => rowOf({ value: content }));

  let proxyPort;
  describeConformance({
    sink: 'rabbitmqstream',
    async start(port) {
      proxyPort = port;
      return brokerOf().streamPort;
    },
    async stop() {},
    prepare: () => properties({ port: proxyPort }),
    read: async (topic) =>
      (await brokerOf().readStream(topic)).map(({ content, properties }) => ({
        key: properties.messageId ?? null,
        value: content,
        headers: properties.headers,
      })),
    encodes: { key: '{"id":1}', nullKey: null, tombstone: 'default', headers: { trace: '"abc"' } },
    binary: 'carried',
    beforeCrash: () => brokerOf().untilStreamsAreDurable(),
    crash: () => brokerOf().crash(),
    refusePart: cannot('a stream refuses no single message'),
    oversizeBytes: FRAME_MAX,
    wrongCredentials: () => properties({ password: WRONG_SECRET }),
  });

  describe('rabbitmqstream', () => {
    async function streamClient() {
      const client = await connect({
        ...brokerOf().login,
        port: brokerOf().streamPort,
        vhost: '/',
      });
      onTestFinished(() => client.close());
      return client;
    }

    test('packs large records into frames that the broker takes', async () => {
      const topic = newTopic();
      const sizes = [...Array(95).fill(12_000), 400_000, 400_000, 400_000, FRAME_MAX - 200, 1];
      const sent = sizes.map((size, n) => ({ id: 1, n, note: 'x'.repeat(size) }));
      await deliver(properties(), topic, sent);
      await expect.poll(() => stored(topic), READ_BACK).toEqual(bare(sent));
    });

    test('stores or rejects a record of every size around the frame limit', async () => {
      const topic = newTopic();
      const small = properties({ requestedMaxFrameSize: 8192 });
      const sent = rows(0, 200).map((row) => ({ ...row, id: 1, note: 'x'.repeat(7950 + row.n) }));
      const message = await refusal(small, topic, sent);
      expect(message).toContain("a frame's limit is 8192 bytes");
      const firstRejected = Number(/binlog\.000001:(\d+)/.exec(message)[1]);
      expect(firstRejected).toBeGreaterThan(50);
      await expect.poll(() => stored(topic), READ_BACK).toEqual(bare(sent.slice(0, firstRejected)));
    });

    test("partitions a super stream as RabbitMQ's clients do", async () => {
      const topic = newTopic();
      const sent = rows(0, 300, 120);
      const keyless = { id: 0, n: 300, ...NO_KEY };
      const keys = { 'superStream.enable': true, 'superStream.bindingKeys': 'a,b' };
      await deliver(properties(keys), topic, [...sent, keyless]);
      const partitions = await (await streamClient()).queryPartitions({ superStream: topic });
      expect(partitions).toEqual([`${topic}-a`, `${topic}-b`]);
      const keyOf = (row) => (row === keyless ? '' : `{"id":${row.id}}`);
      for (const [at, partition] of partitions.entries()) {
        await expect
          .poll(() => stored(partition), READ_BACK)
          .toEqual(bare([...sent, keyless].filter((row) => murmur32(keyOf(row)) % 2 === at)));
      }
    });

    test('puts every topic into the one stream that is named, in order', async () => {
      const stream = `${newTopic()}.größe`;
      const sent = rows(0, 20).map((row) => ({ ...row, topic: `t.shop.table${row.n % 3}` }));
      await deliver(properties({ stream }), '', sent);
      await expect.poll(() => stored(stream), READ_BACK).toEqual(bare(sent));
    });

    test('opens more connections for more streams, DDL and heartbeats among them', async () => {
      const sent = [
        { id: 1, n: 0, topic: newTopic() },
        { id: 1, n: 1, topic: newTopic(), kind: 'ddl' },
        { id: 1, n: 2, topic: `__debezium-heartbeat.${newTopic()}`, kind: 'heartbeat', ...NO_KEY },
      ];
      await deliver(properties({ maxProducersByConnection: 2 }), '', sent);
      for (const row of sent)
        await expect.poll(() => stored(row.topic), READ_BACK).toEqual(bare([row]));
    });

    test('creates streams with the retention that is set', async () => {
      const topic = newTopic();
      const keys = { 'stream.maxAge': 'P1DT1H', 'stream.maxLength': '2GB' };
      await deliver(properties(keys), topic, rows(0, 1));
      const declare = (age) => {
        const settings = { 'x-queue-type': 'stream', 'x-max-length-bytes': 2e9, 'x-max-age': age };
        return brokerOf().withChannel((channel) =>
          channel.assertQueue(topic, { arguments: settings }),
        );
      };
      await declare('90000s');
      await expect(declare('1s')).rejects.toThrow(/inequivalent arg 'x-max-age'/);
    });

    test("gives the stream client's consumer headers to read and a value to filter by", async () => {
      const topic = newTopic();
      const filtering = properties({ 'producer.filterValue': 'region' });
      const others = [header('none', null), header('long', 'x'.repeat(300))];
      await deliver(filtering, topic, [{ id: 1, n: 1, headers: [header('region', 'south')] }]);
      await deliver(filtering, topic, [{ id: 2, n: 2 }]);
      await deliver(filtering, topic, [
        { id: 3, n: 3, headers: [header('region', 'east'), ...others] },
      ]);
      const arrived = [];
      const filter = { values: ['"east"'], matchUnfiltered: false, postFilterFunc: () => true };
      const consumer = { stream: topic, offset: Offset.first(), filter };
      await (
        await streamClient()
      ).declareConsumer(consumer, (message) => void arrived.push(message));
      await until('a message', () => arrived.length);
      expect(arrived[0].messageProperties.messageId).toBe('{"id":3}');
      expect(arrived[0].applicationProperties).toEqual({
        region: '"east"',
        long: `"${'x'.repeat(300)}"`,
      });
    });

    test('writes a binary key and header as AMQP binary, and a null key not at all', () => {
      const binary = { content: 'binary' };
      const encoder = new AmqpEncoder({ key: binary, header: binary }, Buffer.from('gone'));
      const arena = new ByteWriter();
      arena.bytes(Buffer.from([0xff, 0xfe]));
      const encoded = (...parts) => {
        const out = new ByteWriter();
        encoder.write(new Message({}, arena, 0, ...parts), out);
        return out.copy().toString('hex');
      };
      expect(encoded(1, 1, [{ name: 'h', value: Buffer.from([0]) }])).toBe(
        [
          '005373 d0 00000007 00000001 a001ff',
          '005374 d1 0000000a 00000002 a10168 a00100',
          '005375 a001fe',
        ]
          .join('')
          .replaceAll(' ', ''),
      );
      expect(encoded(-1, -1, [])).toBe('005375a004676f6e65');
    });

    test('creates a stream again that is deleted while in use', async () => {
      const topic = newTopic();
      const run = await startDelivering(properties());
      run.feed([change({ id: 1, n: 1, topic })]);
      await run.delivered();
      await brokerOf().withChannel((channel) => channel.deleteQueue(topic));
      run.feed([change({ id: 1, n: 2, topic })]);
      expect(await run.finish()).toBeUndefined();
      await expect.poll(() => stored(topic), READ_BACK).toEqual([{ id: 1, n: 2 }]);
    });

    test('reconnects when the broker is silent, and the old connection delivers nothing late', async () => {
      const topic = newTopic();
      const relay = await startDelayingRelay(brokerOf().streamPort);
      const impatient = properties({ port: relay.port, 'producer.confirmTimeout': 2 });
      const run = await startDelivering(impatient);
      const send = (n) => {
        run.feed([change({ id: 1, n, topic })]);
        return run.delivered();
      };
      await send(1);
      const release = relay.holdLatest();
      await send(2);
      await send(3);
      await release();
      await send(4);
      const changes = async () => (await stored(topic)).map(({ n }) => n).join();
      await expect.poll(changes, READ_BACK).toMatch(/^(1,)+(2,)+(3,)+4/);
    });

    test('verifies the certificate and its name', async () => {
      const topic = newTopic();
      const tls = { port: brokerOf().streamTlsPort, 'tls.enable': true };
      const trusting = { ...tls, 'tls.truststore.path': brokerOf().caFile };
      expect(await refusal(properties(tls))).toMatch(/Cannot connect.*certificate/);
      const misnamed = properties({ ...trusting, 'tls.serverName': 'other.invalid' });
      expect(await refusal(misnamed)).toContain("does not match certificate's altnames");
      await deliver(properties(trusting), topic, rows(0, 3));
      await expect.poll(() => stored(topic), READ_BACK).toEqual(rows(0, 3));
    });

    test('explains a wrong virtual host, port or name', async () => {
      expect(await refusal(properties({ virtualHost: 'none' }))).toContain('virtual host');
      expect(await refusal(properties({ port: brokerOf().amqpPort }))).toContain('rabbitmq_stream');
      expect(await refusal(properties(), 'amq.orders')).toMatch(/no destination.*not allowed/);
      expect(await refusal(properties(), 'x'.repeat(256))).toContain('at most 255 bytes');
    });
  });
}
