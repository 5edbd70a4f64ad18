import type { Client } from '../../../sinks/redis/connect.js';
import type { Settings } from '../../config/settings.js';
import { connectRedis, readRedisLogin } from '../redis/login.js';
import { damagedState, type OffsetEntry, type Stored } from './state.js';

const PAGE = 200;

export function redisOffsets(settings: Settings, prefix: string, key: string): Stored<OffsetEntry> {
  return redisKey(settings, prefix, key, async function* (client) {
    yield* Object.entries(await client.hgetall(key));
  });
}

export function redisHistory(settings: Settings, prefix: string, key: string): Stored<string> {
  return redisKey(settings, prefix, key, async function* (client, location) {
    for (let from = '-'; ;) {
      const page = await client.xrange(key, from, '+', 'COUNT', PAGE);
      for (const [id, [field, record]] of page) {
        if (field !== 'schema') throw damagedState(location, `entry ${id} holds no schema`);
        yield record!;
        const [time, sequence] = id.split('-');
        from = `${time}-${BigInt(sequence!) + 1n}`;
      }
      if (page.length < PAGE) return;
    }
  });
}

function redisKey<Item>(
  settings: Settings,
  prefix: string,
  key: string,
  read: (client: Client, location: string) => AsyncIterable<Item>,
): Stored<Item> {
  const options = readRedisLogin(settings, prefix);
  const location = `the Redis key ${key}`;
  return {
    location,
    async *read() {
      const connection = new AbortController();
      try {
        yield* read(await connectRedis(options, connection.signal), location);
      } finally {
        connection.abort();
      }
    },
  };
}
