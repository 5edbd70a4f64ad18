import type { ConnectionSettings } from '../cluster/connection.js';
import { loginKindOf } from './check.js';
import type { SecurityOptions } from './options.js';

type Security = Pick<ConnectionSettings, 'connectTls' | 'login'>;

export async function loadSecurity(options: SecurityOptions): Promise<Security> {
  const { protocol } = options;
  return {
    connectTls: protocol.endsWith('SSL')
      ? await (await import('./tls.js')).loadTls(options)
      : undefined,
    login: protocol.startsWith('SASL') ? await loadLogin(options) : undefined,
  };
}

async function loadLogin(options: SecurityOptions): Promise<Security['login']> {
  const kind = loginKindOf(options);
  if (kind === 'password') {
    const { username, password } = options.jaas!;
    return async () => ({
      mechanism: options.mechanism!,
      username: username!,
      password: password!,
    });
  }
  const { bearerLogin, fetchOauthToken, signMskToken } = await import('./tokens.js');
  return async ({ host }, signal) => {
    const token = kind === 'msk' ? signMskToken(options, host) : fetchOauthToken(options, signal);
    return bearerLogin(await token, options);
  };
}
