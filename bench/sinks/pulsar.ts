import { loadAddon } from '../../sinks/pulsar/addon.js';
import { installPulsarClient } from '../../tools/servers/pulsar-install.js';
import { startPulsar, TOKEN_PLUGIN } from '../../tools/servers/pulsar.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const PREFIX = 'debezium.sink.pulsar.client.';
/** As the sink's `producer.maxPendingMessages`. */
const WINDOW = 10_000;

export default {
  client: 'pulsar-client',
  records: 200_000,
  async start() {
    await installPulsarClient();
    const pulsar = await startPulsar({ jvmArgs: [] });
    const pathOf = (topic: string) => `persistent/public/default/${topic}`;
    return {
      async prepare(topic) {
        await pulsar.admin('PUT', pathOf(topic));
        return {
          [`${PREFIX}serviceUrl`]: pulsar.url,
          [`${PREFIX}authPluginClassName`]: TOKEN_PLUGIN,
          [`${PREFIX}authParams`]: pulsar.token,
        };
      },
      async count(topic) {
        const stats = await pulsar.admin('GET', `${pathOf(topic)}/stats`);
        return (stats as { msgInCounter: number }).msgInCounter;
      },
      stop: pulsar.stop,
    };
  },
  async connect(properties, topic, messages) {
    const addon = loadAddon();
    const client = new addon.Client({
      serviceUrl: properties[`${PREFIX}serviceUrl`],
      authentication: new addon.AuthenticationToken({ token: properties[`${PREFIX}authParams`] }),
    });
    const producer = await client.createProducer({ topic, maxPendingMessages: WINDOW });
    const ready = messages.map(({ key, value }) => ({ partitionKey: key.toString(), data: value }));
    return async () => {
      await sendAll(chunks(ready, WINDOW), 1, (batch) =>
        Promise.all([...batch.map((message) => producer.send(message)), producer.flush()]),
      );
      // Also keeps the client from being collected while its producer works.
      await client.close();
    };
  },
} satisfies SinkBench;
