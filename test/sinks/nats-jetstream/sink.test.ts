import { jetstreamManager } from '@nats-io/jetstream';
import { connect, nkeys } from '@nats-io/transport-node';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { isSubject } from '../../../sinks/nats-jetstream/encode.js';
import { textHeaders } from '../../../sinks/common/message-text.js';
import { loopbackCertificates } from '../../../tools/servers/certificates.js';
import { startNats } from '../../../tools/servers/nats.js';
import { freePort, LOOPBACK } from '../../../tools/support/ports.js';
import { until } from '../../../tools/support/until.js';
import { change, NO_KEY, rowOf, rows } from '../../engine/harness.js';
import { deliver, header, newTopic, refusal, sinkProperties } from '../broker-harness.js';
import { startDelivering } from '../conformance/in-process.js';
import { describeConformance, SKIPPED, WRONG_SECRET } from '../conformance/suite.js';

const LOGIN = { user: 'tailrace', password: 'nats-secret-1' };
const NKEY = nkeys.createUser();
const USERS = [
  LOGIN,
  { nkey: NKEY.getPublicKey() },
  { user: 'publisher', password: 'p', permissions: { publish: 't.*.orders' } },
];

let nats;
let connection;
let manager;

async function dial() {
  const servers = `${LOOPBACK}:${nats.port}`;
  connection = await connect({ servers, user: LOGIN.user, pass: LOGIN.password, reconnect: false });
  manager = await jetstreamManager(connection);
}

beforeAll(async () => {
  nats = await startNats(() => ({ authorization: { users: USERS } }));
  await dial();
});
afterAll(async () => {
  await connection?.close();
  await nats?.stop();
});

const streamOf = (topic) => topic.replaceAll('.', '_');

const properties = (keys = {}) =>
  sinkProperties('nats-jetstream', {
    url: `nats://${LOOPBACK}:${nats.port}`,
    'auth.user': LOGIN.user,
    'auth.password': LOGIN.password,
    ...keys,
  });

async function read(subject) {
  const [stream] = await manager.streams.names(subject).next();
  if (!stream) return [];
  const { state } = await manager.streams.info(stream);
  const all = await Promise.all(
    Array.from({ length: state.last_seq }, (_, at) =>
      manager.streams.getMessage(stream, { seq: at + 1 }),
    ),
  );
  return all
    .filter((message) => message?.subject === subject)
    .map(({ data, header }) => ({
      value: Buffer.from(data),
      headers: Object.fromEntries(header.keys().map((name) => [name, header.get(name)])),
    }));
}

const stored = async (subject) => (await read(subject)).map(rowOf);

async function streamedTopic(settings = {}) {
  const topic = newTopic();
  await manager.streams.add({ name: streamOf(topic), subjects: [topic], ...settings });
  return topic;
}

let proxyPort;
describeConformance({
  sink: 'nats-jetstream',
  async start(port) {
    proxyPort = port;
    return nats.port;
  },
  async stop() {},
  prepare: () => properties({ url: `nats://${LOOPBACK}:${proxyPort}` }),
  read,
  encodes: { key: undefined, nullKey: undefined, tombstone: SKIPPED, headers: { trace: '"abc"' } },
  binary: 'carried',
  async crash() {
    await nats.restart();
    await dial();
  },
  async refusePart(topic) {
    const [stream] = await manager.streams.names(topic).next();
    const { state } = await manager.streams.info(stream);
    await manager.streams.update(stream, { max_msgs: state.messages + 30, discard: 'new' });
    let refused = 0;
    const acks = connection.subscribe('_INBOX.>', {
      callback(_error, reply) {
        if (reply.string().includes('maximum messages exceeded') && ++refused === 1) {
          acks.unsubscribe();
          void manager.streams.update(stream, { max_msgs: -1 });
        }
      },
    });
    await connection.flush();
    return () => refused;
  },
  oversizeBytes: 1 << 20,
  wrongCredentials: () => properties({ 'auth.password': WRONG_SECRET }),
});

test('a delete that has no value is an empty message, marked with its key', async () => {
  const topic = await streamedTopic();
  await deliver(properties(), topic, [
    { id: 1, n: 1, kind: 'delete', valueSchema: null, value: null },
  ]);
  const marks = (await read(topic)).map(({ value, headers }) => [
    value.length,
    headers['__tailrace.tombstone'],
  ]);
  expect(marks).toEqual([[0, '{"id":1}']]);
});

describe('message ids', () => {
  test('let the stream drop a replay', async () => {
    const topic = await streamedTopic();
    await deliver(properties(), topic, rows(0, 10, 3));
    await deliver(properties(), topic, rows(4, 10, 3));
    expect(await stored(topic)).toEqual(rows(0, 14, 3));
    expect((await read(topic))[0].headers['Nats-Msg-Id']).toBe(`${topic}/${topic}/0`);
  });

  test("never leave a key on an older change, when the stream knows only the newer ones' ids", async () => {
    const topic = await streamedTopic();
    await deliver(properties(), topic, rows(1, 2, 1));
    await deliver(properties(), topic, rows(0, 3, 1));
    expect((await stored(topic)).map(({ n }) => n)).toEqual([1, 2, 0, 1, 2]);
  });

  test('do not hold back a heartbeat at the same position', async () => {
    const topic = await streamedTopic();
    const heartbeat = { id: 1, n: 1, kind: 'heartbeat' };
    await deliver(properties(), topic, [heartbeat, heartbeat]);
    expect(await stored(topic)).toHaveLength(2);
  });
});

describe('streams', () => {
  test.each([undefined, '*.*.*', 'own.>'])(
    'one that is created is on disk and takes rows, DDL and heartbeats (subjects %s)',
    async (subjects) => {
      const prefix = streamOf(newTopic());
      const sent = [
        { id: 1, n: 0, topic: prefix, kind: 'ddl' },
        { id: 1, n: 1, topic: `${prefix}.shop.orders` },
        { id: 1, n: 2, topic: `__debezium-heartbeat.${prefix}`, kind: 'heartbeat', ...NO_KEY },
      ];
      const creating = properties({ 'create-stream': true, 'stream-name': prefix, subjects });
      await deliver(creating, '', sent.slice(0, 1));
      await deliver(creating, '', sent.slice(1));
      const { config, state } = await manager.streams.info(prefix);
      const own = subjects === 'own.>' ? [subjects] : [];
      expect(config).toMatchObject({
        storage: 'file',
        subjects: [...own, ...sent.map(({ topic }) => topic)],
      });
      expect(state.messages).toBe(3);
    },
  );

  test('a subject without one is an error', async () => {
    expect(await refusal(properties())).toContain('no stream takes that subject');
  });

  test('a subscriber that answers is not taken for one', async () => {
    const topic = newTopic();
    const subscriber = connection.subscribe(topic, {
      callback: (_error, message) => void message.respond('{}'),
    });
    onTestFinished(() => subscriber.unsubscribe());
    await connection.flush();
    const run = await startDelivering(properties({ 'async.timeout.ms': 1000 }));
    run.feed([change({ id: 1, n: 1, topic })]);
    await until('a retry', () => run.log.lines.some((line) => line.includes('no answer')));
    expect(await run.position()).toBe(0);
  });

  test('a full one that has room for a smaller change does not get it first', async () => {
    const topic = await streamedTopic({ max_bytes: 3000, discard: 'new' });
    const run = await startDelivering(properties());
    run.feed(
      [2000, 2000, 10].map((size, n) => change({ id: 1, n, note: 'x'.repeat(size), topic })),
    );
    await until('a refusal', () => run.log.lines.some((line) => line.includes('maximum bytes')));
    await manager.streams.update(streamOf(topic), { max_bytes: -1 });
    expect(await run.finish()).toBeUndefined();
    expect(await stored(topic)).toEqual([0, 1, 2].map((n) => ({ id: 1, n })));
  });

  test('their own size limit rejects a record', async () => {
    const topic = await streamedTopic({ max_msg_size: 1000 });
    const row = { id: 1, n: 1, note: 'x'.repeat(1000) };
    expect(await refusal(properties(), topic, [row])).toMatch(/cannot accept.*max_msg_size/);
  });
});

describe('names and headers', () => {
  test('only a plain subject is published to', async () => {
    expect(['a', 'a.b$c', 'a.größe', 'a.b*'].filter(isSubject)).toHaveLength(4);
    const others = ['', 'a b', 'a\r\nPUB b', 'a.*', 'a.>', '*', 'a..b', 'a.', '$JS.API.INFO'];
    expect(others.filter(isSubject)).toEqual([]);
    expect(await refusal(properties(), 't.shop.order lines')).toContain('a subject has no spaces');
  });

  test('a header that text would alter is in base64', () => {
    const headers = [
      { name: 'plain', value: Buffer.from('a') },
      { name: 'lines', value: Buffer.from('a\nb') },
      { name: 'none', value: null },
    ];
    expect(textHeaders(headers, { content: 'text' }, /\n/)).toEqual([
      ['plain', 'a'],
      ['lines-base64', 'YQpi'],
    ]);
    expect(textHeaders(headers, { content: 'binary' }, /\n/)[0]).toEqual(['plain-base64', 'YQ==']);
  });

  test('a header with an illegal name is rejected', async () => {
    const row = { id: 1, n: 1, headers: [header('a:b', 'c')] };
    expect(await refusal(properties(), await streamedTopic(), [row])).toContain("a header's name");
  });
});

describe('connecting', () => {
  const anonymous = { 'auth.user': undefined, 'auth.password': undefined };

  test('tries the next server, and takes a login from its URL', async () => {
    const topic = await streamedTopic();
    const url = `${LOOPBACK}:${await freePort()},nats://${LOGIN.user}:${LOGIN.password}@${LOOPBACK}:${nats.port}`;
    await deliver(properties({ ...anonymous, url }), topic, rows(0, 2));
    expect(await stored(topic)).toEqual(rows(0, 2));
  });

  test('logs in with an NKey', async () => {
    const topic = await streamedTopic();
    const seed = Buffer.from(NKEY.getSeed()).toString();
    await deliver(properties({ ...anonymous, 'auth.seed': seed }), topic, rows(0, 2));
    expect(await stored(topic)).toEqual(rows(0, 2));
  });

  test('needs only the permission to publish, and stops without it', async () => {
    const topic = await streamedTopic();
    const limited = properties({ 'auth.user': 'publisher', 'auth.password': 'p' });
    await deliver(limited, topic, rows(0, 2));
    expect(await stored(topic)).toEqual(rows(0, 2));
    expect(await refusal(limited, 't.shop.other')).toMatch(/refused access.*t\.shop\.other/);
  });

  test('never falls back from tls:// to plain text', async () => {
    const url = `tls://${LOOPBACK}:${nats.port}`;
    expect(await refusal(properties({ url }))).toContain("does not support 'tls'");
  });

  test("verifies the server's certificate, and shows its own", async () => {
    const secure = await startNats(({ caFile, certFile, keyFile }) => ({
      tls: { ca_file: caFile, cert_file: certFile, key_file: keyFile, verify: true, timeout: 30 },
    }));
    onTestFinished(secure.stop);
    const { keyStore, keyStorePassword } = await loopbackCertificates();
    const tls = { ...anonymous, url: `tls://${LOOPBACK}:${secure.port}`, 'create-stream': true };
    expect(await refusal(properties(tls))).toMatch(/Cannot connect.*certificate/);
    const trusting = { ...tls, 'auth.tls.truststore': secure.caFile };
    expect(await refusal(properties(trusting))).toContain('Cannot connect');
    const stores = {
      'auth.tls.keystore': keyStore,
      'auth.tls.keystore.password': keyStorePassword,
    };
    await deliver(properties({ ...tls, ...stores }), newTopic(), rows(0, 2));
  });
});
