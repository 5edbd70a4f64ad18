import { Socket } from 'node:net';
import { messageOf, readTrustStore } from '../../src/index.js';
import type { Connected, Login } from './dialect.js';
import type { JdbcOptions } from './options.js';

const NO_TLS_OFFERED = /does not support (?:SSL|secure) connection/;

type Account = Pick<JdbcOptions, 'url' | 'user' | 'password'>;

/** The signal closes the connection. */
export async function connect(options: Account, signal: AbortSignal): Promise<Connected> {
  const driver =
    options.url.dialect === 'mysql'
      ? (await import('./mysql.js')).connectMysql
      : (await import('./postgresql.js')).connectPostgresql;
  return logIn(options, signal, driver);
}

/** Gives the driver a socket that the signal destroys, and TLS as the URL asks. */
export async function logIn<T>(
  options: Account,
  signal: AbortSignal,
  driver: (login: Login) => Promise<T>,
): Promise<T> {
  const { url, user = url.user, password = url.password } = options;
  const attempt = (tls: Login['tls']): Promise<T> => {
    signal.throwIfAborted();
    const socket = new Socket().setNoDelay().setKeepAlive(true, 10_000);
    signal.addEventListener('abort', () => socket.destroy());
    return driver({ url, user, password, tls, socket });
  };
  if (url.tls === 'disabled') return attempt(undefined);
  const trusted = url.trustStore
    ? await readTrustStore(url.trustStore, url.trustStorePassword)
    : {};
  try {
    return await attempt({ rejectUnauthorized: url.tls.startsWith('verify'), ...trusted });
  } catch (error) {
    if (url.tls === 'preferred' && NO_TLS_OFFERED.test(messageOf(error))) return attempt(undefined);
    throw error;
  }
}
