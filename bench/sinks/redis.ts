import { Redis } from 'ioredis';
import { REDIS_PASSWORD, startRedis } from '../../tools/servers/redis.js';
import { LOOPBACK } from '../../tools/support/ports.js';
import { chunks, sendAll, type SinkBench } from '../sink.js';

const PREFIX = 'debezium.sink.redis.';

export default {
  client: 'ioredis',
  records: 200_000,
  async start() {
    const redis = await startRedis();
    return {
      async prepare() {
        await redis.client.flushall();
        return {
          [`${PREFIX}address`]: `${LOOPBACK}:${redis.port}`,
          [`${PREFIX}password`]: REDIS_PASSWORD,
        };
      },
      count: (topic) => redis.client.xlen(topic),
      stop: redis.stop,
    };
  },
  async connect(properties, topic, messages) {
    const client = new Redis(`redis://:${REDIS_PASSWORD}@${properties[`${PREFIX}address`]}`);
    await client.ping();
    return () =>
      sendAll(chunks(messages, 500), 1, (batch) =>
        batch
          .reduce((all, { key, value }) => all.xadd(topic, '*', key, value), client.multi())
          .exec(),
      );
  },
} satisfies SinkBench;
