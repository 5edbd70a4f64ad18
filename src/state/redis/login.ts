import type { Client } from '../../../sinks/redis/connect.js';
import { redisOptions, type RedisOptions } from '../../../sinks/redis/options.js';
import type { Settings } from '../../config/settings.js';

/** A key that is not set under `prefix` is the sink's, as in Debezium Server. */
export function readRedisLogin(settings: Settings, prefix: string): RedisOptions {
  const check = (values: RedisOptions): string[] =>
    redisOptions.check!(values).map((problem) => problem.replaceAll(redisOptions.prefix, prefix));
  return settings.read({ ...redisOptions, check }, prefix, redisOptions.prefix);
}

/** The signal closes the connection, and must do so after a failure too. */
export async function connectRedis(options: RedisOptions, signal: AbortSignal): Promise<Client> {
  const { createClient, logIn } = await import('../../../sinks/redis/connect.js');
  const client = await createClient(options);
  signal.throwIfAborted();
  signal.addEventListener('abort', () => client.disconnect());
  await logIn(client);
  return client;
}
