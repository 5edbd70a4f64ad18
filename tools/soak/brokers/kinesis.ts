import { REGION, useDummyCredentials } from '../../servers/aws/front.js';
import { startKinesis } from '../../servers/kinesis.js';
import { startProxy } from '../../servers/proxy.js';
import { LOOPBACK } from '../../support/ports.js';
import { type Broker, emulatedCrash } from './broker.js';

export async function start(): Promise<Broker> {
  useDummyCredentials();
  const emulator = await startKinesis();
  const proxy = await startProxy(emulator.port);
  return {
    proxy,
    properties: {
      'debezium.sink.type': 'kinesis',
      'debezium.sink.kinesis.region': REGION,
      'debezium.sink.kinesis.endpoint': `http://${LOOPBACK}:${proxy.port}`,
    },
    retriesRepeat: true,
    async createTopic(topic) {
      await emulator.createStream(topic);
      emulator.fail(topic, { code: 'ProvisionedThroughputExceededException', every: 1000 });
    },
    crash: emulatedCrash(emulator, proxy),
    async read(topic, take) {
      for (const { key, value } of await emulator.records(topic)) take(key!, String(value));
    },
  };
}
