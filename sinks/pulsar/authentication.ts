import { readFileSync } from 'node:fs';
import { FatalError, messageOf, types } from '../../src/index.js';
import type { Addon, AuthenticationClass } from './addon.js';

const PACKAGE = 'org.apache.pulsar.client.impl.auth.';

export const authenticationPlugin = types.named<AuthenticationClass>({
  [`${PACKAGE}AuthenticationToken`]: 'AuthenticationToken',
  [`${PACKAGE}AuthenticationTls`]: 'AuthenticationTls',
  [`${PACKAGE}AuthenticationBasic`]: 'AuthenticationBasic',
  [`${PACKAGE}oauth2.AuthenticationOAuth2`]: 'AuthenticationOauth2',
});

const KEY = 'debezium.sink.pulsar.client.authParams';

/** From the parameters as the Java client takes them. */
export function authenticationOf(
  addon: Addon,
  plugin: AuthenticationClass,
  written: string,
  log: (problem: string) => void,
): object {
  if (plugin === 'AuthenticationToken') return new addon[plugin]({ token: tokenOf(written, log) });
  const params = parseParams(written);
  const needed = (name: string): string => {
    if (typeof params[name] === 'string') return params[name];
    throw new FatalError(
      `${KEY} has no ${name}.`,
      'Write it as JSON, or as name:value,name:value.',
    );
  };
  switch (plugin) {
    case 'AuthenticationTls':
      return new addon[plugin]({
        certificatePath: needed('tlsCertFile'),
        privateKeyPath: needed('tlsKeyFile'),
      });
    case 'AuthenticationBasic': {
      const pair = written.startsWith('{') ? undefined : /^([^:]+):(.*)$/s.exec(written);
      return new addon[plugin]({
        username: pair?.[1] ?? needed('userId'),
        password: pair?.[2] ?? needed('password'),
      });
    }
    case 'AuthenticationOauth2':
      return new addon[plugin]({
        type: 'client_credentials',
        issuer_url: needed('issuerUrl'),
        private_key: needed('privateKey'),
        audience: params.audience,
        scope: params.scope,
      });
  }
}

/** A file is read again for each connection, so that its token can be replaced. */
function tokenOf(written: string, log: (problem: string) => void): string | (() => string) {
  if (written.startsWith('{')) return String(parseParams(written).token);
  if (!written.startsWith('file:')) return written.replace(/^token:/, '');
  const read = () => readFileSync(new URL(written), 'utf8').trim();
  let token: string;
  try {
    token = read();
  } catch (error) {
    throw new FatalError(`Cannot read the token file: ${messageOf(error)}.`, `Check ${KEY}.`);
  }
  return () => {
    try {
      token = read();
    } catch (error) {
      log(`Cannot read the token file again: ${messageOf(error)}`);
    }
    return token;
  };
}

function parseParams(written: string): Record<string, unknown> {
  if (!written.startsWith('{')) {
    return Object.fromEntries(written.split(',').map((pair) => pair.trim().split(/:(.*)/s, 2)));
  }
  try {
    return JSON.parse(written);
  } catch {
    // The parser's own message would quote the secret.
    throw new FatalError(`${KEY} starts like JSON but is not.`, 'Check its quotes and commas.');
  }
}
