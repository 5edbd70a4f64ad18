// Carries out one DDL statement on the stored definitions, and says what it changed.
import { isDeepStrictEqual } from 'node:util';
import { Alteration, readAlteration } from './alter-clauses.js';
import { alterTable } from './alter-table.js';
import { createSequence, createTable } from './create-table.js';
import type { Surroundings } from './create-table.js';
import type { TableDefinition, TableName } from './definitions.js';
import { NotUnderstood } from './dialect.js';
import { indexKind, readAlgorithm, readPartsAndOptions } from './index-clause.js';
import type { IndexSpec } from './index-clause.js';
import { readHead, skipStatementSettings } from './statement-head.js';
import type { Head } from './statement-head.js';
import { readOption } from './table-options.js';
import type { TableOptions } from './table-options.js';
import type { TableStore } from './table-store.js';
import { Tokens } from './tokens.js';
import { isFilledByQuery } from './write-targets.js';

export interface SchemaChange {
  /** NONE is published with no table change, though it may name a table whose keys changed. */
  readonly type: 'CREATE' | 'ALTER' | 'DROP' | 'DATABASE' | 'NONE';
  readonly database: string;
  readonly table?: TableName;
  /** The name before a rename. */
  readonly previous?: TableName;
  /** Absent if the table is now unknown. */
  readonly definition?: TableDefinition;
  /** What Debezium publishes for this change. */
  readonly ddl: string;
  /** The clause by which rows vanished or appeared with no row events. */
  readonly unlogged?: string;
  /** Every table of the database is gone, known or not. */
  readonly dropsTables?: true;
}

const DATABASE_OPTIONS = 'DEFAULT CHARACTER CHAR CHARSET COLLATE ENCRYPTION READ'.split(' ');

export function interpret(tokens: Tokens, store: TableStore): SchemaChange[] {
  const interpreter = new Interpreter(tokens, store);
  // A failure that gets this far came before a table was named.
  attempt(() => interpreter.run());
  return interpreter.changes;
}

function attempt<T>(work: () => T): T | NotUnderstood {
  try {
    return work();
  } catch (error) {
    if (error instanceof NotUnderstood) return error;
    throw error;
  }
}

class Interpreter implements Surroundings {
  readonly changes: SchemaChange[] = [];
  private readonly sql: string;
  /** Where the statement starts, after any comments. */
  private start = 0;

  constructor(
    private readonly tokens: Tokens,
    private readonly store: TableStore,
  ) {
    this.sql = tokens.statement.sql;
  }

  table(name: TableName): TableDefinition {
    const table = this.store.table(name);
    if (table) return table;
    const reason = this.store.whyUnknown(name);
    throw new NotUnderstood(reason ?? `${name.database}.${name.name} was not known before`);
  }

  databaseCharset(database: string): string {
    const charset = this.store.databaseCharset(database);
    if (charset) return charset;
    throw new NotUnderstood(`the character set of the database ${database} is not known`);
  }

  run(): void {
    const { start } = this.tokens.peek();
    if (!/\/\*M?!/.test(this.sql.slice(0, start))) this.start = start;
    skipStatementSettings(this.tokens);
    const head = readHead(this.tokens);
    if (!head) return;
    if (head.object === 'DATABASE') this.database(head);
    else if (head.object === 'INDEX') this.index(head);
    else if (head.verb === 'CREATE') this.create(head);
    else if (head.verb === 'DROP') this.drop();
    else if (head.verb === 'RENAME') this.rename();
    else if (head.object === 'TABLE') this.alter(head);
  }

  private report(type: SchemaChange['type'], table: TableName, more?: Partial<SchemaChange>): void {
    const definition = this.store.table(table);
    const { database } = table;
    this.changes.push({
      type,
      database,
      table,
      ddl: this.sql.slice(type === 'NONE' ? 0 : this.start),
      ...(definition && { definition }),
      ...more,
    });
  }

  /** Stores what `build` gives, or why it failed, under `name` in place of `previous`. */
  private define(name: TableName, build: () => TableDefinition, previous?: TableName): void {
    const result = attempt(build);
    if (!(result instanceof NotUnderstood) && isDeepStrictEqual(result, this.store.table(name))) {
      if (!previous) return;
    }
    if (previous) this.store.remove(previous);
    if (result instanceof NotUnderstood) this.store.forget(name, result.message);
    else this.store.put(result);
  }

  private database({ verb, modifiers }: Head): void {
    const { tokens, store } = this;
    const isConditional = tokens.accept('IF', 'NOT', 'EXISTS') || tokens.accept('IF', 'EXISTS');
    const isUnnamed = verb === 'ALTER' && seesDatabaseOption(tokens);
    const database = isUnnamed ? tokens.statement.database : tokens.databaseName();
    const dropsTables = verb === 'DROP' || modifiers.includes('REPLACE');
    this.changes.push({
      type: 'DATABASE',
      database,
      ddl: this.sql,
      ...(dropsTables && { dropsTables }),
    });
    if (dropsTables) store.removeDatabase(database);
    const old = store.databaseCharset(database);
    if (verb === 'DROP' || (isConditional && old)) return;
    store.putDatabase(database, undefined);
    const options: TableOptions = {};
    while (!tokens.atEnd) readOption(tokens, options);
    const inherited = tokens.statement.serverCharset ?? tokens.traits.charset;
    const charset = options.charset ?? (verb === 'CREATE' ? inherited : old);
    store.putDatabase(database, charset === 'default' ? inherited : charset);
  }

  private create({ object }: Head): void {
    const { tokens, store } = this;
    const isConditional = tokens.accept('IF', 'NOT', 'EXISTS');
    const name = tokens.tableName();
    if (isConditional && (store.table(name) || store.whyUnknown(name))) {
      return this.report('NONE', name);
    }
    this.define(name, () => {
      if (object === 'SEQUENCE') return createSequence(tokens, name);
      if (this.hasQuery()) throw new NotUnderstood('its columns came from a query');
      return createTable(tokens, name, this);
    });
    this.report('CREATE', name);
  }

  private hasQuery(): boolean {
    // Spares nearly every statement a second reading.
    if (!/\b(SELECT|VALUES)\b|\bTABLE\b[^]*\bTABLE\b/i.test(this.sql)) return false;
    const tokens = new Tokens(this.tokens.statement, this.tokens.traits);
    skipStatementSettings(tokens);
    readHead(tokens);
    return isFilledByQuery(tokens);
  }

  private drop(): void {
    const { tokens } = this;
    tokens.accept('IF', 'EXISTS');
    const opening = this.sql.slice(this.start, tokens.offset);
    do {
      const name = tokens.tableName();
      this.store.remove(name);
      this.report('DROP', name, { ddl: `${opening} \`${name.database}\`.\`${name.name}\`` });
    } while (tokens.accept(','));
  }

  private rename(): void {
    const { tokens, store } = this;
    const isConditional = tokens.accept('IF', 'EXISTS');
    const opening = this.sql.slice(this.start, tokens.offset);
    do {
      const { start } = tokens.peek();
      const previous = tokens.tableName();
      tokens.skipWait();
      tokens.expect('TO');
      const name = tokens.tableName();
      const ddl = `${opening} ${this.sql.slice(start, tokens.offset)}`;
      // Nothing can be renamed onto a table that exists, so the other one did not.
      const isVoid = isConditional && !store.table(previous) && store.table(name);
      if (isVoid) continue;
      this.define(name, () => ({ ...this.table(previous), ...name }), previous);
      this.report('ALTER', name, { previous, ddl });
    } while (tokens.accept(','));
  }

  private alter({ modifiers }: Head): void {
    const { tokens } = this;
    tokens.accept('IF', 'EXISTS');
    const name = tokens.tableName();
    const alteration = new Alteration();
    const failure = attempt(() => {
      tokens.skipWait();
      readAlteration(tokens, alteration);
    });
    if (failure) attempt(() => findNewName(tokens, alteration));
    if (modifiers.includes('IGNORE')) alteration.unlogged ??= 'ALTER IGNORE';
    if (alteration.options.engine === 'blackhole') alteration.unlogged ??= 'ENGINE=BLACKHOLE';

    const { newName, partner, unlogged } = alteration;
    const previous = newName && name;
    const build = () => {
      if (failure) throw failure;
      if (!alteration.redefines) return { ...this.table(name), ...newName };
      return alterTable(this.table(name), alteration, tokens, this);
    };
    this.define(newName ?? name, build, previous);
    const more = unlogged ? { unlogged } : {};
    this.report('ALTER', newName ?? name, previous ? { previous, ...more } : more);
    if (partner?.role === 'created') {
      this.define(partner.table, () => ({ ...this.table(name), ...partner.table }));
      this.report('CREATE', partner.table, more);
    } else if (partner?.role === 'absorbed') {
      this.store.remove(partner.table);
      this.report('DROP', partner.table, more);
    } else if (partner) {
      this.report('ALTER', partner.table, more);
    }
  }

  private index({ verb, modifiers }: Head): void {
    const { tokens } = this;
    const ifNotExists = tokens.accept('IF', 'NOT', 'EXISTS');
    tokens.accept('IF', 'EXISTS');
    const name = tokens.name();
    const opener = modifiers.findLast((word) => /UNIQUE|FULLTEXT|SPATIAL|VECTOR/.test(word));
    const index: IndexSpec = { kind: indexKind(opener ?? 'INDEX'), name, parts: [], ifNotExists };
    readAlgorithm(tokens, index);
    tokens.expect('ON');
    const table = tokens.tableName();
    this.define(table, () => {
      const alteration = new Alteration();
      if (verb === 'DROP' || modifiers.includes('REPLACE'))
        alteration.droppedIndexes.push({ name });
      if (verb === 'CREATE') {
        readPartsAndOptions(tokens, index);
        alteration.addedIndexes.push(index);
      }
      return alterTable(this.table(table), alteration, tokens, this);
    });
    this.report(index.kind === 'unique' ? 'ALTER' : 'NONE', table);
  }
}

/** ALTER DATABASE may leave out the name, and some option words are also valid names. */
function seesDatabaseOption(tokens: Tokens): boolean {
  const next = tokens.peek(1);
  if (tokens.sees('COMMENT') || tokens.sees('ENCRYPTION') || tokens.sees('CHARSET')) {
    return !DATABASE_OPTIONS.includes(next.keyword);
  }
  return DATABASE_OPTIONS.includes(tokens.keyword);
}

/** After a clause that was not understood, a later one may still rename the table. */
function findNewName(tokens: Tokens, alteration: Alteration): void {
  while (!tokens.atEnd) {
    if (tokens.take().keyword !== 'RENAME' || tokens.acceptAny('COLUMN', 'INDEX', 'KEY')) continue;
    tokens.acceptAny('TO', 'AS', '=');
    alteration.newName = tokens.tableName();
  }
}
