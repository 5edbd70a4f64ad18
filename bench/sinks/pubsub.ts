import { v1 } from '@google-cloud/pubsub';
import { grpc } from 'google-gax';
import { PUBSUB_PROJECT, startPubsub } from '../../tools/servers/pubsub.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const PREFIX = 'debezium.sink.pubsub.';
const CONNECTIONS = 4;
const CALLS = 400;

export default {
  client: '@google-cloud/pubsub',
  records: 20_000,
  async start() {
    const emulator = await startPubsub();
    return {
      async prepare(topic) {
        await emulator.createTopic(topic);
        return { [`${PREFIX}project.id`]: PUBSUB_PROJECT, [`${PREFIX}address`]: emulator.address };
      },
      count: async (topic) => (await emulator.counts(topic)).stored,
      stop: emulator.stop,
    };
  },
  async connect(properties, name, ready) {
    const [servicePath, port] = String(properties[`${PREFIX}address`]).split(':');
    const clients = Array.from(
      { length: CONNECTIONS },
      () =>
        new v1.PublisherClient({
          servicePath,
          port: Number(port),
          sslCreds: grpc.credentials.createInsecure(),
          projectId: PUBSUB_PROJECT,
          universeDomain: 'googleapis.com',
          'grpc.use_local_subchannel_pool': 1,
        }),
    );
    const topic = `projects/${PUBSUB_PROJECT}/topics/${name}`;
    await Promise.all(clients.map((client) => client.getTopic({ topic })));
    const isOrdered = properties[`${PREFIX}ordering.enabled`] !== 'false';
    const encoded = ready.map(({ key, value }) => ({
      data: value,
      orderingKey: isOrdered ? key.toString() : '',
    }));
    const requests = chunks(encoded, isOrdered ? 1 : 1000);
    let turn = 0;
    return () =>
      sendAll(requests, isOrdered ? CALLS : CONNECTIONS, (messages) =>
        clients[turn++ % CONNECTIONS]!.publish(
          { topic, messages },
          { isBundling: false, retry: null },
        ),
      );
  },
} satisfies SinkBench;
