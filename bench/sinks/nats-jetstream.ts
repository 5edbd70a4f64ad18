import { jetstream, jetstreamManager } from '@nats-io/jetstream';
import { connect } from '@nats-io/transport-node';
import { startNats } from '../../tools/servers/nats.js';
import { LOOPBACK } from '../../tools/support/ports.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const URL_KEY = 'debezium.sink.nats-jetstream.url';
const WINDOW = 4000;

const streamOf = (topic: string) => topic.replaceAll('.', '_');

export default {
  client: '@nats-io/jetstream',
  records: 200_000,
  async start() {
    const nats = await startNats();
    const url = `${LOOPBACK}:${nats.port}`;
    const connection = await connect({ servers: url });
    const { streams } = await jetstreamManager(connection);
    return {
      async prepare(topic) {
        await streams.add({ name: streamOf(topic), subjects: [topic] });
        return { [URL_KEY]: url };
      },
      count: async (topic) => (await streams.info(streamOf(topic))).state.messages,
      async stop() {
        await connection.close();
        await nats.stop();
      },
    };
  },
  async connect(properties, topic, messages) {
    const client = jetstream(await connect({ servers: String(properties[URL_KEY]) }));
    const ready = messages.map(({ key, value }) => ({ value, msgID: key.toString() }));
    return () =>
      sendAll(chunks(ready, WINDOW), 1, (batch) =>
        Promise.all(batch.map(({ value, msgID }) => client.publish(topic, value, { msgID }))),
      );
  },
} satisfies SinkBench;
