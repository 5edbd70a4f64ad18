// The tables of a server as of one position in its binlog.
import type { Statement } from './dialect.js';
import { interpret } from './interpreter.js';
import type { SchemaChange } from './interpreter.js';
import { TableStore } from './table-store.js';
import { Tokens } from './tokens.js';

export type { SchemaChange } from './interpreter.js';
export type { CatalogState } from './table-store.js';

export class Catalog extends TableStore {
  /** Never throws: what is not understood makes the tables named unknown, and reports them. */
  apply(statement: Statement): SchemaChange[] {
    return interpret(new Tokens(statement, this.traits), this);
  }
}
