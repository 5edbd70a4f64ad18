import type { Socket } from 'node:net';
import type { Cell, Column, ColumnKind } from './columns.js';
import type { DatabaseUrl } from './url.js';

/** The statement failed because of the values in it, so it always will. */
export class BadData extends Error {}

/** A column of the target, as far as its room for values goes. */
export interface ExistingColumn {
  readonly name: string;
  /** Undefined if it is never widened. */
  readonly kind: ColumnKind | undefined;
  readonly precision: number;
  readonly scale: number;
  readonly isKey: boolean;
}

/** One connection. Errors are BadData, FatalError, or else worth retrying. */
export interface Database {
  /** Empty if there is no such table. */
  columnsOf(table: string): Promise<ExistingColumn[]>;
  run(sql: string, cells?: readonly Cell[]): Promise<void>;
  rows(sql: string): Promise<unknown[][]>;
  /** For a result of any size, inside a transaction. */
  stream(sql: string): AsyncIterable<unknown[][]>;
}

export interface Dialect {
  readonly longestName: number;
  /** Whether it puts a name that is not quoted in lower case. */
  readonly foldsNames: boolean;
  quote(name: string): string;
  /** `keyColumns` is how many columns share the room in the key; 0 if this one is not in it. */
  typeOf(column: Column, keyColumns: number): string;
  /** The end of CREATE TABLE. */
  readonly tableOptions: string;
  widen(quotedColumn: string, type: string): string;
  /** The nth parameter, from 1, and how its cell is bound. */
  placeholder(column: Column, position: number): string;
  bind(column: Column, cell: NonNullable<Cell>): Cell;
  /** What follows the rows of an INSERT to make it an upsert. Names are quoted. */
  onConflict(key: readonly string[], others: readonly string[]): string;
  /** A comparison under which NULL equals NULL. */
  same(column: Column, quotedName: string, placeholder: string): string;
  deleteOne(quotedTable: string, condition: string): string;
}

export interface Login {
  readonly url: DatabaseUrl;
  readonly user: string | undefined;
  readonly password: string | undefined;
  readonly tls: { readonly rejectUnauthorized: boolean; readonly ca?: string[] } | undefined;
  /** Not yet connected. Ours, so that it can be destroyed whatever the driver is waiting for. */
  readonly socket: Socket;
}

export interface Connected {
  readonly database: Database;
  readonly dialect: Dialect;
}
