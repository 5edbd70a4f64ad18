import type { Client } from '../../../sinks/redis/connect.js';
import { redisOptions, type RedisOptions } from '../../../sinks/redis/options.js';
import type { Settings } from '../../config/settings.js';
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
  const check = (values: RedisOptions): string[] =>
    redisOptions.check!(values).map((problem) => problem.replaceAll(redisOptions.prefix, prefix));
  const options = settings.read({ ...redisOptions, check }, prefix, redisOptions.prefix);
  const location = `the Redis key ${key}`;
  return {
    location,
    async *read() {
      const { createClient } = await import('../../../sinks/redis/connect.js');
      const client = await createClient(options);
      // The event has the cause; the rejection says only that the connection is closed.
      let cause: unknown;
      client.on('error', (error) => (cause ??= error));
      try {
        await client.connect().catch((error: unknown) => (cause ??= error));
        // A database that cannot be selected is only an event, and would leave us in another.
        if (cause) throw cause;
        yield* read(client, location);
      } finally {
        client.disconnect();
      }
    },
  };
}
