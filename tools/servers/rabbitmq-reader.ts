import { type ChannelModel, connect, type ConsumeMessage } from 'amqplib';
import { LOOPBACK } from '../support/ports.js';
import { RABBITMQ_PASSWORD, RABBITMQ_USER, type RabbitMq } from './rabbitmq.js';

export const loginTo = ({ amqpPort }: RabbitMq) => ({
  hostname: LOOPBACK,
  port: amqpPort,
  username: RABBITMQ_USER,
  password: RABBITMQ_PASSWORD,
});

export async function dialRabbitMq(server: RabbitMq): Promise<ChannelModel> {
  return (await connect(loginTo(server))).on('error', () => {});
}

/** Gives a stream's messages from its first, over AMQP 0-9-1, until the connection ends. */
export async function followStream(
  connection: ChannelModel,
  name: string,
  take: (message: ConsumeMessage) => void,
): Promise<void> {
  const channel = (await connection.createChannel()).on('error', () => {});
  await channel.prefetch(5000);
  const onMessage = (message: ConsumeMessage | null) => {
    if (!message) return;
    channel.ack(message);
    take(message);
  };
  await channel.consume(name, onMessage, { arguments: { 'x-stream-offset': 'first' } });
}
