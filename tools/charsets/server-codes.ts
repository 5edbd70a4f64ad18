// Asks a server which codes a character set has, and what each means.
import type { Connection, RowDataPacket } from 'mysql2/promise';

export interface ServerCode {
  readonly code: Buffer;
  /** What the server converts it to, but U+FFFD where it can only give `?` or NULL. */
  readonly utf8: Buffer;
}

const QUESTION_MARK = Buffer.from('?');
const REPLACEMENT = Buffer.from('\ufffd');

/** Everything that might be a code of a legacy set, up to GB 18030's for the basic plane. */
export async function createCandidateCodes(connection: Connection): Promise<void> {
  const bytes = Array.from({ length: 256 }, (_, byte) => `(${byte})`);
  await connection.query(`
    CREATE DATABASE charsets;
    USE charsets;
    CREATE TABLE bytes (n INT) ENGINE = MEMORY;
    INSERT INTO bytes VALUES ${bytes.join()};
    CREATE TABLE codes (size INT, code VARBINARY(4), KEY (size)) ENGINE = MEMORY;
    INSERT INTO codes SELECT 1, CHAR(n) FROM bytes;
    INSERT INTO codes SELECT 2, CHAR(a.n, b.n) FROM bytes a, bytes b WHERE a.n >= 0x80;
    INSERT INTO codes SELECT 3, CHAR(0x8f, a.n, b.n) FROM bytes a, bytes b WHERE a.n >= 0x80;
    INSERT INTO codes SELECT 4, CHAR(a.n, b.n, c.n, d.n) FROM bytes a, bytes b, bytes c, bytes d
      WHERE a.n BETWEEN 0x81 AND 0x84 AND b.n BETWEEN 0x30 AND 0x39
        AND c.n BETWEEN 0x81 AND 0xfe AND d.n BETWEEN 0x30 AND 0x39`);
}

/** Each set's name, and the most bytes that one of its characters takes. */
export async function serverCharsets(connection: Connection): Promise<Map<string, number>> {
  const [rows] = await connection.query<RowDataPacket[]>('SHOW CHARACTER SET');
  return new Map(rows.map((row) => [row.Charset, Number(row.Maxlen)]));
}

/** In order. The server decides which of the candidates are one valid character. */
export async function serverCodes(
  connection: Connection,
  charset: string,
  maxBytes: number,
): Promise<ServerCode[]> {
  const sizes = [1, 2, 3, 4].slice(0, maxBytes).join();
  const text = `CONVERT(code USING ${charset})`;
  const [rows] = await connection.query<RowDataPacket[]>(`
    SELECT code, CAST(CONVERT(${text} USING utf8mb4) AS BINARY) AS utf8 FROM codes
    WHERE size IN (${sizes}) AND CAST(${text} AS BINARY) = code AND CHAR_LENGTH(${text}) = 1
    ORDER BY size, code`);
  // In eucjpms the first half of a code passes as valid, and converts to nothing.
  return rows
    .filter(({ utf8 }) => utf8?.length !== 0)
    .map(({ code, utf8 }) => ({
      code,
      utf8:
        !utf8 || (QUESTION_MARK.equals(utf8) && !QUESTION_MARK.equals(code)) ? REPLACEMENT : utf8,
    }));
}
