import { setTimeout as sleep } from 'node:timers/promises';
import { startProxy } from '../../servers/proxy.js';
import { installPulsarClient } from '../../servers/pulsar-install.js';
import { startPulsar, TOKEN_PLUGIN } from '../../servers/pulsar.js';
import { freePort, LOOPBACK } from '../../support/ports.js';
import type { Broker } from './broker.js';

export async function start(): Promise<Broker> {
  await installPulsarClient();
  const { dialPulsar, readPulsar } = await import('../../servers/pulsar-reader.js');
  const proxyPort = await freePort();
  const server = await startPulsar({ proxyPort });
  return {
    proxy: await startProxy(server.port, proxyPort),
    properties: {
      'debezium.sink.type': 'pulsar',
      'debezium.sink.pulsar.client.serviceUrl': `pulsar://${LOOPBACK}:${proxyPort}`,
      'debezium.sink.pulsar.client.listenerName': 'proxied',
      'debezium.sink.pulsar.client.authPluginClassName': TOKEN_PLUGIN,
      'debezium.sink.pulsar.client.authParams': `token:${server.token}`,
    },
    retriesRepeat: true,
    pid: server.pid,
    async crash(downMs) {
      await server.kill();
      await sleep(downMs);
      await server.restart();
    },
    async read(topic, take) {
      const client = dialPulsar(server);
      for await (const message of readPulsar(client, topic)) {
        take(message.getPartitionKey(), String(message.getData()));
      }
      await client.close();
    },
  };
}
