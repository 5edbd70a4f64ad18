import { setTimeout as sleep } from 'node:timers/promises';
import { startProxy } from '../../servers/proxy.js';
import { dialRabbitMq, followStream } from '../../servers/rabbitmq-reader.js';
import { RABBITMQ_PASSWORD, RABBITMQ_USER, startRabbitMq } from '../../servers/rabbitmq.js';
import { LOOPBACK } from '../../support/ports.js';
import { until } from '../../support/until.js';
import { PATIENCE } from '../patience.js';
import type { Broker } from './broker.js';

const TOMBSTONE = 'default';
const END = 'end';

export async function start(): Promise<Broker> {
  const server = await startRabbitMq();
  const proxy = await startProxy(server.streamPort);
  return {
    proxy,
    properties: {
      'debezium.sink.type': 'rabbitmqstream',
      'debezium.sink.rabbitmqstream.host': LOOPBACK,
      'debezium.sink.rabbitmqstream.port': proxy.port,
      'debezium.sink.rabbitmqstream.username': RABBITMQ_USER,
      'debezium.sink.rabbitmqstream.password': RABBITMQ_PASSWORD,
      'debezium.sink.rabbitmqstream.batchConfirmTimeout': 0,
      'debezium.sink.rabbitmqstream.producer.confirmTimeout': 5,
    },
    retriesRepeat: true,
    pid: server.pid,
    async crash(downMs) {
      await server.untilStreamsAreDurable();
      await server.kill();
      await sleep(downMs);
      await server.restart();
    },
    async read(topic, take) {
      const connection = await dialRabbitMq(server);
      // A consumer is not told where a stream ends.
      (await connection.createChannel()).sendToQueue(topic, Buffer.from(END));
      let hasEnded = false;
      await followStream(connection, topic, ({ content, properties }) => {
        const value = String(content);
        if (value === END) hasEnded = true;
        else take(String(properties.messageId), value === TOMBSTONE ? '' : value);
      });
      await until(`the end of ${topic}`, () => hasEnded, PATIENCE);
      await connection.close();
    },
  };
}
