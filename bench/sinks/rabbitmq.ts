import { connect } from 'amqplib';
import {
  RABBITMQ_PASSWORD as password,
  RABBITMQ_USER as username,
  startRabbitMq,
} from '../../tools/servers/rabbitmq.js';
import { LOOPBACK } from '../../tools/support/ports.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const PREFIX = 'debezium.sink.rabbitmq.connection.';
const WINDOW = 5000;

const dial = (port: number) =>
  connect({ hostname: LOOPBACK, port, username, password }, { noDelay: true });

export default {
  client: 'amqplib',
  records: 100_000,
  async start() {
    const rabbit = await startRabbitMq();
    const connection = await dial(rabbit.amqpPort);
    const channel = await connection.createChannel();
    return {
      async prepare(topic) {
        await channel.assertExchange(topic, 'direct');
        await channel.assertQueue(topic);
        await channel.bindQueue(topic, topic, '');
        return {
          [`${PREFIX}host`]: LOOPBACK,
          [`${PREFIX}port`]: rabbit.amqpPort,
          [`${PREFIX}username`]: username,
          [`${PREFIX}password`]: password,
        };
      },
      count: async (topic) => (await channel.deleteQueue(topic)).messageCount,
      async stop() {
        await connection.close();
        await rabbit.stop();
      },
    };
  },
  async connect(properties, topic, messages) {
    const channel = await (await dial(Number(properties[`${PREFIX}port`]))).createConfirmChannel();
    const options = { mandatory: true, persistent: true };
    return () =>
      sendAll(chunks(messages, WINDOW), 1, (batch) => {
        for (const { value } of batch) channel.publish(topic, '', value, options);
        return channel.waitForConfirms();
      });
  },
} satisfies SinkBench;
