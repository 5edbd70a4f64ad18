import { charsetNamed } from './collations.js';
import type { TableDefinition, TableName } from './definitions.js';
import type { ServerTraits } from './dialect.js';

export interface UnknownTable extends TableName {
  readonly reason: string;
}

export interface DatabaseDefinition {
  readonly name: string;
  readonly charset: string;
}

/** Immutable JSON data. */
export interface CatalogState {
  readonly databases: readonly DatabaseDefinition[];
  readonly tables: readonly TableDefinition[];
  readonly unknown: readonly UnknownTable[];
}

/** Holds definitions under the server's rules for comparing names. */
export class TableStore {
  private readonly databases = new Map<string, DatabaseDefinition>();
  private readonly known = new Map<string, TableDefinition>();
  private readonly unknown = new Map<string, UnknownTable>();
  private saved: CatalogState | undefined;

  constructor(
    protected readonly traits: ServerTraits,
    saved?: CatalogState,
  ) {
    for (const { name, charset } of saved?.databases ?? []) this.putDatabase(name, charset);
    for (const table of saved?.tables ?? []) this.put(table);
    for (const table of saved?.unknown ?? []) this.forget(table, table.reason);
    this.saved = saved;
  }

  /** A definition keeps its identity until it changes. */
  table(name: TableName): TableDefinition | undefined {
    return this.known.get(this.keyOf(name));
  }

  /** Undefined for a table that is known, and for one never heard of. */
  whyUnknown(name: TableName): string | undefined {
    return this.unknown.get(this.keyOf(name))?.reason;
  }

  tables(): Iterable<TableDefinition> {
    return this.known.values();
  }

  put(definition: TableDefinition): void {
    const key = this.keyOf(definition);
    this.unknown.delete(key);
    this.known.set(key, definition);
    this.saved = undefined;
  }

  /** Notes that the table exists, but that its shape is in doubt. */
  forget({ database, name }: TableName, reason: string): void {
    this.remove({ database, name });
    this.unknown.set(this.keyOf({ database, name }), { database, name, reason });
    this.saved = undefined;
  }

  remove(name: TableName): void {
    const key = this.keyOf(name);
    if (this.known.delete(key) || this.unknown.delete(key)) this.saved = undefined;
  }

  databaseCharset(name: string): string | undefined {
    return this.databases.get(this.fold(name))?.charset;
  }

  /** An undefined character set is one that is in doubt. */
  putDatabase(name: string, charset: string | undefined): void {
    if (charset === undefined) this.databases.delete(this.fold(name));
    else this.databases.set(this.fold(name), { name, charset: charsetNamed(charset) });
    this.saved = undefined;
  }

  removeDatabase(name: string): void {
    this.putDatabase(name, undefined);
    for (const table of [...this.known.values(), ...this.unknown.values()]) {
      if (this.fold(table.database) === this.fold(name)) this.remove(table);
    }
  }

  /** The same object until something changes. */
  state(): CatalogState {
    return (this.saved ??= {
      databases: [...this.databases.values()],
      tables: [...this.known.values()],
      unknown: [...this.unknown.values()],
    });
  }

  private keyOf({ database, name }: TableName): string {
    return this.fold(`${database}\0${name}`);
  }

  private fold(name: string): string {
    return this.traits.lowerCaseTableNames === 0 ? name : name.toLowerCase();
  }
}
