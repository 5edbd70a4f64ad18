// Reads CREATE TABLE and CREATE SEQUENCE from after the name.
import { readColumn } from './column-clause.js';
import type { ColumnClause } from './column-clause.js';
import { storedColumn } from './column-storage.js';
import { readDataType } from './data-type.js';
import type { ColumnDefinition, TableDefinition, TableName } from './definitions.js';
import { hasMode, isPrintedByServer, NotUnderstood } from './dialect.js';
import { readConstraint, seesConstraint } from './index-clause.js';
import type { IndexSpec } from './index-clause.js';
import { mayHideCharacters } from './stored-label.js';
import { addTimestampDefaults, draftOf, finish } from './table-draft.js';
import { readOption } from './table-options.js';
import type { TableOptions } from './table-options.js';
import type { Tokens } from './tokens.js';

/** Each throws NotUnderstood for what is not known. */
export interface Surroundings {
  table(name: TableName): TableDefinition;
  databaseCharset(database: string): string;
}

export function createTable(tokens: Tokens, name: TableName, known: Surroundings): TableDefinition {
  if (tokens.accept('LIKE') || tokens.accept('(', 'LIKE')) {
    const original = known.table(tokens.tableName());
    return tokens.isMariadb ? finish(name, draftOf(original), tokens) : { ...original, ...name };
  }
  const clauses: ColumnClause[] = [];
  const indexes: IndexSpec[] = [];
  const options: TableOptions = {};
  tokens.expect('(');
  do {
    if (seesConstraint(tokens)) {
      const index = readConstraint(tokens);
      if (index) indexes.push(index);
    } else {
      const clause = readColumn(tokens);
      clauses.push(clause);
      indexes.push(...clause.indexes);
      if (clause.isVersioned) options.isVersioned = true;
    }
  } while (tokens.accept(','));
  tokens.expect(')');
  while (!tokens.atEnd) readOption(tokens, options);

  const inherits = !options.charset || options.charset === 'default';
  const charset = inherits ? known.databaseCharset(name.database) : options.charset!;
  if (isPrintedByServer(tokens.statement)) refuseLossyPrint(tokens, clauses, inherits);
  const context = { traits: tokens.traits, charset };
  const stored = clauses.map((clause) => storedColumn(clause, context));
  const columns = isPrintedByServer(tokens.statement) ? stored.map(withDoubts) : stored;
  addTimestampDefaults(columns, clauses, tokens);
  return finish(name, { ...options, charset, columns, indexes }, tokens);
}

/** In some modes, what the server prints for CREATE TABLE … SELECT is not the table it made. */
function refuseLossyPrint(
  { statement }: Tokens,
  clauses: readonly ColumnClause[],
  inherits: boolean,
): void {
  for (const { column, labels } of clauses) {
    const hasBackslash = labels?.some((label) => label.includes('\\'));
    const isUnclear =
      (hasBackslash && hasMode(statement, 'NO_BACKSLASH_ESCAPES')) ||
      (inherits &&
        !column.charset &&
        /char|text|enum|set/.test(column.type) &&
        hasMode(statement, 'PRINTS_NO_OPTIONS'));
    if (isUnclear)
      throw new NotUnderstood(`the statement's sql_mode leaves ${column.name} in doubt`);
  }
}

function withDoubts(column: ColumnDefinition): ColumnDefinition {
  return mayHideCharacters(column) ? { ...column, hasDoubtfulLabels: true } : column;
}

export function createSequence(tokens: Tokens, name: TableName): TableDefinition {
  let value: Partial<ColumnDefinition> = {};
  while (!tokens.atEnd) {
    if (tokens.accept('AS')) {
      const { type, declaredType } = readDataType(tokens, name.name).column;
      value = { type, declaredType, ...(tokens.accept('UNSIGNED') && { unsigned: true }) };
    } else {
      tokens.skip();
    }
  }
  if (!tokens.isMariadb) throw new NotUnderstood('only MariaDB has sequences');
  const column = (name: string, traits?: Partial<ColumnDefinition>): ColumnDefinition => ({
    name,
    type: 'bigint',
    declaredType: 'BIGINT',
    nullable: false,
    ...traits,
  });
  const values = ['next_not_cached_value', 'minimum_value', 'maximum_value', 'start_value'];
  const columns = [
    ...values.map((name) => column(name, value)),
    column('increment'),
    column('cache_size', { unsigned: true }),
    column('cycle_option', { type: 'tinyint', declaredType: 'TINYINT', unsigned: true }),
    column('cycle_count'),
  ];
  const { charset } = tokens.traits;
  return { ...name, charset, columns, primaryKey: [], uniqueKeys: [], sequence: true };
}
