import type { Query } from '../binlog/query-event.js';
import type { BinlogPosition } from '../position.js';
import { Catalog } from '../schema/catalog.js';
import type { TableName } from '../schema/definitions.js';
import type { ServerTraits } from '../schema/dialect.js';
import { readHead, skipStatementSettings } from '../schema/statement-head.js';
import { Tokens } from '../schema/tokens.js';

/** A statement, and what it touches whatever the tables were before. */
export interface Ddl {
  readonly kind: 'ddl';
  /** Where its transaction starts. */
  readonly position: BinlogPosition;
  readonly query: Query;
  readonly tables: readonly TableName[];
  /** The one that it creates, alters or drops. */
  readonly database: string | undefined;
  /** That database has no tables afterwards. */
  readonly empties: boolean;
  /** CREATE … IF NOT EXISTS, which is logged even if it does nothing. */
  readonly isConditional: boolean;
}

export function outlineDdl(query: Query, position: BinlogPosition, traits: ServerTraits): Ddl {
  const effects = new Catalog(traits).apply(query);
  const tables = effects.flatMap(({ table, previous }) => [table ?? [], previous ?? []].flat());
  const { database, dropsTables } = effects.find(({ type }) => type === 'DATABASE') ?? {};
  const tokens = new Tokens(query, traits);
  // Without effects, its opening words may not even be readable.
  if (effects.length > 0) skipStatementSettings(tokens);
  const creates = effects.length > 0 && readHead(tokens)?.verb === 'CREATE';
  const isConditional =
    creates &&
    effects.every(({ type }) => type === 'CREATE' || type === 'DATABASE') &&
    tokens.accept('IF', 'NOT', 'EXISTS');
  const empties = database !== undefined && (dropsTables ?? (creates && !isConditional));
  return { kind: 'ddl', position, query, tables, database, empties, isConditional };
}
