import {
  AuthorizationError,
  connect,
  type ConnectionOptions,
  jwtAuthenticator,
  type NatsConnection,
  nkeyAuthenticator,
} from '@nats-io/transport-node';
import { FatalError, messageOf, readKeyStore, readTrustStore } from '../../src/index.js';
import { type JetStreamOptions, PREFIX, type Server } from './options.js';

/** Tries each server once, starting with number `first`. The connection never reconnects. */
export async function connectToAny(
  options: JetStreamOptions,
  first: number,
): Promise<NatsConnection> {
  const stores = await storesOf(options);
  const problems: string[] = [];
  for (const at of options.servers.keys()) {
    const server = options.servers[(first + at) % options.servers.length]!;
    // The library ignores a URL's scheme, and checks an IP address against the name localhost.
    const tls = server.tls || stores ? { ...stores, host: server.hostname } : undefined;
    try {
      return await connect({
        ...credentialsOf(options, server),
        servers: server.address,
        tls: tls as ConnectionOptions['tls'],
        name: 'tailrace',
        timeout: options.silenceMs,
        reconnect: false,
        ignoreClusterUpdates: true,
      });
    } catch (error) {
      if (error instanceof AuthorizationError) {
        throw new FatalError('NATS refused the credentials.', `Check ${PREFIX}auth.*.`);
      }
      problems.push(`${server.address}: ${messageOf(error)}`);
    }
  }
  throw new Error(problems.join('; '));
}

function credentialsOf(options: JetStreamOptions, server: Server): ConnectionOptions {
  const { jwt, seed, user, password } = options;
  if (seed !== undefined) {
    const bytes = Buffer.from(seed);
    return { authenticator: jwt ? jwtAuthenticator(jwt, bytes) : nkeyAuthenticator(bytes) };
  }
  if (user !== undefined) return { user, pass: password };
  if (server.password) return { user: server.username, pass: server.password };
  return server.username ? { token: server.username } : {};
}

async function storesOf(options: JetStreamOptions): Promise<object | undefined> {
  const { keyStore, keyStorePassword, trustStore, trustStorePassword } = options;
  const trust = trustStore ? await readTrustStore(trustStore, trustStorePassword) : undefined;
  if (!keyStore) return trust;
  return {
    ...(await readKeyStore(keyStore, keyStorePassword, options.keyPassword)),
    ...(trust ?? (await readTrustStore(keyStore, keyStorePassword))),
  };
}
