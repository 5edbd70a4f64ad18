import { expect, test } from 'vitest';
import { databaseUrl } from '../../../sinks/jdbc/url.js';

test.each([
  [
    'jdbc:mysql://db/shop',
    { dialect: 'mysql', host: 'db', port: undefined, database: 'shop', tls: 'preferred' },
  ],
  [
    'jdbc:mariadb://[::1]:3307/a%20b?sslMode=verify-full',
    { host: '::1', port: 3307, database: 'a b', tls: 'verify-identity' },
  ],
  ['jdbc:mysql://db/shop?useSSL=false&rewriteBatchedStatements=true', { tls: 'disabled' }],
  ['jdbc:mysql://db/shop?sslMode=VERIFY_CA', { tls: 'verify-ca' }],
  [
    'jdbc:postgresql://db/shop?currentSchema=copy&user=u&password=p&ssl=true&sslrootcert=/ca.pem',
    {
      dialect: 'postgresql',
      schema: 'copy',
      user: 'u',
      password: 'p',
      tls: 'verify-identity',
      trustStore: '/ca.pem',
    },
  ],
])('reads %s', (written, expected) => {
  expect(databaseUrl.parse(written)).toMatchObject(expected);
});

test.each([
  'jdbc:oracle:thin:@db:1521/x',
  'jdbc:mysql://db',
  'jdbc:mysql://a,b/shop',
  'mysql://db/shop',
])('refuses %s', (written) => {
  expect(databaseUrl.parse(written)).toBeUndefined();
});

test('refuses a security parameter that it would otherwise drop', () => {
  expect(() => databaseUrl.parse('jdbc:postgresql://db/x?sslkey=/key')).toThrow(
    'sslkey is not supported',
  );
});
