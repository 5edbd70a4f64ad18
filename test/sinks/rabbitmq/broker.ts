import { dialRabbitMq, followStream, loginTo } from '../../../tools/servers/rabbitmq-reader.js';
import { startRabbitMq } from '../../../tools/servers/rabbitmq.js';

export const MAX_MESSAGE_SIZE = 500_000;

/** A broker, and a consumer that reads its queues and streams over AMQP 0-9-1. */
export async function startBroker() {
  const server = await startRabbitMq([`max_message_size = ${MAX_MESSAGE_SIZE}`]);
  let connection = await dialRabbitMq(server);
  const streams = new Map();
  const queues = new Map();

  async function withChannel(use) {
    const channel = (await connection.createChannel()).on('error', () => {});
    const result = await use(channel);
    await channel.close();
    return result;
  }
  const exists = (name) =>
    withChannel((channel) => channel.checkQueue(name)).then(Boolean, () => false);

  return {
    ...server,
    login: loginTo(server),
    withChannel,
    exists,
    /** What has arrived so far, from the start. */
    async readStream(name) {
      if (!streams.has(name) && (await exists(name))) {
        const messages = [];
        streams.set(name, messages);
        await followStream(connection, name, (message) => messages.push(message)).catch(() =>
          streams.delete(name),
        );
      }
      return streams.get(name) ?? [];
    },
    /** Empties the queue, and gives all that was ever taken from it. */
    async readQueue(name) {
      const taken = queues.get(name) ?? [];
      queues.set(name, taken);
      if (!(await exists(name))) return taken;
      await withChannel(async (channel) => {
        for (let message; (message = await channel.get(name, { noAck: true }));)
          taken.push(message);
      });
      return taken;
    },
    async crash() {
      await server.kill();
      await server.restart();
      streams.clear();
      connection = await dialRabbitMq(server);
    },
  };
}
