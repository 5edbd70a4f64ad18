import type { TableName } from '../schema/definitions.js';
import { NotUnderstood } from '../schema/dialect.js';
import type { ServerTraits } from '../schema/statement.js';
import { Tokens } from '../schema/tokens.js';
import { tableKey } from '../server/sql.js';
import { serverIdOf, type BinlogEvent } from './event.js';
import { threadOf, usesTemporaryTable, type Query } from './query-event.js';

/**
 * A session that logs statements logs those on its temporary tables too, under names that a filter
 * may match or a real table may have. One that was made before we connected is not known here.
 */
export class TemporaryTables {
  private readonly keys = new Set<string>();

  constructor(private readonly traits: ServerTraits) {}

  /** Whether the name, in this statement, is that of a temporary table. */
  has(event: BinlogEvent, table: TableName): boolean {
    return usesTemporaryTable(event) && this.keys.has(keyOf(event, table));
  }

  /** Returns true, having taken note, for DDL that concerns only temporary tables. */
  absorb(event: BinlogEvent, query: Query): boolean {
    if (!usesTemporaryTable(event)) return false;
    try {
      return this.read(event, new Tokens(query, this.traits));
    } catch (error) {
      if (error instanceof NotUnderstood) return false;
      throw error;
    }
  }

  private read(event: BinlogEvent, tokens: Tokens): boolean {
    if (
      tokens.accept('CREATE', 'TEMPORARY', 'TABLE') ||
      tokens.accept('CREATE', 'OR', 'REPLACE', 'TEMPORARY', 'TABLE')
    ) {
      tokens.accept('IF', 'NOT', 'EXISTS');
      this.keys.add(keyOf(event, tokens.tableName()));
      return true;
    }
    if (tokens.accept('DROP', 'TEMPORARY', 'TABLE')) {
      tokens.accept('IF', 'EXISTS');
      do this.keys.delete(keyOf(event, tokens.tableName()));
      while (tokens.accept(','));
      return true;
    }
    if (!tokens.acceptAny('ALTER', 'TRUNCATE', 'RENAME')) return false;
    tokens.accept('TABLE');
    const table = tokens.tableName();
    if (!this.has(event, table)) return false;
    // Its old name may mean a real table from now on.
    if (/\bRENAME\b/i.test(tokens.statement.sql)) this.keys.delete(keyOf(event, table));
    return true;
  }
}

function keyOf(event: BinlogEvent, table: TableName): string {
  return `${serverIdOf(event)} ${threadOf(event)} ${tableKey(table)}`;
}
