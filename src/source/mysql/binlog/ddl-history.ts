import type { BinlogLocation } from '../position.js';
import { Catalog, type CatalogState, type SchemaChange } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import type { Charsets, Server } from '../server/server.js';
import { tableKey } from '../server/sql.js';
import { changesAt, transactionsBetween } from './rereading.js';
import type { Change, GroupingRules } from './transactions.js';

/**
 * Which tables the DDL after some point touches. The server can only describe a table as it is
 * today, and that is also how it was at that point only if no such DDL has come since.
 */
export class DdlHistory {
  /** The last change of each table, and of each dropped database. */
  private readonly lastChange = new Map<string, BinlogLocation>();
  /** The tables that were given, with the DDL so far applied. */
  readonly replayed: Catalog;
  private readonly rules: GroupingRules;
  private files: readonly string[] = [];

  constructor(
    private readonly server: Server,
    charsets: Charsets,
    private readUpTo: BinlogLocation,
    tables?: CatalogState,
  ) {
    const { traits } = server;
    this.replayed = new Catalog(traits, tables);
    this.rules = { traits, charsets, captures: () => false };
  }

  /** Call it after reading a definition from the server, so that it covers that moment. */
  async catchUp(): Promise<void> {
    const { server } = this;
    const end = await server.withSession(async (session) => {
      // Not the last file's size, which counts a header that no offset does if it is encrypted.
      const { file, offset } = await server.binlogEnd(session);
      this.files = (await server.binlogFiles(session)).map((each) => each.file);
      return { file, offset };
    });
    for await (const transaction of transactionsBetween(
      server.connector,
      this.rules,
      this.readUpTo,
      end,
    )) {
      const at = { file: transaction.file, offset: transaction.offset };
      // CREATE TABLE … SELECT is logged with its rows, which may be too many to hold.
      if (transaction.changes) this.replay(transaction.changes, at);
      else
        for await (const some of changesAt(server.connector, this.rules, transaction))
          this.replay(some, at);
    }
    this.readUpTo = end;
  }

  /** Where DDL last touched the table, if that was at or after `since`. */
  changeSince(since: BinlogLocation, table: TableName): BinlogLocation | undefined {
    return [table, { database: table.database, name: '' }]
      .map((name) => this.lastChange.get(this.keyOf(name)))
      .find(
        (at) =>
          at && (at.file === since.file ? at.offset >= since.offset : this.isLater(at, since)),
      );
  }

  /** Every table that DDL has touched; a dropped database is a table with an empty name. */
  get changedTables(): TableName[] {
    return [...this.lastChange.keys()].map((key) => {
      const [database = '', name = ''] = key.split('\0');
      return { database, name };
    });
  }

  private replay(changes: readonly Change[], at: BinlogLocation): void {
    for (const change of changes) {
      if (change.map || change.meaning.kind !== 'ddl') continue;
      for (const effect of this.replayed.apply(change.query)) this.note(effect, at);
    }
  }

  private note({ database, table, previous, dropsTables }: SchemaChange, at: BinlogLocation): void {
    const dropped = dropsTables && { database, name: '' };
    for (const name of [table, previous, dropped])
      if (name) this.lastChange.set(this.keyOf(name), at);
  }

  private keyOf(table: TableName): string {
    return this.rules.traits.lowerCaseTableNames === 0
      ? tableKey(table)
      : tableKey(table).toLowerCase();
  }

  /** By the server's own list: names do not sort once their numbers grow or their base changes. */
  private isLater(a: BinlogLocation, b: BinlogLocation): boolean {
    return this.files.indexOf(a.file) > this.files.indexOf(b.file);
  }
}
