// The state stores that replicas can share, each on a server of its own.
import { startKafka } from '../tools/servers/kafka.js';
import type { MysqlServer } from '../tools/servers/mysql.js';
import { REDIS_PASSWORD, startRedis } from '../tools/servers/redis.js';
import { LOOPBACK } from '../tools/support/ports.js';
import type { Properties } from '../tools/support/properties.js';

const STORAGE = 'debezium.source.offset.storage';

export interface Store {
  readonly properties: Properties;
  stop(): Promise<unknown>;
}

export const stores: Readonly<Record<string, (source: MysqlServer) => Promise<Store>>> = {
  async mysql({ port }) {
    const properties = {
      [STORAGE]: 'io.debezium.storage.jdbc.offset.JdbcOffsetBackingStore',
      [`${STORAGE}.jdbc.connection.url`]: `jdbc:mysql://${LOOPBACK}:${port}/shop`,
      [`${STORAGE}.jdbc.connection.user`]: 'root',
    };
    return { properties, stop: async () => {} };
  },
  async redis() {
    const { port, stop } = await startRedis();
    const properties = {
      [STORAGE]: 'io.debezium.storage.redis.offset.RedisOffsetBackingStore',
      [`${STORAGE}.redis.address`]: `${LOOPBACK}:${port}`,
      [`${STORAGE}.redis.password`]: REDIS_PASSWORD,
    };
    return { properties, stop };
  },
  async kafka() {
    const kafka = await startKafka();
    const properties = {
      [STORAGE]: 'org.apache.kafka.connect.storage.KafkaOffsetBackingStore',
      [`${STORAGE}.topic`]: 'offsets',
      'debezium.source.bootstrap.servers': kafka.bootstrap,
    };
    return { properties, stop: () => kafka.stop() };
  },
};
