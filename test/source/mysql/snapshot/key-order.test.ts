import { describe, expect, onTestFinished, test } from 'vitest';
import { chooseServer } from '../../../../src/source/mysql/server/choose-server.js';
import { learnTable } from '../../../../src/source/mysql/server/learn.js';
import { KeyOrder } from '../../../../src/source/mysql/snapshot/key-order.js';
import { cellWidths, scanResultRow } from '../../../../src/source/mysql/snapshot/result-rows.js';
import { CAPTURE_PASSWORD, CAPTURE_USER } from '../../../../tools/servers/mysql.js';
import { useMysql } from '../../../e2e/harness.js';

/** A type, and values at which a comparison could differ from the index's order. */
const KEYS = [
  ['TINYINT', '-128, -1, 0, 127'],
  ['MEDIUMINT', '-8388608, -1, 0, 8388607'],
  ['INT UNSIGNED ZEROFILL', '0, 10, 4294967295'],
  ['BIGINT', '-9223372036854775808, 9223372036854775806, 9223372036854775807'],
  ['BIGINT UNSIGNED', '1, 18446744073709551614, 18446744073709551615'],
  ['DECIMAL(65,30)', `-1.5, 0, 1e-30, ${'9'.repeat(35)}.1, ${'9'.repeat(35)}.2`],
  ['VARCHAR(9)', `'', 'a', 'B', 'c', 'é', 'Z', 'o''k', 'a\\\\', '😀', '?'`],
  ['VARCHAR(9) COLLATE utf8mb4_bin', `'a', 'A', 'a\\t', 'a b', 'é'`],
  ['CHAR(4) CHARSET latin1', `'', 'a', 'B', 'Ä', 'Ö', 'z', '€'`],
  ['CHAR(4)', `'', 'a', 'a b', 'ab', 'B'`],
  ['VARCHAR(4) CHARSET utf16', `'', 'a', 'B', '😀'`],
  ['VARCHAR(4) CHARSET sjis', `'a', 'ソ', '表', 'あ'`],
  ['BINARY(3)', `'', x'0001', 'a', 'A', x'ff', x'ffffff'`],
  ['VARBINARY(3)', `'', x'00', x'0000', 'a', 'a ', x'ff'`],
  [`ENUM('z', '10', 'a', '2')`, `'z', '10', 'a', 4`],
  [`SET('z', 'a', 'm')`, `'', 'z', 'a', 'z,m'`],
  ['BIT(64)', '0, 1, 48, 256, 18446744073709551614, 18446744073709551615'],
  ['YEAR', '0, 1901, 2000, 2155'],
  ['DATE', `'0000-00-00', '0001-01-01', '2020-00-00', '2020-02-31', '2020-03-01', '9999-12-31'`],
  ['TIME(6)', `'-838:59:59', '-00:00:00.000001', '0', '9:00:00', '10:00:00', '100:00:00'`],
  ['DATETIME(6)', `'0000-00-00', '2020-02-30', '2020-03-01', '2020-03-01 00:00:00.000001'`],
  ['TIMESTAMP(3)', `'0000-00-00', '1970-01-01 00:00:01', '2021-10-31 01:30:00.5', '2038-01-19'`],
];

const MARIADB_KEYS = [
  [
    'UUID',
    `'11111111-0000-1000-8000-000000000002', '00000000-1111-1000-8000-000000000003', 'ffffffff-0000-4000-8000-000000000001'`,
  ],
  ['INET6', `'::1', '::10', '::9', '2001:db8::1'`],
];

const UNORDERED = ['a INT', 'a INT UNIQUE', 'a FLOAT PRIMARY KEY', 'a TEXT, PRIMARY KEY (a(3))'];
const HASHED = ['a BLOB NOT NULL UNIQUE', 'a VARCHAR(4000) NOT NULL UNIQUE'];

describe.each([
  ['8.4', KEYS, [...UNORDERED, 'a INT NOT NULL, b INT NOT NULL, UNIQUE (a, (b + 1))']],
  ['mariadb-11.8', [...KEYS, ...MARIADB_KEYS], [...UNORDERED, ...HASHED]],
])('%s', (version, keys, unordered) => {
  const mysql = useMysql({ version });

  async function orderOf(definition) {
    await mysql.shop(`DROP TABLE IF EXISTS t; SET sql_mode = 'ALLOW_INVALID_DATES'; ${definition}`);
    const options = {
      addresses: [{ host: '127.0.0.1', port: mysql.port }],
      user: CAPTURE_USER,
      password: CAPTURE_PASSWORD,
      tlsMode: 'preferred',
    };
    const { server, session } = await chooseServer(
      options,
      undefined,
      new AbortController().signal,
    );
    onTestFinished(() => session.close());
    const learned = await learnTable(server, session, { database: 'shop', name: 't' });
    return { session, order: KeyOrder.of(learned.definition) };
  }

  /** Each row's key, as the literals that a checkpoint would hold. */
  async function cursors(session, order, after) {
    const cells = order.parts.map(({ column, expression }) => expression ?? column.name);
    const where = after ? `WHERE ${order.after(after)}` : '';
    const { packets, columnTypes } = session.rawRows(
      `SELECT ${cells.join()} FROM shop.t ${order.indexHint} ${where} ORDER BY ${order.orderBy}`,
    );
    const rows = [];
    while (await packets.wait()) {
      for (let packet; (packet = packets.next());) {
        const { buffer, bounds } = scanResultRow(packet, cellWidths(columnTypes));
        const cell = (index) => buffer.subarray(bounds[index * 2], bounds[index * 2 + 1]);
        rows.push(order.parts.map((part, index) => part.literal(cell(index))));
      }
    }
    return rows;
  }

  test.each(keys)('after any row of a key of %s come exactly the rest', async (type, list) => {
    const rows = list.split(', ').flatMap((value) => [`(${value}, 1)`, `(${value}, 2)`]);
    for (const key of ['k, n DESC', 'n, k DESC']) {
      const { session, order } = await orderOf(
        `CREATE TABLE t (k ${type}, n INT, PRIMARY KEY (${key})); INSERT INTO t VALUES ${rows.join()}`,
      );
      const all = await cursors(session, order);
      expect(all).toHaveLength(rows.length);
      for (const [index, cursor] of all.entries())
        expect(await cursors(session, order, cursor)).toEqual(all.slice(index + 1));
    }
  });

  test('only an index that tells every row apart, exactly, gives an order', async () => {
    const orderBy = async (columns) =>
      (await orderOf(`CREATE TABLE t (${columns})`)).order?.orderBy;
    expect(await orderBy('a INT, b INT NOT NULL, UNIQUE (a), UNIQUE (b)')).toBe('`b`');
    for (const columns of unordered)
      expect([columns, await orderBy(columns)]).toEqual([columns, undefined]);
  });
});
