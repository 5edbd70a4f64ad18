import { connect as connectAmqp } from 'amqplib';
import { connect } from 'rabbitmq-stream-js-client';
import {
  RABBITMQ_PASSWORD as password,
  RABBITMQ_USER as username,
  startRabbitMq,
} from '../../tools/servers/rabbitmq.js';
import { LOOPBACK } from '../../tools/support/ports.js';
import { until } from '../../tools/support/until.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const PREFIX = 'debezium.sink.rabbitmqstream.';
/** As the sink's `producer.maxUnconfirmedMessages`. */
const WINDOW = 10_000;

export default {
  client: 'rabbitmq-stream-js-client',
  records: 500_000,
  async start() {
    const rabbit = await startRabbitMq();
    const amqp = await connectAmqp({
      hostname: LOOPBACK,
      port: rabbit.amqpPort,
      username,
      password,
    });
    const channel = await amqp.createChannel();
    await channel.prefetch(1000);
    return {
      async prepare(topic) {
        await channel.assertQueue(topic, { arguments: { 'x-queue-type': 'stream' } });
        return {
          [`${PREFIX}host`]: LOOPBACK,
          [`${PREFIX}port`]: rabbit.streamPort,
          [`${PREFIX}username`]: username,
          [`${PREFIX}password`]: password,
        };
      },
      // A stream's message count lags by seconds, but the offset of one more message does not.
      async count(topic) {
        let count: number | undefined;
        const marker = Buffer.from('end');
        await channel.consume(
          topic,
          (message) => {
            if (message?.content.equals(marker))
              count = message.properties.headers!['x-stream-offset'];
          },
          { arguments: { 'x-stream-offset': 'next' } },
        );
        channel.sendToQueue(topic, marker);
        await until('the last offset', () => count !== undefined);
        return count!;
      },
      async stop() {
        await amqp.close();
        await rabbit.stop();
      },
    };
  },
  async connect(properties, stream, messages) {
    const port = Number(properties[`${PREFIX}port`]);
    const client = await connect({ hostname: LOOPBACK, port, username, password, vhost: '/' });
    const publisher = await client.declarePublisher({ stream });
    const ready = messages.map(({ key, value }, at) => ({
      id: BigInt(at),
      value,
      options: { messageProperties: { messageId: key.toString() } },
    }));
    let unconfirmed = 0;
    let settle: (() => void) | undefined;
    publisher.on('publish_confirm', (error, ids) => {
      if (error) throw new Error(`The broker refused a message with code ${error}.`);
      if ((unconfirmed -= ids.length) === 0) settle?.();
    });
    return () =>
      sendAll(chunks(ready, WINDOW), 1, async (batch) => {
        unconfirmed = batch.length;
        const confirmed = new Promise<void>((resolve) => (settle = resolve));
        for (const { id, value, options } of batch) await publisher.basicSend(id, value, options);
        await confirmed;
      });
  },
} satisfies SinkBench;
