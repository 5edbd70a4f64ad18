import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { ByteWriter } from '../../../../src/bytes/byte-writer.js';
import { textDecoder } from '../../../../src/source/mysql/charsets/index.js';
import { createCandidateCodes, serverCharsets } from '../../../../tools/charsets/server-codes.js';
import { serverCodes } from '../../../../tools/charsets/server-codes.js';
import { MYSQL_VERSIONS, startMysql } from '../../../../tools/servers/mysql.js';

const isUnicode = (charset) => /^(utf|ucs|binary)/.test(charset);

function toUtf8(charset, bytes) {
  let result;
  const utf8 = (buffer, start, end) => (result = Buffer.from(buffer.subarray(start, end)));
  textDecoder(charset)(bytes, 0, bytes.length, { utf8 });
  return result;
}

function utf32Range(first, last) {
  const bytes = Buffer.alloc((last - first + 1) * 4);
  for (let i = 0; i <= last - first; i++) bytes.writeUInt32BE(first + i, i * 4);
  return bytes;
}

function longGbCodes() {
  const codes = new ByteWriter();
  for (let first = 0x85; first <= 0xfe; first++) {
    for (let rest = 0; rest < 12600; rest++) {
      codes.byte(first);
      codes.byte(0x30 + Math.floor(rest / 1260));
      codes.byte(0x81 + (Math.floor(rest / 10) % 126));
      codes.byte(0x30 + (rest % 10));
    }
  }
  return codes.copy();
}

const BASIC_PLANE = Buffer.concat([utf32Range(0, 0xd7ff), utf32Range(0xe000, 0xffff)]);
const OTHER_PLANES = utf32Range(0x10000, 0x10ffff);

describe.each(MYSQL_VERSIONS)('on %s', (version) => {
  let server;
  let connection;
  let charsets;

  beforeAll(async () => {
    server = await startMysql({ version, args: ['--max-allowed-packet=64M'] });
    connection = await server.connect();
    await createCandidateCodes(connection);
    charsets = await serverCharsets(connection);
  });

  afterAll(async () => {
    await connection?.end();
    await server?.stop();
  });

  async function convert(bytes, from, to) {
    const text = `CONVERT(CAST(? AS BINARY) USING ${from})`;
    const sql = `SELECT CAST(CONVERT(${text} USING ${to}) AS BINARY) AS result`;
    return (await connection.execute(sql, [bytes]))[0][0].result;
  }

  test('every code of every legacy set reads as the server converts it', async () => {
    const faults = [];
    const legacySets = [...charsets].filter(([charset]) => !isUnicode(charset));
    expect(legacySets.length).toBeGreaterThan(32);
    for (const [charset, maxBytes] of legacySets) {
      const codes = await serverCodes(connection, charset, maxBytes);
      expect(codes.length).toBeGreaterThan(maxBytes === 1 ? 127 : 8000);
      const whole = toUtf8(charset, Buffer.concat(codes.map(({ code }) => code)));
      const isRight = whole.equals(Buffer.concat(codes.map(({ utf8 }) => utf8)));
      if (!isRight) faults.push(`${charset}: all codes in a row`);
      // Alone, a byte may take the path for ASCII.
      for (const { code, utf8 } of isRight ? codes.slice(0, 256) : codes) {
        const actual = toUtf8(charset, code);
        if (actual.equals(utf8)) continue;
        const [from, got, wanted] = [code, actual, utf8].map((bytes) => bytes.toString('hex'));
        faults.push(`${charset} ${from}: ${got} instead of ${wanted}`);
      }
    }
    expect(faults.slice(0, 50)).toEqual([]);
  });

  test('every character of every Unicode set does too', async () => {
    const unicodeSets = [...charsets.keys()].filter((name) => isUnicode(name) && name !== 'binary');
    expect(unicodeSets.length).toBeGreaterThan(5);
    for (const charset of unicodeSets) {
      const parts = [BASIC_PLANE];
      if (charsets.get(charset) === 4) parts.push(OTHER_PLANES);
      const stored = await convert(Buffer.concat(parts), 'utf32', charset);
      const expected = await convert(stored, charset, 'utf8mb4');
      expect(expected.length).toBeGreaterThan(0xffff);
      expect(toUtf8(charset, stored).equals(expected), `all of ${charset}`).toBe(true);
    }
  });

  test('the surrogates that ucs2 can hold read as SELECT sends them', async () => {
    const stored = '0061d83dde00dfff';
    const sql = `SELECT CONVERT(x'${stored}' USING ucs2) AS text`;
    const [[{ text }]] = await connection.query({ sql, typeCast: (field) => field.buffer() });
    expect(toUtf8('ucs2', Buffer.from(stored, 'hex'))).toEqual(text);
  });

  // MariaDB has no GB 18030.
  test.each(version.startsWith('mariadb') ? [] : ['gb18030'])(
    'every %s code past the basic plane reads as the server converts it',
    async (charset) => {
      const codes = longGbCodes();
      const converted = await convert(codes, charset, 'utf8mb4');
      const expected = Buffer.from(converted.toString().replaceAll('?', '\ufffd'));
      expect(toUtf8(charset, codes).equals(expected)).toBe(true);
    },
  );
});
