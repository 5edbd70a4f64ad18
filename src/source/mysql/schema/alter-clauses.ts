// Reads the clauses of ALTER TABLE. They take effect together, not in the order written.
import { charsetNamed, charsetOfCollation } from './collations.js';
import { readColumn } from './column-clause.js';
import type { ColumnClause } from './column-clause.js';
import { readDefault } from './column-default.js';
import type { ColumnDefault, TableName } from './definitions.js';
import { readConstraint, seesConstraint } from './index-clause.js';
import type { IndexSpec } from './index-clause.js';
import { acceptCharsetKeyword, readOption } from './table-options.js';
import type { TableOptions } from './table-options.js';
import type { Tokens } from './tokens.js';

export interface Conditional {
  /** It had IF EXISTS or IF NOT EXISTS. */
  readonly isConditional: boolean;
}

export interface ColumnChange extends Conditional {
  readonly clause: ColumnClause;
  /** Absent for a new column. */
  readonly replaces?: string;
  readonly first: boolean;
  readonly after?: string;
}

interface Renaming extends Conditional {
  readonly from: string;
  readonly to: string;
}

export class Alteration {
  readonly options: TableOptions = {};
  readonly columns: ColumnChange[] = [];
  readonly droppedColumns: (Conditional & { name: string })[] = [];
  readonly renamedColumns: Renaming[] = [];
  readonly defaults: (Conditional & { name: string; value?: ColumnDefault })[] = [];
  readonly addedIndexes: IndexSpec[] = [];
  /** DROP CONSTRAINT removes an index only if it is unique. */
  readonly droppedIndexes: { name: string; onlyUnique?: boolean }[] = [];
  readonly renamedIndexes: Renaming[] = [];
  /** `default` stands for the database's. */
  convertTo?: string;
  newName?: TableName;
  droppedPeriod?: string;
  /** False if the server leaves the stored definition as it is. */
  redefines = false;
  /** The other table in a clause that moves a partition's rows. */
  partner?: { readonly role: 'exchanged' | 'created' | 'absorbed'; readonly table: TableName };
  /** The clause that added or removed rows without row events. */
  unlogged?: string;
}

const PARTITION_VERBS = new Set(
  'ADD DROP DISCARD IMPORT TRUNCATE COALESCE REORGANIZE EXCHANGE ANALYZE CHECK OPTIMIZE REBUILD REPAIR CONVERT'.split(
    ' ',
  ),
);
/** The first words of clauses that are table options, or that shape nothing. */
const OPTION_OPENERS = new Set(
  `ALGORITHM LOCK FORCE ENABLE DISABLE WITH WITHOUT UPGRADE REMOVE PARTITION SECONDARY_LOAD
  SECONDARY_UNLOAD DEFAULT CHARACTER CHAR CHARSET COLLATE ENGINE COMMENT AUTO_INCREMENT
  AUTOEXTEND_SIZE AVG_ROW_LENGTH CHECKSUM TABLE_CHECKSUM COMPRESSION CONNECTION DATA INDEX
  DELAY_KEY_WRITE ENCRYPTION ENGINE_ATTRIBUTE INSERT_METHOD KEY_BLOCK_SIZE MAX_ROWS MIN_ROWS
  PACK_KEYS PASSWORD ROW_FORMAT SECONDARY_ENGINE SECONDARY_ENGINE_ATTRIBUTE STATS_AUTO_RECALC
  STATS_PERSISTENT STATS_SAMPLE_PAGES STORAGE TABLESPACE UNION PAGE_CHECKSUM TRANSACTIONAL
  SEQUENCE`.split(/\s+/),
);

/** Fills `alteration` as it goes, so that the names read before a failure are not lost. */
export function readAlteration(tokens: Tokens, alteration: Alteration): void {
  while (!tokens.atEnd) {
    readClause(tokens, alteration);
    // Partitioning follows the last clause with no comma.
    if (tokens.sees('PARTITION') || tokens.sees('REMOVE')) return skipToEnd(tokens);
    if (!tokens.atEnd) tokens.expect(',');
  }
}

function skipToEnd(tokens: Tokens): void {
  while (!tokens.atEnd) tokens.skip();
}

function readClause(tokens: Tokens, alteration: Alteration): void {
  const { keyword } = tokens;
  const second = tokens.peek(1).keyword;
  const isRename = keyword === 'RENAME' && !['COLUMN', 'INDEX', 'KEY'].includes(second);
  const isUpkeep =
    /^(KEYS|TABLESPACE)$/.test(second) || (second === 'PARTITION' && keyword === 'TRUNCATE');
  alteration.redefines ||= !isRename && !isUpkeep;
  if (PARTITION_VERBS.has(keyword) && second === 'PARTITION') readPartitions(tokens, alteration);
  else if (tokens.accept('ADD')) readAdd(tokens, alteration);
  else if (tokens.accept('DROP')) readDrop(tokens, alteration);
  else if (tokens.accept('RENAME')) readRename(tokens, alteration);
  else if (tokens.accept('ALTER')) readAlter(tokens, alteration);
  else if (tokens.accept('CONVERT')) readConvert(tokens, alteration);
  else if (tokens.accept('ORDER', 'BY')) readOrder(tokens);
  else if (tokens.acceptAny('CHANGE', 'MODIFY')) {
    tokens.accept('COLUMN');
    const isConditional = tokens.accept('IF', 'EXISTS');
    const replaces = tokens.columnName();
    const clause = readColumn(tokens, keyword === 'CHANGE' ? tokens.columnName() : replaces);
    addColumn(tokens, alteration, { clause, replaces, isConditional });
  } else if (tokens.acceptAny('DISCARD', 'IMPORT')) {
    tokens.expect('TABLESPACE');
    alteration.unlogged = `${keyword} TABLESPACE`;
  } else if (OPTION_OPENERS.has(keyword) || second === '=') {
    while (!tokens.atItemEnd) readOption(tokens, alteration.options);
  } else {
    throw tokens.unexpected();
  }
}

function readOrder(tokens: Tokens): void {
  do tokens.skipItem();
  while (tokens.accept(','));
}

function readPartitions(tokens: Tokens, alteration: Alteration): void {
  const verb = tokens.take().keyword;
  if (['DROP', 'DISCARD', 'IMPORT', 'TRUNCATE', 'EXCHANGE', 'CONVERT'].includes(verb)) {
    alteration.unlogged = `${verb} PARTITION`;
  }
  if (verb === 'EXCHANGE' || verb === 'CONVERT') {
    while (!tokens.accept('TABLE')) tokens.skip();
    const role = verb === 'EXCHANGE' ? 'exchanged' : 'created';
    alteration.partner = { role, table: tokens.tableName() };
  }
  skipToEnd(tokens);
}

function readConvert(tokens: Tokens, alteration: Alteration): void {
  if (tokens.accept('TABLE')) {
    alteration.partner = { role: 'absorbed', table: tokens.tableName() };
    alteration.unlogged = 'CONVERT TABLE';
    return skipToEnd(tokens);
  }
  tokens.expect('TO');
  if (!acceptCharsetKeyword(tokens)) throw tokens.unexpected();
  const charset = charsetNamed(tokens.nameOrString());
  const collated = tokens.accept('COLLATE') ? charsetOfCollation(tokens.nameOrString()) : undefined;
  alteration.convertTo = collated ?? charset;
}

function readAdd(tokens: Tokens, alteration: Alteration): void {
  if (tokens.accept('SYSTEM', 'VERSIONING')) {
    alteration.options.isVersioned = true;
    return;
  }

  tokens.accept('COLUMN');
  const isConditional = tokens.accept('IF', 'NOT', 'EXISTS');
  const isList = tokens.accept('(');
  do {
    if (seesConstraint(tokens)) {
      const index = readConstraint(tokens);
      if (index) alteration.addedIndexes.push(index);
    } else {
      addColumn(tokens, alteration, { clause: readColumn(tokens), isConditional });
    }
  } while (isList && tokens.accept(','));
  if (isList) tokens.expect(')');
}

function addColumn(
  tokens: Tokens,
  alteration: Alteration,
  change: Omit<ColumnChange, 'first' | 'after'>,
): void {
  const first = tokens.accept('FIRST');
  const after = tokens.accept('AFTER') ? tokens.name() : undefined;
  alteration.columns.push({ ...change, first, after });
  for (const index of change.clause.indexes) {
    alteration.addedIndexes.push({
      ...index,
      inline: undefined,
      ifNotExists: change.isConditional,
    });
  }
}

function readDrop(tokens: Tokens, alteration: Alteration): void {
  if (tokens.accept('SYSTEM', 'VERSIONING')) {
    alteration.options.isVersioned = false;
    alteration.unlogged = 'DROP SYSTEM VERSIONING';
  } else if (tokens.accept('PRIMARY', 'KEY')) {
    alteration.droppedIndexes.push({ name: 'PRIMARY' });
  } else if (tokens.accept('FOREIGN', 'KEY') || tokens.accept('CHECK')) {
    tokens.accept('IF', 'EXISTS');
    tokens.name();
  } else if (tokens.sees('PERIOD', 'FOR') || tokens.sees('PERIOD', 'IF')) {
    tokens.take();
    tokens.accept('IF', 'EXISTS');
    tokens.expect('FOR');
    alteration.droppedPeriod = tokens.name();
  } else {
    const object = tokens.acceptAny('INDEX', 'KEY', 'CONSTRAINT', 'COLUMN') ?? 'COLUMN';
    const isConditional = tokens.accept('IF', 'EXISTS');
    const name = tokens.columnName();
    tokens.acceptAny('RESTRICT', 'CASCADE');
    if (object === 'COLUMN') alteration.droppedColumns.push({ name, isConditional });
    else alteration.droppedIndexes.push({ name, onlyUnique: object === 'CONSTRAINT' });
  }
}

function readRename(tokens: Tokens, alteration: Alteration): void {
  const object = tokens.acceptAny('COLUMN', 'INDEX', 'KEY');
  if (!object) {
    tokens.acceptAny('TO', 'AS', '=');
    alteration.newName = tokens.tableName();
    return;
  }
  const isConditional = tokens.accept('IF', 'EXISTS');
  const from = tokens.name();
  tokens.expect('TO');
  const list = object === 'COLUMN' ? alteration.renamedColumns : alteration.renamedIndexes;
  list.push({ from, to: tokens.name(), isConditional });
}

function readAlter(tokens: Tokens, alteration: Alteration): void {
  if (tokens.acceptAny('INDEX', 'KEY', 'CHECK', 'CONSTRAINT')) return tokens.skipItem();
  tokens.accept('COLUMN');
  const isConditional = tokens.accept('IF', 'EXISTS');
  const name = tokens.columnName();
  if (tokens.accept('SET', 'VISIBLE') || tokens.accept('SET', 'INVISIBLE')) return;
  const verb = tokens.acceptAny('SET', 'DROP');
  tokens.expect('DEFAULT');
  const value = verb === 'SET' ? readDefault(tokens) : undefined;
  alteration.defaults.push({ name, value, isConditional });
}
