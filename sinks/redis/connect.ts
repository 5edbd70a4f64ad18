import type { ConnectionOptions } from 'node:tls';
import { Cluster, Redis } from 'ioredis';
import { readKeyStore, readTrustStore } from '../../src/index.js';
import type { RedisOptions } from './options.js';

export type Client = Redis | Cluster;

/** Not yet connected. It never reconnects or resends by itself, which could reorder entries. */
export async function createClient(options: RedisOptions): Promise<Client> {
  const { addresses, isCluster, user, password, database, connectTimeoutMs, silenceMs } = options;
  const once = { lazyConnect: true, enableOfflineQueue: false };
  const node = {
    username: user,
    password,
    db: database,
    tls: await tlsOptions(options),
    connectTimeout: connectTimeoutMs,
    socketTimeout: silenceMs || undefined,
    disconnectTimeout: 0,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
  };
  return isCluster
    ? new Cluster([...addresses], { ...once, redisOptions: node, clusterRetryStrategy: () => null })
    : new Redis({ ...once, ...node, ...addresses[0], retryStrategy: () => null });
}

export async function logIn(client: Client): Promise<void> {
  // The event has the cause; the rejection says only that the connection is closed.
  let cause: unknown;
  client.on('error', (error: Error & { lastNodeError?: Error }) => {
    cause ??= error.lastNodeError ?? error;
  });
  await client.connect().catch((error: unknown) => (cause ??= error));
  // A database that cannot be selected is only an event, and would leave us in another.
  if (cause) throw cause;
}

async function tlsOptions(options: RedisOptions): Promise<ConnectionOptions | undefined> {
  const { tls, verifiesHost, trustStore, trustStorePassword, keyStore, keyStorePassword } = options;
  if (!tls) return undefined;
  return {
    ...(!verifiesHost && { checkServerIdentity: () => undefined }),
    ...(trustStore && (await readTrustStore(trustStore, trustStorePassword))),
    ...(keyStore && (await readKeyStore(keyStore, keyStorePassword))),
  };
}
