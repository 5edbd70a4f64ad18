import { startProxy } from '../../servers/proxy.js';
import { PUBSUB_PROJECT, startPubsub } from '../../servers/pubsub.js';
import { LOOPBACK } from '../../support/ports.js';
import { type Broker, emulatedCrash } from './broker.js';

export async function start(): Promise<Broker> {
  const emulator = await startPubsub();
  const proxy = await startProxy(emulator.port);
  return {
    proxy,
    properties: {
      'debezium.sink.type': 'pubsub',
      'debezium.sink.pubsub.project.id': PUBSUB_PROJECT,
      'debezium.sink.pubsub.address': `${LOOPBACK}:${proxy.port}`,
      'debezium.sink.pubsub.wait.message.delivery.timeout.ms': 0,
      'debezium.sink.pubsub.retry.max.rpc.timeout.ms': 5000,
    },
    retriesRepeat: true,
    createTopic: emulator.createTopic,
    pid: emulator.pid,
    crash: emulatedCrash(emulator, proxy),
    async read(topic, take) {
      for (const { key, value } of await emulator.messages(topic)) take(key, String(value));
    },
  };
}
