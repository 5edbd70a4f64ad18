// What decides how a statement's text is to be read.

export interface ServerTraits {
  readonly flavour: 'mysql' | 'mariadb';
  /** 8.4.2 is 80402. */
  readonly version: number;
  readonly lowerCaseTableNames: 0 | 1 | 2;
  /** The server's default. */
  readonly charset: string;
}

export interface Statement {
  /** Already decoded. */
  readonly sql: string;
  /** The current one, or empty. */
  readonly database: string;
  /** The query event's bits. */
  readonly sqlMode: bigint;
  /** The session's, which a new database inherits. */
  readonly serverCharset?: string;
  /** True if absent. */
  readonly explicitDefaultsForTimestamp?: boolean;
  /** Known to be as it was sent, even if it looks like the server's print, as a dump does. */
  readonly isFromClient?: boolean;
}

const MODE_BITS = {
  REAL_AS_FLOAT: 1n << 0n,
  ANSI_QUOTES: 1n << 2n,
  ORACLE: 1n << 9n,
  MSSQL: 1n << 10n,
  MAXDB: 1n << 12n,
  // NO_TABLE_OPTIONS, and those that imply it: POSTGRESQL, ORACLE, MSSQL, DB2, MAXDB and ANSI.
  PRINTS_NO_OPTIONS: (1n << 14n) | (0b11111n << 8n) | (1n << 18n),
  NO_BACKSLASH_ESCAPES: 1n << 20n,
  EMPTY_STRING_IS_NULL: 1n << 32n,
};

export function hasMode(statement: Statement, mode: keyof typeof MODE_BITS): boolean {
  return (statement.sqlMode & MODE_BITS[mode]) !== 0n;
}

/** Thrown wherever going on would be a guess. Its message never quotes a literal. */
export class NotUnderstood extends Error {}

/** Column and index names ignore case on every server. */
export function sameName(a: string, b: string): boolean {
  return a === b || (a.length === b.length && a.toLowerCase() === b.toLowerCase());
}

/** An immutable model type while it is being put together. */
export type Mutable<T> = { -readonly [K in keyof T]: T[K] };

/** True of SHOW CREATE TABLE, and of what the binlog holds in place of CREATE TABLE … SELECT. */
export function isPrintedByServer({ sql, isFromClient }: Statement): boolean {
  return !isFromClient && /^CREATE (OR REPLACE )?TABLE [^\n]* \(\n {2}[`"]/.test(sql);
}
