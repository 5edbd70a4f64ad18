import { Client, DatabaseError } from 'pg';
import { FatalError } from '../../src/index.js';
import type { Cell, ColumnKind } from './columns.js';
import { BadData } from './dialect.js';
import type { Connected, Database, Dialect, ExistingColumn, Login } from './dialect.js';

const TYPES: Record<ColumnKind, string> = {
  boolean: 'boolean',
  int16: 'smallint',
  int32: 'integer',
  int64: 'bigint',
  // With no bounds, so that it never rounds.
  decimal: 'numeric',
  float32: 'real',
  float64: 'double precision',
  text: 'text',
  // Unlike jsonb, it takes every document and keeps its text.
  json: 'json',
  uuid: 'uuid',
  bytes: 'bytea',
  bits: 'bit varying',
  date: 'date',
  // A MySQL TIME can be negative, or longer than a day.
  duration: 'interval',
  datetime: 'timestamp',
  instant: 'timestamptz',
  geometry: 'bytea',
  vector: 'real[]',
};

const NARROW_KINDS = new Map<string, ColumnKind>([
  ['smallint', 'int16'],
  ['integer', 'int32'],
  ['bigint', 'int64'],
  ['date', 'date'],
  ['real', 'float32'],
  ['numeric', 'decimal'],
]);

/** Connection, rollback, resource and operator classes; read-only, lock timeout, dropped table. */
const PASSING_STATES = /^(?:08|40|53|57|58|25006|55P03|42P01)/;
const BAD_DATA_STATES = /^(?:2[123]|54000)/;
const EWKB_HAS_SRID = 0x20000000;
const MOST_FETCHED = 2000;
const FETCH_BYTES = 1 << 20;

const quote = (name: string): string => `"${name.replaceAll('"', '""')}"`;

const dialect: Dialect = {
  longestName: 63,
  foldsNames: true,
  quote,
  typeOf: ({ kind }) => TYPES[kind],
  tableOptions: '',
  widen: (column, type) => `ALTER ${column} TYPE ${type}`,
  placeholder: (_column, position) => `$${position}`,
  bind({ kind }, cell) {
    if (kind === 'geometry') return extendedWkb(cell as Buffer);
    if (kind === 'vector') return `{${(cell as string).slice(1, -1)}}`;
    if (Object.is(cell, -0)) return '-0';
    const isYearZero =
      (kind === 'date' || kind === 'datetime') && (cell as string).startsWith('0000');
    return isYearZero ? `0001${(cell as string).slice(4)} BC` : cell;
  },
  onConflict(key, others) {
    const updates = others.map((name) => `${name} = EXCLUDED.${name}`).join();
    return `ON CONFLICT (${key.join()}) DO ${updates ? `UPDATE SET ${updates}` : 'NOTHING'}`;
  },
  same: ({ kind }, name, placeholder) =>
    kind === 'json'
      ? `${name}::jsonb IS NOT DISTINCT FROM ${placeholder}::jsonb`
      : `${name} IS NOT DISTINCT FROM ${placeholder}`,
  deleteOne: (table, condition) =>
    `DELETE FROM ${table} WHERE (tableoid, ctid) = (SELECT tableoid, ctid FROM ${table} WHERE ${condition} LIMIT 1)`,
};

/** PostGIS's form, which keeps the SRID and casts to `geometry`. MySQL's WKB is little-endian. */
function extendedWkb(sridAndWkb: Buffer): Buffer {
  const [srid, wkb] = [sridAndWkb.subarray(0, 4), sridAndWkb.subarray(4)];
  if (srid.readInt32LE() === 0) return wkb;
  const extended = Buffer.concat([wkb.subarray(0, 5), srid, wkb.subarray(5)]);
  extended.writeInt32LE(extended.readInt32LE(1) | EWKB_HAS_SRID, 1);
  return extended;
}

export async function openPostgresql({ url, user, password, tls, socket }: Login): Promise<Client> {
  const anyHost = url.tls === 'verify-identity' ? {} : { checkServerIdentity: () => undefined };
  const client = new Client({
    stream: () => socket,
    host: url.host,
    port: url.port ?? 5432,
    database: url.database,
    user,
    password,
    ssl: tls ? { ...tls, ...anyHost } : false,
    application_name: 'tailrace',
    connectionTimeoutMillis: 10_000,
  });
  client.on('error', () => {});
  await client.connect();
  if (url.schema) await client.query("SELECT set_config('search_path', $1, false)", [url.schema]);
  return client;
}

export async function connectPostgresql(login: Login): Promise<Connected> {
  const client = await openPostgresql(login).catch((error: unknown) => {
    throw translate(error);
  });
  const database = new PostgresqlDatabase(client);
  await database.run("SET TIME ZONE 'UTC'");
  return { database, dialect };
}

class PostgresqlDatabase implements Database {
  constructor(private readonly client: Client) {}

  async columnsOf(table: string): Promise<ExistingColumn[]> {
    const rows = await this.rows(
      `SELECT attname, format_type(atttypid, atttypmod), coalesce(attnum = ANY(indkey), false)
       FROM pg_attribute LEFT JOIN pg_index ON indrelid = attrelid AND indisprimary
       WHERE attrelid = to_regclass($1) AND attnum > 0 AND NOT attisdropped`,
      [quote(table)],
    );
    return rows.map(([name, type, isKey]) => {
      const [base = '', precision, scale] = String(type).split(/[(,)]/);
      const kind = base === 'numeric' && !precision ? undefined : NARROW_KINDS.get(base);
      return {
        name: String(name),
        kind,
        precision: Number(precision),
        scale: Number(scale),
        isKey: isKey === true,
      };
    });
  }

  async run(sql: string, cells?: readonly Cell[]): Promise<void> {
    await this.rows(sql, cells);
  }

  async rows(text: string, cells: readonly Cell[] = []): Promise<unknown[][]> {
    try {
      return (await this.client.query({ text, values: [...cells], rowMode: 'array' })).rows;
    } catch (error) {
      throw translate(error);
    }
  }

  /** The cursor ends with the transaction, or with the savepoint that came before it. */
  async *stream(sql: string): AsyncGenerator<unknown[][]> {
    await this.run(`DECLARE reading NO SCROLL CURSOR FOR ${sql}`);
    for (let count = 1; ;) {
      const rows = await this.rows(`FETCH ${count} FROM reading`);
      if (rows.length === 0) return;
      let size = 0;
      for (const row of rows) for (const cell of row) size += String(cell).length;
      count = Math.ceil(Math.min(count * 2, MOST_FETCHED, (rows.length * FETCH_BYTES) / size));
      yield rows;
    }
  }
}

function translate(error: unknown): unknown {
  if (!(error instanceof DatabaseError) || PASSING_STATES.test(error.code ?? '')) return error;
  if (BAD_DATA_STATES.test(error.code ?? '')) {
    // The server's own words quote the value.
    const subject = error.constraint ?? error.column;
    return new BadData(
      `SQLSTATE ${error.code}, ${error.message.replace(/".*"|0x.*/s, '…')}${subject ? ` (${subject})` : ''}`,
    );
  }
  return new FatalError(
    `The target database refused: ${error.message}.`,
    "Check debezium.sink.jdbc.connection.*, and the account's grants.",
  );
}
