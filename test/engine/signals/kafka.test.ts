import { CompressionTypes } from 'kafkajs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startKafka } from '../../../tools/servers/kafka.js';
import { until } from '../../../tools/support/until.js';
import { collect, readerOf } from '../../sinks/kafka/harness.js';
import { message, openSignals } from './harness.js';

let kafka, producer;

beforeAll(async () => {
  kafka = await startKafka({ secure: true });
  producer = kafka.client.producer();
  await producer.connect();
});
afterAll(async () => {
  await producer?.disconnect();
  await kafka?.stop();
});

const open = (properties, options) =>
  openSignals(
    { 'enabled.channels': 'kafka', 'kafka.bootstrap.servers': kafka.bootstrap, ...properties },
    options,
  );
const create = (topic, numPartitions = 1) =>
  kafka.admin.createTopics({ topics: [{ topic, numPartitions }], waitForLeaders: false });
const send = (topic, ...messages) =>
  producer.send({ topic, messages: messages.map((one) => ({ key: 't', ...one })) });
const signal = (id) => ({ value: message(id) });

test('each signal with our key is obeyed once across restarts, whatever else is there', async () => {
  const first = await open({});
  await first.hasLogged('Reading signals from the topic t-signal');
  await create('t-signal');
  const others = [{ ...signal('theirs'), key: 'u' }, { value: '{oops' }, { value: null }];
  await send('t-signal', ...others, signal('x'.repeat(300_000)), signal('a'), signal('b'));
  expect(await first.obey()).toEqual(['a']);
  expect((await first.next()).signal.id).toBe('b');
  await first.close();
  expect(first.logged.join('\n')).toMatch(
    /its key is not t.*offset 1 .* not valid JSON.*offset 3 .* larger than 256 KiB/s,
  );

  const second = await open({});
  expect(await second.obey()).toEqual(['b']);
  await second.close();
  await send('t-signal', signal('c'));
  expect(await (await open({})).obey()).toEqual(['c']);
  // Another pipeline on the same topic and group has missed nothing.
  expect(await (await open({}, { pipeline: 'other' })).obey(3)).toEqual(['a', 'b', 'c']);
});

test('a batch that unpacks past the limit does not hold up the signals after it', async () => {
  const topic = 'packed';
  await create(topic);
  const messages = Array(129).fill({ key: 't', value: Buffer.alloc(1 << 20) });
  await producer.send({ topic, messages, compression: CompressionTypes.GZIP });
  await send(topic, signal('a'));
  const signals = await open({ 'kafka.topic': topic });
  expect(await signals.obey()).toEqual(['a']);
  await signals.hasLogged('offset 0 in partition 0 of topic packed unpacks to more than 128 MiB');
  await expect(collect((await readerOf(kafka, topic)).readToEnd())).rejects.toThrow(
    /more than 128 MiB. Have its producer send smaller batches/,
  );
});

test('it goes on from Debezium’s offset, and reads every partition', async () => {
  const topic = 'taken';
  await create(topic, 2);
  await send(topic, { ...signal('old'), partition: 0 }, { ...signal('a'), partition: 0 });
  const debezium = kafka.client.consumer({ groupId: 'theirs', maxWaitTimeInMs: 50 });
  await debezium.subscribe({ topic });
  await debezium.run({ autoCommit: false, eachMessage: async () => {} });
  await debezium.commitOffsets([{ topic, partition: 0, offset: '1' }]);
  await debezium.disconnect();
  const signals = await open({ 'kafka.topic': topic, 'kafka.groupId': 'theirs' });
  expect(await signals.obey()).toEqual(['a']);
  await send(topic, { ...signal('b'), partition: 1 });
  expect(await signals.obey()).toEqual(['b']);
});

test('it logs in over TLS, names a wrong password’s key, and can start at the end', async () => {
  const { saslSsl, caFile, username, password } = kafka.secure;
  const secured = (secret) => ({
    'kafka.topic': 'secured',
    'kafka.bootstrap.servers': saslSsl,
    'consumer.security.protocol': 'SASL_SSL',
    'consumer.ssl.truststore.location': caFile,
    'consumer.sasl.mechanism': 'PLAIN',
    'consumer.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required username="${username}" password="${secret}";`,
    'consumer.auto.offset.reset': 'latest',
    'consumer.max.poll.records': '1',
  });
  await create('secured');
  await send('secured', signal('old'));
  const refused = await open(secured('wrong'));
  await refused.hasLogged('Check debezium.source.signal.consumer.sasl.jaas.config');
  await refused.close();
  const signals = await open(secured(password));
  await signals.hasLogged('Reading signals');
  await send('secured', signal('a'));
  expect(await signals.obey()).toEqual(['a']);
});

test('a signal that is settled during an outage is noted after it', async () => {
  const topic = 'outage';
  await create(topic);
  await send(topic, signal('a'), signal('b'));
  const signals = await open({ 'kafka.topic': topic, 'poll.interval.ms': '200' });
  await signals.next();
  await kafka.brokers[0].kill();
  await signals.obey();
  await signals.hasLogged('cannot be used; capture goes on');
  await kafka.brokers[0].restart();
  expect(await signals.obey()).toEqual(['b']);
  // The test's own client fails too, until the broker has loaded its groups and partitions.
  const committed = () =>
    kafka.admin.fetchOffsets({ groupId: 'kafka-signal.t', topics: [topic] }).catch(() => []);
  await until('the commit', async () => (await committed())[0]?.partitions[0].offset === '2');
  await until('the send', () => send(topic, signal('c')).catch(() => false));
  expect(await signals.obey()).toEqual(['c']);
});

test.each([
  [{ 'kafka.bootstrap.servers': '' }, /needs debezium.source.signal.kafka.bootstrap.servers/],
  [{ 'consumer.security.protocl': 'SSL' }, /Did you mean .*consumer.security.protocol/],
])('%j stops start-up', async (properties, problem) => {
  await expect(open(properties)).rejects.toThrow(problem);
});
