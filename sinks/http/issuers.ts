// The two kinds of token service that Debezium's sink can log in to.
import { FatalError } from '../../src/index.js';
import { Endpoint, type Reply } from './client.js';
import { type HttpOptions, PREFIX } from './options.js';
import { type Issuer, Tokens } from './tokens.js';

export function tokensFor(options: HttpOptions): Tokens | undefined {
  if (options.authentication === 'oauth2') return new Tokens(oauth2Issuer(options));
  return options.authentication === 'jwt' ? new Tokens(jwtIssuer(options)) : undefined;
}

function oauth2Issuer(options: HttpOptions): Issuer {
  const { clientId, clientSecret, scope } = options;
  const endpoint = new Endpoint(options.tokenUrl!, options.timeoutMs);
  const form = new URLSearchParams({ grant_type: 'client_credentials', ...(scope && { scope }) });
  for (const { parts, value } of options.tokenParameters) form.set(parts[0]!, value);
  const headers: Record<string, string> = {
    'Content-Type': 'application/x-www-form-urlencoded',
    Accept: 'application/json',
  };
  if (options.clientAuthentication === 'client_secret_post') {
    form.set('client_id', clientId!);
    form.set('client_secret', clientSecret!);
  } else {
    headers.Authorization = `Basic ${Buffer.from(`${clientId}:${clientSecret}`).toString('base64')}`;
  }
  return {
    endpoints: [endpoint],
    async issue() {
      const reply = await endpoint.post(headers, Buffer.from(form.toString()));
      const { token, expiresIn } = readGrant(reply, endpoint, 'oauth2', 'access_token');
      return { authorization: `Bearer ${token}`, lifetimeMs: expiresIn && expiresIn * 1000 };
    },
  };
}

function jwtIssuer(options: HttpOptions): Issuer {
  const base = options.jwtUrl!;
  const at = (path: string) => new Endpoint(joinUrl(base, path), options.timeoutMs);
  const [login, refresh] = [at('auth/authenticate'), at('auth/refreshToken')];
  const post = (endpoint: Endpoint, fields: object): Promise<Reply> => {
    const body = {
      ...fields,
      token_expiry_in_minutes: options.jwtMinutes,
      refresh_token_expiry_in_minutes: options.jwtRefreshMinutes,
    };
    return endpoint.post({ 'Content-Type': 'application/json' }, Buffer.from(JSON.stringify(body)));
  };
  let refreshToken: unknown;
  return {
    endpoints: [login, refresh],
    async issue() {
      let reply = refreshToken ? await post(refresh, { jwt_refresh_token: refreshToken }) : null;
      // A refresh token expires too.
      if (reply?.status !== 200) {
        reply = await post(login, { username: options.jwtUser, password: options.jwtPassword });
      }
      const { token, expiresIn, fields } = readGrant(reply, login, 'jwt', 'jwt');
      refreshToken = fields.jwt_refresh_token;
      // The colon is Debezium's, and its receivers expect it.
      return { authorization: `Bearer: ${token}`, lifetimeMs: expiresIn };
    },
  };
}

/** Debezium adds no slash, but without one after a bare host the path would change the host. */
function joinUrl(base: string, path: string): string {
  return new URL(base).href + path;
}

function readGrant({ status, body }: Reply, { origin }: Endpoint, kind: string, name: string) {
  if (status >= 500 || status === 408 || status === 429) {
    throw new Error(`the token service at ${origin} answered ${status}`);
  }
  const fields = status < 300 ? parseObject(body) : {};
  const token = fields[name];
  if (typeof token !== 'string' || !/^[!-~]+$/.test(token)) {
    throw new FatalError(
      `The token service at ${origin} answered ${status} and gave no ${name}.`,
      `Check the credentials and the URL in ${PREFIX}authentication.${kind}.*.`,
    );
  }
  return { token, expiresIn: Number(fields.expires_in) || undefined, fields };
}

function parseObject(body: Buffer): Record<string, unknown> {
  try {
    return Object(JSON.parse(body.toString())) as Record<string, unknown>;
  } catch {
    return {};
  }
}
