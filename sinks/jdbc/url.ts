import type { OptionType } from '../../src/index.js';

export type TlsMode = 'disabled' | 'preferred' | 'required' | 'verify-ca' | 'verify-identity';

export interface DatabaseUrl {
  readonly dialect: 'mysql' | 'postgresql';
  readonly host: string;
  readonly port: number | undefined;
  readonly database: string;
  readonly schema: string | undefined;
  readonly user: string | undefined;
  readonly password: string | undefined;
  readonly tls: TlsMode;
  readonly trustStore: string | undefined;
  readonly trustStorePassword: string | undefined;
  readonly allowPublicKeyRetrieval: boolean;
}

/** As the MySQL, MariaDB and PostgreSQL drivers spell them. */
const TLS_MODES = new Map<string, TlsMode>([
  ['disable', 'disabled'],
  ['disabled', 'disabled'],
  ['allow', 'preferred'],
  ['prefer', 'preferred'],
  ['preferred', 'preferred'],
  ['require', 'required'],
  ['required', 'required'],
  ['trust', 'required'],
  ['verify-ca', 'verify-ca'],
  ['verify-full', 'verify-identity'],
  ['verify-identity', 'verify-identity'],
]);

export const databaseUrl: OptionType<DatabaseUrl> = {
  expected:
    '`jdbc:mysql://`, `jdbc:mariadb://` or `jdbc:postgresql://`, then `host[:port]/database`',
  parse(written) {
    const address = /^jdbc:((?:mysql|mariadb|postgresql):\/\/[^,/]+\/.+)$/.exec(
      written.trim(),
    )?.[1];
    if (address === undefined || !URL.canParse(address)) return undefined;
    const url = new URL(address);
    const parameters = new Map(
      [...url.searchParams].map(([name, value]) => [name.toLowerCase(), value]),
    );
    const take = (...names: string[]): string | undefined => {
      const value = names.map((name) => parameters.get(name)).find((given) => given !== undefined);
      for (const name of names) parameters.delete(name);
      return value;
    };
    const parsed: DatabaseUrl = {
      dialect: url.protocol === 'postgresql:' ? 'postgresql' : 'mysql',
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: url.port === '' ? undefined : Number(url.port),
      database: decodeURIComponent(url.pathname.slice(1)),
      schema: take('currentschema'),
      user: take('user'),
      password: take('password'),
      tls: tlsMode(take('sslmode'), take('ssl', 'usessl')),
      trustStore: take('sslrootcert', 'serversslcert', 'trustcertificatekeystoreurl')?.replace(
        /^file:(?:\/\/)?/,
        '',
      ),
      trustStorePassword: take('trustcertificatekeystorepassword'),
      allowPublicKeyRetrieval: take('allowpublickeyretrieval')?.toLowerCase() === 'true',
    };
    // The rest tune a JDBC driver. One that concerns security must not be dropped in silence.
    const unknown = [...parameters.keys()].find((name) => /ssl|cert|store/.test(name));
    if (unknown)
      throw new Error(`its parameter ${unknown} is not supported; use sslmode and sslrootcert`);
    return parsed.database === '' ? undefined : parsed;
  },
};

function tlsMode(mode: string | undefined, flag: string | undefined): TlsMode {
  if (mode === undefined) {
    if (flag === undefined) return 'preferred';
    return flag.toLowerCase() === 'false' ? 'disabled' : 'verify-identity';
  }
  const known = TLS_MODES.get(mode.toLowerCase().replace('_', '-'));
  if (!known)
    throw new Error('its sslmode must be disable, prefer, require, verify-ca or verify-full');
  return known;
}
