import type { Connection as CallbackConnection } from 'mysql2';
import { createConnection, type Connection, type SslOptions } from 'mysql2/promise';
import { FatalError, messageOf } from '../../src/index.js';
import type { Cell, Column, ColumnKind } from './columns.js';
import { BadData } from './dialect.js';
import type { Connected, Database, Dialect, ExistingColumn, Login } from './dialect.js';

const TYPES: Record<Exclude<ColumnKind, 'decimal' | 'bits'>, string> = {
  boolean: 'BOOLEAN',
  int16: 'SMALLINT',
  int32: 'INT',
  int64: 'BIGINT',
  float32: 'FLOAT',
  float64: 'DOUBLE',
  text: 'LONGTEXT',
  json: 'JSON',
  uuid: 'CHAR(36)',
  bytes: 'LONGBLOB',
  date: 'DATE',
  duration: 'TIME(6)',
  datetime: 'DATETIME(6)',
  // A TIMESTAMP cannot hold the epoch, which stands in for a zero date.
  instant: 'DATETIME(6)',
  geometry: 'GEOMETRY',
  vector: 'JSON',
};

const NARROW_KINDS = new Map<string, ColumnKind>([
  ['smallint', 'int16'],
  ['int', 'int32'],
  ['bigint', 'int64'],
  ['date', 'date'],
  ['float', 'float32'],
  ['decimal', 'decimal'],
]);

/** InnoDB's longest key, less some room for its parts that are not strings. */
const KEY_BYTES = 3000;
/** Shutdown, too many connections, lock waits, a read-only or killed server, a dropped table. */
const PASSING_ERRORS = new Set([
  1040, 1053, 1114, 1146, 1203, 1205, 1213, 1290, 1317, 1792, 1836, 1927, 4031,
]);
const BAD_DATA_ERRORS = new Set([1265, 1366, 3819]);
const OVERFLOW = 1690;

function dialectFor(isMariaDb: boolean): Dialect {
  return {
    longestName: 64,
    foldsNames: false,
    quote: (name) => `\`${name.replaceAll('`', '``')}\``,
    typeOf({ kind, precision, scale }, keyColumns) {
      if (kind === 'decimal') return `DECIMAL(${precision},${scale})`;
      if (kind === 'bits') return `BIT(${precision})`;
      if (keyColumns > 0 && kind === 'text')
        return `VARCHAR(${Math.floor(KEY_BYTES / 4 / keyColumns)})`;
      if (keyColumns > 0 && kind === 'bytes')
        return `VARBINARY(${Math.floor(KEY_BYTES / keyColumns)})`;
      return TYPES[kind];
    },
    // Keys that differ in the source, if only in case or in trailing spaces, must not merge here.
    tableOptions: `COLLATE utf8mb4_${isMariaDb ? 'nopad' : '0900'}_bin`,
    widen: (column, type) => `MODIFY ${column} ${type}`,
    placeholder({ kind, scale }) {
      // Text that is compared with a number would be read as a double.
      if (kind === 'int64' || kind === 'decimal') return `CAST(? AS DECIMAL(65,${scale}))`;
      return kind === 'bits' ? 'CAST(CONV(?, 2, 10) AS UNSIGNED)' : '?';
    },
    bind: (_column, cell) => cell,
    onConflict(key, others) {
      // Any unique key sets this clause off, so it would overwrite another row and insert nothing.
      // An expression has no way to raise an error but to overflow.
      const isSameRow = key.map((name) => `${name} <=> VALUES(${name})`).join(' AND ');
      const guard = `${key[0]} = IF(~0 + (NOT (${isSameRow})), ${key[0]}, VALUES(${key[0]}))`;
      const updates = others.map((name) => `${name} = VALUES(${name})`);
      return `ON DUPLICATE KEY UPDATE ${[guard, ...updates].join()}`;
    },
    same({ kind }: Column, name, placeholder) {
      const isJson = !isMariaDb && (kind === 'json' || kind === 'vector');
      return `${name} <=> ${isJson ? `CAST(${placeholder} AS JSON)` : placeholder}`;
    },
    deleteOne: (table, condition) => `DELETE FROM ${table} WHERE ${condition} LIMIT 1`,
  };
}

export async function openMysql({ url, user, password, tls, socket }: Login): Promise<Connection> {
  const { host, database, allowPublicKeyRetrieval } = url;

  const ssl: SslOptions | undefined = tls && {
    ...tls,
    verifyIdentity: url.tls === 'verify-identity',
  };
  const connection = await createConnection({
    stream: socket.connect(url.port ?? 3306, host),
    host,
    database,
    user,
    password,
    ssl,
    allowPublicKeyRetrieval,
    charset: 'utf8mb4',
    flags: ['-LOCAL_FILES'],
    maxPreparedStatements: 200,
  });
  return connection.on('error', () => {});
}

export async function connectMysql(login: Login): Promise<Connected> {
  const connection = await openMysql(login).catch((error: unknown) => {
    throw translate(error);
  });
  const target = new MysqlDatabase(connection);
  // Strict, so that a value which does not fit is an error instead of another value.
  await target.run(
    "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO'",
  );
  const [[version] = []] = await target.rows('SELECT VERSION()');
  return { database: target, dialect: dialectFor(String(version).includes('MariaDB')) };
}

class MysqlDatabase implements Database {
  constructor(private readonly connection: Connection) {}

  async columnsOf(table: string): Promise<ExistingColumn[]> {
    const rows = await this.rows(
      "SELECT COLUMN_NAME, DATA_TYPE, NUMERIC_PRECISION, NUMERIC_SCALE, COLUMN_KEY = 'PRI' " +
        'FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE() AND TABLE_NAME = ?',
      [table],
    );
    return rows.map(([name, type, precision, scale, isKey]) => ({
      name: String(name),
      kind: NARROW_KINDS.get(String(type)),
      precision: Number(precision),
      scale: Number(scale),
      isKey: Number(isKey) === 1,
    }));
  }

  async run(sql: string, cells?: readonly Cell[]): Promise<void> {
    await this.rows(sql, cells);
  }

  async rows(sql: string, cells?: readonly Cell[]): Promise<unknown[][]> {
    const statement = { sql, rowsAsArray: true };
    try {
      const [rows] = await (cells
        ? this.connection.execute(statement, [...cells])
        : this.connection.query(statement));
      return rows as unknown[][];
    } catch (error) {
      throw translate(error);
    }
  }

  async *stream(sql: string): AsyncGenerator<unknown[][]> {
    const { connection } = this.connection as unknown as { connection: CallbackConnection };
    const result = connection.query({ sql, rowsAsArray: true }).stream({ highWaterMark: 16 });
    try {
      for await (const first of result) {
        const rows = [first as unknown[]];
        while (result.readableLength > 0) rows.push(result.read() as unknown[]);
        yield rows;
      }
    } catch (error) {
      throw translate(error);
    }
  }
}

function translate(error: unknown): unknown {
  const {
    errno = 0,
    code,
    sqlState,
  } = error as { errno?: number; code?: string; sqlState?: string };
  if (sqlState === undefined || PASSING_ERRORS.has(errno)) return error;
  if (errno === OVERFLOW && /~\(?0/.test(messageOf(error)))
    return new BadData('another row has its value of a unique key');
  if (/^2[23]/.test(sqlState) || BAD_DATA_ERRORS.has(errno)) {
    // The server's own words quote the value.
    const column = /for column '?(\S+?)'? at row \d+$/.exec(messageOf(error))?.[1];
    return new BadData(`${code ?? errno}${column ? ` in column ${column}` : ''}`);
  }
  return new FatalError(
    `The target database refused: ${messageOf(error)}.`,
    "Check debezium.sink.jdbc.connection.*, and the account's grants.",
  );
}
