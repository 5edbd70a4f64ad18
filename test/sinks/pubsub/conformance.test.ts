import { PUBSUB_PROJECT, startPubsub } from '../../../tools/servers/pubsub.js';
import { LOOPBACK } from '../../../tools/support/ports.js';
import { cannot, describeConformance, SKIPPED } from '../conformance/suite.js';

const RESOURCE_EXHAUSTED = 8;
let emulator;
let address;

describeConformance({
  sink: 'pubsub',
  async start(proxyPort) {
    address = `${LOOPBACK}:${proxyPort}`;
    emulator = await startPubsub();
    return emulator.port;
  },
  stop: () => emulator.stop(),
  async prepare(topic) {
    await emulator.createTopic(topic);
    return {
      'debezium.sink.pubsub.project.id': PUBSUB_PROJECT,
      'debezium.sink.pubsub.address': address,
    };
  },
  read: (topic) => emulator.messages(topic),
  encodes: { key: '{"id":1}', nullKey: 'default', tombstone: SKIPPED, headers: { trace: '"abc"' } },
  binary: 'carried',
  crash: () => emulator.crash(),
  async refusePart(topic) {
    await emulator.fail(topic, { code: RESOURCE_EXHAUSTED, every: 3, times: 8 });
    return async () => (await emulator.counts(topic)).refused;
  },
  oversizeBytes: 10_000_000,
  wrongCredentials: cannot('they need TLS, and have tests of their own'),
});
