import { describe, expect, test } from 'vitest';
import { jaas } from '../../../sinks/kafka/security/jaas.js';
import { tuningOf } from '../../../sinks/kafka/tuning.js';
import { readOptions } from './harness.js';

const read = (properties) => readOptions({ 'bootstrap.servers': 'localhost:9092', ...properties });

test('reads bootstrap servers as people write them', () => {
  const { options } = read({ 'bootstrap.servers': 'a_1:1, SASL_SSL://b.example:2,[::1]:3,' });
  expect(options.bootstrapServers).toEqual([
    { host: 'a_1', port: 1 },
    { host: 'b.example', port: 2 },
    { host: '::1', port: 3 },
  ]);
});

test('is durable and idempotent by default, and notices silence well before the deadline', () => {
  expect(tuningOf(read({ retries: 0, 'buffer.memory': 1 }).options)).toMatchObject({
    acks: -1,
    isIdempotent: true,
    lingerMs: 0,
    requestTimeoutMs: 10_000,
  });
});

test.each([
  [{ 'bootstrap.servers': 'kafka' }, /host:port/],
  [{ 'bootstrap.servers': 'kafka:99999' }, /host:port/],
  [{ acks: 1, 'enable.idempotence': true }, /needs .*acks=all/],
  [{ 'transaction.two.phase.commit.enable': true }, /exactly-once/],
  [{ 'partitioner.class': 'org.apache.kafka.clients.producer.RoundRobinPartitioner' }, /Default/],
  [{ 'value.serializer': 'io.confluent.kafka.serializers.KafkaAvroSerializer' }, /StringSerial/],
  [{ 'security.protocol': 'SASL_SSL' }, /Kerberos/],
  [{ 'security.protocol': 'SASL_SSL', 'sasl.mechanism': 'PLAIN' }, /username and a password/],
  [{ 'security.protocol': 'SASL_SSL', 'sasl.mechanism': 'OAUTHBEARER' }, /token.endpoint.url/],
  [{ 'security.protocol': 'SSL', 'ssl.enabled.protocols': 'TLSv1.1' }, /must include TLSv1.2/],
])('refuses %j', (properties, problem) => {
  expect(() => read(properties)).toThrow(problem);
});

describe('sasl.jaas.config', () => {
  test.each([
    ['a.B required username="u" password="p;= \\"q\\" \\\\";', 'p;= "q" \\'],
    ["a.B REQUIRED\n  username = u\n  password='it\"s' ;\n", 'it"s'],
    ['B required username="u"password="\\101\\t"', 'A\t'],
    ['a.B required username=u password=$ecret-1;', '$ecret-1'],
  ])('reads %j', (written, password) => {
    expect(jaas.parse(written)).toEqual({ username: 'u', password });
  });

  test.each(['a.B username="u";', 'a.B required password="open;', 'a.B required; a.C required;'])(
    'refuses %j',
    (written) => expect(jaas.parse(written)).toBeUndefined(),
  );

  test('keeps its password out of messages', () => {
    const { settings } = read({ 'sasl.jaas.config': 'a.B required password="hunter-2x";' });
    expect(settings.redact('bad hunter-2x')).toBe('bad ***');
    expect(() => read({ 'sasl.jaas.config': 'a.B password="hunter-2x"' })).toThrow(
      /^(?![^]*hunter-2x)[^]*one login module/,
    );
  });
});
