// Values that are easy to get wrong, each spelt out, from the snapshot and from the stream.
import { beforeAll, describe, expect, test } from 'vitest';
import { startMysql } from '../../../../tools/servers/mysql.js';
import { openCapture } from '../capture.js';
import { parseExactly } from './judge.js';

const stored = (value, text) => ({ value, stored: text });
const POINT_WKB = 'AQEAAAAAAAAAAADwPwAAAAAAAABA';
const same = (type, ...texts) => texts.map((text) => [type, `'${text}'`, text]);

/** A type, a literal, and what is sent. Numbers are given as their JSON text. */
const VALUES = [
  ['BIGINT UNSIGNED', '18446744073709551615', '18446744073709551615'],
  ['TIME', "'-838:59:59'", '-3020399000000'],
  ['TIME(1)', "'-00:00:00.1'", '-100000'],
  ['TIME(4)', "'-00:00:01.0001'", '-1000100'],
  ['TIME(6)', "'-12:34:56.000001'", '-45296000001'],
  ['YEAR', '0', '0'],
  ['DATE', "'0050-01-01'", '-701265'],
  ['DATE', "'1582-10-10'", '-141432'],
  ['DATE', "'0000-00-00'", stored(null, '0000-00-00')],
  ['DATE NOT NULL', "'2023-02-31'", stored('0', '2023-02-31')],
  ['DATETIME(2)', "'2020-00-05 01:02:03.04'", stored(null, '2020-00-05 01:02:03.04')],
  ['TIMESTAMP NOT NULL', '0', stored('1970-01-01T00:00:00Z', '0000-00-00 00:00:00')],
  ['TIMESTAMP(3) NULL', "'2020-01-01 00:00:00.100'", '2020-01-01T00:00:00.100Z'],
  ['FLOAT', '1.2345678', '1.2345678'],
  ['REAL', '0.1234567890123', '0.1234567890123'],
  [
    'POINT',
    "ST_GeomFromText('POINT(1 2)', 3857)",
    { x: '1.0', y: '2.0', wkb: POINT_WKB, srid: '3857' },
  ],
  ['GEOMETRY', 'POINT(1, 2)', { wkb: POINT_WKB, srid: null }],
  ["ENUM('a', 'b')", "'neither'", ''],
  ["SET('', 'a', 'b')", '7', 'a,b'],
  ["SET('a', '', 'b')", '7', 'a,,b'],
  ["ENUM('a\ufffd') CHARSET tis620", '1', 'a\ufffd'],
  // The driver knows none of these character sets.
  ...same('VARCHAR(3) CHARSET dec8', 'é'),
  ...same('TEXT CHARSET geostd8', 'ა'),
  ...same("ENUM('å') CHARSET swe7", 'å'),
];

const vector = (literal) => ['VECTOR(2)', literal, ['1.5', '-1.0E-10']];
const VALUES_ON = {
  9: [
    vector("STRING_TO_VECTOR('[1.5, -1e-10]')"),
    ['VECTOR(9)', "STRING_TO_VECTOR('[2]')", ['2.0']],
    ['JSON', `'{"b":1.0,"a":[null]}'`, '{"a": [null], "b": 1.0}'],
    // Stored with the longitude first.
    [
      'POINT SRID 4326',
      "ST_GeomFromText('POINT(2 1)', 4326)",
      { x: '1.0', y: '2.0', wkb: POINT_WKB, srid: '4326' },
    ],
  ],
  'mariadb-11.8': [
    vector("VEC_FromText('[1.5, -1e-10]')"),
    // The server reorders the parts of versions 1 to 5, and the binlog drops trailing zeros.
    ...same(
      'UUID',
      '01234567-89ab-1def-8123-456789abcdef',
      '01234567-89ab-4def-8123-456789abcdef',
      '01234567-89ab-7def-8123-456789abcdef',
      '01234567-89ab-1def-8100-000000000000',
      '00000000-0000-1000-8000-000000000020',
      '00000000-0000-0000-0000-000000000000',
    ),
    ...same('INET4', '0.0.0.0', '10.0.0.0', '192.168.32.32'),
    ...same(
      'INET6',
      '::',
      '::1',
      '2001:db8::',
      '::ffff:10.0.0.1',
      '::10.0.0.1',
      '1::1:0:0:1:1',
      '::2020',
    ),
    ...same('JSON', '{"b":1.0,  "a":[null]}'),
    ...same('VARCHAR(200) COMPRESSED', '', 'short', 'é'.repeat(200)),
    ['BLOB COMPRESSED', "REPEAT('abc', 9000)", 'YWJj'.repeat(9000)],
  ],
};

/** A type and a DEFAULT, which the schema must give as the value that rows get. */
const DEFAULTS = [
  ...["'007'", '1.5', '-2.5', '1e2', 'TRUE', "b'101'", '0x10', "' 12'", '+3'].map((text) => [
    'INT',
    text,
  ]),
  ['BIGINT UNSIGNED', '18446744073709551615'],
  ...['1.005', "'-.5'", '1e1', '0'].map((text) => ['DECIMAL(6,2)', text]),
  ...['FLOAT', 'FLOAT(7,2)', 'DOUBLE(7,2)', 'DOUBLE'].map((type) => [type, '1.126']),
  ...['5', "b'0101'", '0x0105', "'a'"].map((text) => ['BIT(12)', text]),
  ['BIT', 'FALSE'],
  ...['0', "'0'", "'0000'", '69', "'70'", '2155'].map((text) => ['YEAR', text]),
  ...[
    "'it''s'",
    "'a\\nb'",
    '"x" \'y\'',
    "N'n'",
    "_latin1'z'",
    '0x6162',
    '007',
    '-.50',
    '1e3',
    'TRUE',
  ].map((text) => ['VARCHAR(9)', text]),
  ['CHAR(5)', "'a  '"],
  ...["'ab'", '0x0061', '12'].map((text) => ['BINARY(4)', text]),
  ...["'B'", "'a '"].map((text) => ["ENUM('a', 'b')", text]),
  ...["'C,a'", "''", "'b,b'"].map((text) => ["SET('a', 'b', 'c')", text]),
  ...["'2020-1-2'", '20200102', "'200102'", "'99/1/2'", '0'].map((text) => ['DATE', text]),
  ...["'2020-01-02'", "'2020-01-02T03:04'", '20200102030405', "'2020-01-02 03:04:05.4'"].map(
    (text) => ['DATETIME', text],
  ),
  ['DATETIME(4)', "'2020-01-02 03:04:05.12344'"],
  ...["'1:2'", '102', '5', "'-1 02:03:04'", "'1:2:3.4'"].map((text) => ['TIME', text]),
  ['TIMESTAMP(2) NULL', "'2020-01-02 03:04:05.1'"],
];
const DEFAULTS_ON = {
  9: [
    ['TIMESTAMP NULL', "'2020-01-02 03:04:05+05:30'"],
    ['DATETIME', "'2020-01-02 03:04:05-01:00'"],
  ],
  'mariadb-11.8': [
    ['UUID', "'0123456789AB1DEF8123456789ABCDEF'"],
    ['DATE', "DATE '2020-01-02'"],
    ['INET4', "'010.0.0.1'"],
    ...["'000B:0:0::1'", "'::FFFF:1.2.3.4'", "'1::'"].map((text) => ['INET6', text]),
  ],
};

describe.each(['9', 'mariadb-11.8'])('on %s', (version) => {
  let server;
  let databases = 0;

  beforeAll(async () => {
    server = await startMysql({ version });
    return server.stop;
  });

  /** The record of one row from a snapshot, and that of its twin, whose DDL was streamed too. */
  async function capturedBothWays(columns, literals, properties = {}) {
    const database = `d${++databases}`;
    const table = (name) =>
      `SET sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00';
       CREATE TABLE ${name} (${columns.map((column, at) => `c${at} ${column}`).join()});
       INSERT INTO ${name} VALUES (${literals.join()})`;
    await server.sql(`CREATE DATABASE ${database}; USE ${database}; ${table('early')}`);
    const capture = await openCapture(
      server,
      { 'database.include.list': database, ...properties.source },
      { 'debezium.format.schemas.enable': true },
    );
    const snapshot = await capture.read();
    await server.sql(table('late'), database);
    return [...snapshot, ...(await capture.read())].map(({ line }) => parseExactly(line));
  }

  function sent({ value, headers }, at) {
    const cell = value.payload.after[`c${at}`];
    const text = headers[`__tailrace.stored.after.c${at}`]?.payload;
    return text === undefined ? cell : stored(cell, text);
  }

  test('values at the edges', async () => {
    const cases = [...VALUES, ...VALUES_ON[version]];
    const records = await capturedBothWays(
      cases.map(([type]) => type),
      cases.map(([, literal]) => literal),
    );
    const seen = records.map((record) =>
      cases.map(([type, literal], at) => [type, literal, sent(record, at)]),
    );
    expect(seen).toEqual([cases, cases]);
  });

  test('defaults in odd spellings', async () => {
    const columns = [...DEFAULTS, ...DEFAULTS_ON[version]].map(
      ([type, text]) => `${type} DEFAULT ${text}`,
    );
    const records = await capturedBothWays(columns, []);
    expect(records).toHaveLength(2);
    for (const { value } of records) {
      const { fields } = value.schema.fields[1];
      const labelled = (read) => columns.map((column, at) => `${column}: ${read(at) ?? null}`);
      expect(labelled((at) => fields[at].default)).toEqual(
        labelled((at) => value.payload.after[`c${at}`]),
      );
    }
  });

  test('a BOOLEAN that holds more than 1 says so in a header', async () => {
    const [learned, declared] = await capturedBothWays(['BOOLEAN', 'BOOL', 'BOOL'], [2, -1, 1]);
    expect([0, 1, 2].map((at) => sent(learned, at))).toEqual(['2', '-1', '1']);
    expect([0, 1, 2].map((at) => sent(declared, at))).toEqual([
      stored(true, '2'),
      stored(true, '-1'),
      true,
    ]);
  });

  test.each([
    ['connect', 'TIME', "'-00:00:01'", /c0, a TIME is negative.*adaptive_time_microseconds/],
    ['isostring', 'TIME', "'24:00:00'", /c0, a TIME is negative or 24 hours/],
    ['nanoseconds', 'DATETIME', "'9999-01-01'", /c0, a DATETIME outside.*microseconds/],
  ])('what the mode %s cannot carry stops capture', async (mode, type, literal, message) => {
    const source = { 'time.precision.mode': mode };
    await expect(capturedBothWays([type], [literal], { source })).rejects.toThrow(message);
  });

  test('a fallback replaces a zero date, but not NULL', async () => {
    const source = {
      converters: 'zero',
      'zero.type': 'io.debezium.connector.binlog.converters.ZeroDateFallbackConverter',
      'zero.fallback.date': '1970-01-03',
    };
    const records = await capturedBothWays(['DATE', 'DATE'], [0, 'NULL'], { source });
    const expected = [stored('2', '0000-00-00'), null];
    expect(records.map((record) => [sent(record, 0), sent(record, 1)])).toEqual([
      expected,
      expected,
    ]);
  });
});
