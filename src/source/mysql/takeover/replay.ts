// Rebuilds the tables from the DDL in Debezium's history. The history keeps neither the session's
// SQL mode nor its current database, so each result is checked against what Debezium made of it.
import { isDeclaredBoolean } from '../columns/index.js';
import { Catalog } from '../schema/catalog.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';
import { sameName, type ServerTraits } from '../schema/dialect.js';
import { quoteTable } from '../server/sql.js';
import type { HistoryRecord, TableChange } from './history-record.js';

const ANSI_QUOTES = 1n << 2n;
const QUOTES_NAMES = /^[^(`']*\b(?:TABLE|DATABASE|EXISTS)\s+"/i;
const SERVER_CHARSET = /^SET character_set_server\s*=\s*(\w+)/i;

export class Replay {
  readonly catalog: Catalog;
  private serverCharset: string | undefined;

  constructor(traits: ServerTraits) {
    this.catalog = new Catalog(traits);
  }

  apply(record: HistoryRecord): void {
    const { catalog } = this;
    const { database, changes } = record;
    this.serverCharset = SERVER_CHARSET.exec(record.ddl)?.[1] ?? this.serverCharset;
    const sql = sqlOf(record);
    const effects = catalog.apply({
      sql,
      database,
      sqlMode: QUOTES_NAMES.test(sql) ? ANSI_QUOTES : 0n,
      ...(this.serverCharset && { serverCharset: this.serverCharset }),
    });
    const touched = effects.flatMap(({ table }) => table ?? []);
    for (const { type, table, previous, columns } of changes) {
      if (previous && !isSameTable(previous, table)) catalog.remove(previous);
      if (type === 'DROP') catalog.remove(table);
      else if (catalog.whyUnknown(table) !== undefined) continue;
      else if (!touched.some((name) => isSameTable(name, table)) && changesShape(sql)) {
        catalog.forget(table, "a statement in Debezium's history was not understood");
      } else if (columns && !agrees(catalog.table(table), columns)) {
        catalog.forget(table, "its DDL in Debezium's history does not give Debezium's columns");
      }
    }
  }

  /** For DDL that may or may not lie before the position. */
  doubt({ changes }: HistoryRecord): void {
    for (const name of changes.flatMap(({ table, previous }) => [table, previous ?? table])) {
      this.catalog.forget(name, "its DDL in Debezium's history is from another server");
    }
  }
}

/** A record names the database that was changed, which in a rename need not be the current one. */
function sqlOf({ ddl, changes }: HistoryRecord): string {
  const [change] = changes;
  if (changes.length !== 1 || !change?.previous || !/^\s*RENAME\b/i.test(ddl)) return ddl;
  return `RENAME TABLE ${quoteTable(change.previous)} TO ${quoteTable(change.table)}`;
}

function changesShape(sql: string): boolean {
  return !/^\s*TRUNCATE\b/i.test(sql);
}

function agrees(
  table: TableDefinition | undefined,
  theirs: NonNullable<TableChange['columns']>,
): boolean {
  const ours = table?.columns.filter(({ internal, implicit }) => !internal && !implicit);
  return (
    ours?.length === theirs.length &&
    ours.every(
      (column, index) =>
        sameName(column.name, theirs[index]!.name) &&
        isDeclaredBoolean(column) === /^BOOL/i.test(theirs[index]!.typeName),
    )
  );
}

/** Debezium keeps names as they were written, whatever the server does with their case. */
function isSameTable(a: TableName, b: TableName): boolean {
  return sameName(a.database, b.database) && sameName(a.name, b.name);
}
