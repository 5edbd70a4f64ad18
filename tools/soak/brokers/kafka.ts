import { setTimeout as sleep } from 'node:timers/promises';
import { kafkaProperties } from '../../gateway.js';
import { consumeTopic } from '../../servers/kafka-consumer.js';
import { startKafka } from '../../servers/kafka.js';
import { startProxy } from '../../servers/proxy.js';
import { freePort, LOOPBACK } from '../../support/ports.js';
import type { Broker } from './broker.js';

export async function start(): Promise<Broker> {
  const proxyPort = await freePort();
  const bootstrap = `${LOOPBACK}:${proxyPort}`;
  const config = { 'advertised.listeners': `PLAINTEXT://${bootstrap}`, 'num.partitions': 3 };
  const cluster = await startKafka({ config });
  const server = cluster.brokers[0]!;
  return {
    proxy: await startProxy(Number(server.address.split(':')[1]), proxyPort),
    properties: {
      ...kafkaProperties({ bootstrap }),
      'debezium.sink.kafka.wait.message.delivery.timeout.ms': 0,
      'debezium.sink.kafka.producer.request.timeout.ms': 5000,
    },
    retriesRepeat: false,
    pid: server.pid,
    async crash(downMs) {
      await server.kill();
      await sleep(downMs);
      await server.restart();
    },
    read: (topic, take) =>
      consumeTopic(cluster, topic, ({ key, value }) => take(String(key), String(value ?? ''))),
  };
}
