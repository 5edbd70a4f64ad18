import { jdbcOptions, type JdbcOptions } from '../../../sinks/jdbc/options.js';
import type { Settings } from '../../config/settings.js';

export type JdbcLogin = Pick<JdbcOptions, 'url' | 'user' | 'password'>;

const { url, user, password } = jdbcOptions.options;

/** With the keys of Debezium 3.0. */
const connectionOptions = {
  title: 'JDBC store',
  prefix: jdbcOptions.prefix,
  options: {
    url: { ...url, aliases: ['url'] },
    user: { ...user, key: 'connection.user', aliases: ['user', user.key] },
    password: { ...password, aliases: ['password'] },
  },
};

/** A key that is not set under `prefix` is the sink's, as in Debezium Server. */
export function readJdbcLogin(settings: Settings, prefix: string): JdbcLogin {
  return settings.read(connectionOptions, prefix, connectionOptions.prefix);
}
