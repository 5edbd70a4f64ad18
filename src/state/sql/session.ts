import type { ResultSetHeader } from 'mysql2/promise';
import { logIn } from '../../../sinks/jdbc/connect.js';
import type { Login } from '../../../sinks/jdbc/dialect.js';
import type { JdbcLogin } from './options.js';

export type Value = string | number | Buffer | null;

/** A connection on which each statement commits by itself. Parameters are written `?`. */
export interface SqlSession {
  /** The most bytes that one value may have. */
  readonly largestValue: number;
  rows(sql: string, values?: readonly Value[]): Promise<unknown[][]>;
  /** Whether it found a row to change. */
  change(sql: string, values?: readonly Value[]): Promise<boolean>;
  /** Throws if the account may not run this DDL, and changes nothing. */
  rehearse(sql: string): Promise<void>;
}

export type Fault = 'login' | 'denied' | 'no-table' | 'other-table' | 'exists';

/** By MySQL's number or PostgreSQL's state. Any other failure may pass. */
const FAULTS: Readonly<Record<Fault, readonly (number | string)[]>> = {
  login: [1044, 1045, 1049, 1698, '28000', '28P01', '3D000', '3F000'],
  denied: [1142, 1143, '42501'],
  'no-table': [1146, '42P01'],
  'other-table': [1054, 1364, 1406, '42703', '22001', '23502'],
  exists: [1062, '23505', '42P07', '42710'],
};

/** Of a packet, what is not the value. */
const PACKET_OVERHEAD = 4096;

export function faultOf(error: unknown): Fault | undefined {
  const { errno, code } = error as { errno?: number; code?: string };
  return (Object.keys(FAULTS) as Fault[]).find((fault) =>
    FAULTS[fault].some((known) => known === errno || known === code),
  );
}

/** The signal closes it. */
export function openSession(login: JdbcLogin, signal: AbortSignal): Promise<SqlSession> {
  return logIn(login, signal, login.url.dialect === 'mysql' ? mysqlSession : postgresqlSession);
}

async function mysqlSession(login: Login): Promise<SqlSession> {
  const { openMysql } = await import('../../../sinks/jdbc/mysql.js');
  const connection = await openMysql(login);
  const run = async (text: string, values: readonly Value[] = []): Promise<unknown> => {
    // MariaDB knows only this spelling.
    const sql = text.replace('FOR SHARE', 'LOCK IN SHARE MODE');
    return (await connection.execute({ sql, rowsAsArray: true }, [...values]))[0];
  };
  // A statement that we have given up on must not wait on in the server, holding a connection.
  await connection.query(
    "SET autocommit = 1, sql_mode = 'STRICT_ALL_TABLES', lock_wait_timeout = 10, innodb_lock_wait_timeout = 10",
  );
  const [[packetBytes] = []] = (await run('SELECT @@max_allowed_packet')) as unknown[][];
  return {
    largestValue: Math.max(Number(packetBytes) - PACKET_OVERHEAD, Number(packetBytes) / 2),
    rows: async (sql, values) => (await run(sql, values)) as unknown[][],
    change: async (sql, values) => ((await run(sql, values)) as ResultSetHeader).affectedRows > 0,
    async rehearse(sql) {
      await connection.prepare(sql);
      // A read-only server objects only when something runs.
      await connection.query('START TRANSACTION READ WRITE');
      await connection.query('ROLLBACK');
    },
  };
}

async function postgresqlSession(login: Login): Promise<SqlSession> {
  const { openPostgresql } = await import('../../../sinks/jdbc/postgresql.js');
  const client = await openPostgresql(login);
  const run = (sql: string, values: readonly Value[] = []) => {
    let position = 0;
    const text = sql.replaceAll('?', () => `$${++position}`);
    return client.query({ text, values: [...values], rowMode: 'array' });
  };
  await run("SET lock_timeout = '10s'");
  return {
    largestValue: Infinity,
    rows: async (sql, values) => (await run(sql, values)).rows,
    change: async (sql, values) => ((await run(sql, values)).rowCount ?? 0) > 0,
    async rehearse(sql) {
      // In one request, so that no lock waits for this process.
      await client.query(`BEGIN; ${sql}; ROLLBACK`).catch(async (error: unknown) => {
        await client.query('ROLLBACK');
        throw error;
      });
    },
  };
}
