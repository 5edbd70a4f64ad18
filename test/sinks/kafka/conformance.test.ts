import { consumeTopic } from '../../../tools/servers/kafka-consumer.js';
import { SASL_USER } from '../../../tools/servers/kafka-security.js';
import { startKafka } from '../../../tools/servers/kafka.js';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { until } from '../../../tools/support/until.js';
import { cannot, describeConformance, WRONG_SECRET } from '../conformance/suite.js';
import { createTopic } from './harness.js';

const PRODUCER = 'debezium.sink.kafka.producer.';
let cluster;
let proxied;

async function read(topic) {
  const arrived = [];
  await consumeTopic(cluster, topic, ({ key, value, headers }) => {
    const texts = Object.entries(headers).map(([name, bytes]) => [name, String(bytes)]);
    arrived.push({ key: key && String(key), value, headers: Object.fromEntries(texts) });
  });
  return arrived;
}

describeConformance({
  sink: 'kafka',
  async start(proxyPort) {
    proxied = `${LOOPBACK}:${proxyPort}`;
    const config = { 'advertised.listeners': `PLAINTEXT://${proxied}` };
    cluster = await startKafka({ secure: true, config });
    return Number(cluster.bootstrap.split(':')[1]);
  },
  stop: () => cluster?.stop(),
  async prepare(topic) {
    // The admin client is behind the proxy too, and may not yet know that it was cut off.
    await until('the topic', () => createTopic(cluster, 3, {}, topic).catch(() => null));
    return { [`${PRODUCER}bootstrap.servers`]: proxied };
  },
  read,
  encodes: { key: '{"id":1}', nullKey: null, tombstone: null, headers: { trace: '"abc"' } },
  binary: 'carried',
  async crash() {
    await cluster.brokers[0].kill();
    await cluster.brokers[0].restart();
  },
  refusePart: cannot("one broker stores or refuses each partition's batch whole"),
  oversizeBytes: 1_100_000,
  wrongCredentials: () => ({
    [`${PRODUCER}bootstrap.servers`]: cluster.secure.saslPlaintext,
    [`${PRODUCER}security.protocol`]: 'SASL_PLAINTEXT',
    [`${PRODUCER}sasl.mechanism`]: 'PLAIN',
    [`${PRODUCER}sasl.jaas.config`]: `org.apache.kafka.common.security.plain.PlainLoginModule required username="${SASL_USER}" password="${WRONG_SECRET}";`,
  }),
});
