// Reads one column's definition.
import { charsetNamed, charsetOfCollation } from './collations.js';
import { readDefault } from './column-default.js';
import { noteSpelling, readDataType } from './data-type.js';
import type { ColumnSpec } from './data-type.js';
import { isPrintedByServer } from './dialect.js';
import type { IndexSpec } from './index-clause.js';
import type { Tokens } from './tokens.js';

export interface ColumnClause extends ColumnSpec {
  /** Those declared among its attributes. */
  indexes: IndexSpec[];
  /** MariaDB's WITH SYSTEM VERSIONING on a column, which turns it on for the table. */
  isVersioned?: true;
  saysNull?: true;
}

type AttributeReader = (tokens: Tokens, clause: ColumnClause) => void;

const ignore: AttributeReader = () => {};

const skipValue: AttributeReader = (tokens) => {
  tokens.accept('=');
  tokens.skip();
};

function addIndex(clause: ColumnClause, kind: IndexSpec['kind']): void {
  if (clause.indexes.some((index) => index.kind === kind)) return;
  clause.indexes.push({ kind, parts: [{ column: clause.column.name }], inline: true });
}

function makeSerial(clause: ColumnClause): void {
  clause.column.autoIncrement = true;
  clause.column.nullable = false;
  addIndex(clause, 'unique');
}

function readCharset(tokens: Tokens, { column }: ColumnClause): void {
  tokens.accept('SET');
  const charset = tokens.nameOrString();
  column.charset = charsetNamed(charset);
  if (charset !== column.charset) noteSpelling(column, { charset });
}

/** By first word, which is already taken. */
const ATTRIBUTES = new Map<string, AttributeReader>(
  Object.entries({
    UNSIGNED: (_, { column }) => (column.unsigned = true),
    ZEROFILL: (_, { column }) => (column.unsigned = column.zerofill = true),
    CHARACTER: readCharset,
    CHAR: readCharset,
    CHARSET: readCharset,
    ASCII: (_, { column }) => (column.charset = 'latin1'),
    UNICODE: (_, { column }) => (column.charset = 'ucs2'),
    BYTE: (_, { column }) => (column.charset = 'binary'),
    COLLATE(tokens, { column }) {
      const charset = charsetOfCollation(tokens.nameOrString());
      if (charset) column.charset = charset;
    },
    NULL(_, clause) {
      clause.column.nullable = clause.saysNull = true;
    },
    NOT(tokens, { column }) {
      if (tokens.acceptAny('SECONDARY', 'ENFORCED')) return;
      tokens.expect('NULL');
      column.nullable = false;
    },
    DEFAULT(tokens, { column }) {
      const value = readDefault(tokens);
      if (value) column.default = value;
      else if (column.default) delete column.default;
    },
    ON(tokens, { column }) {
      tokens.expect('UPDATE');
      readDefault(tokens);
      column.onUpdateNow = true;
    },
    AUTO_INCREMENT(tokens, { column }) {
      column.autoIncrement = true;
      // MySQL allows NULL after this, and then prints neither NULL nor NOT NULL.
      if (!isPrintedByServer(tokens.statement)) column.nullable = false;
    },
    SERIAL(tokens, clause) {
      tokens.expect('DEFAULT');
      tokens.expect('VALUE');
      makeSerial(clause);
    },
    PRIMARY(tokens, clause) {
      tokens.expect('KEY');
      addIndex(clause, 'primary');
    },
    KEY: (_, clause) => addIndex(clause, 'primary'),
    UNIQUE(tokens, clause) {
      tokens.accept('KEY');
      addIndex(clause, 'unique');
    },
    COMMENT(tokens, { column }) {
      column.comment = tokens.string();
    },
    GENERATED: (tokens) => tokens.expect('ALWAYS'),
    AS(tokens, { column }) {
      if (tokens.accept('ROW')) {
        column.period = tokens.take().keyword === 'START' ? 'start' : 'end';
        column.nullable = false;
      } else {
        tokens.skip();
        column.generated = true;
      }
    },
    COMPRESSED(tokens, { column }) {
      if (tokens.accept('=')) tokens.take();
      column.compressed = true;
    },
    CONSTRAINT(tokens) {
      if (!tokens.sees('CHECK') && !tokens.sees('REFERENCES')) tokens.name();
    },
    CHECK: (tokens) => tokens.skip(),
    REFERENCES(tokens, clause) {
      skipReference(tokens);
      // MySQL before 9 reads this and does nothing.
      if (tokens.isMariadb || tokens.traits.version >= 90000) addIndex(clause, 'foreign');
    },
    WITH(tokens, clause) {
      tokens.expect('SYSTEM');
      tokens.expect('VERSIONING');
      clause.isVersioned = true;
    },
    WITHOUT(tokens) {
      tokens.expect('SYSTEM');
      tokens.expect('VERSIONING');
    },
    SIGNED: (_, { column }) => noteSpelling(column, { modifier: 'SIGNED' }),
    BINARY: (_, { column }) => noteSpelling(column, { modifier: 'BINARY' }),
    VIRTUAL: ignore,
    STORED: ignore,
    PERSISTENT: ignore,
    VISIBLE: ignore,
    INVISIBLE: ignore,
    ENFORCED: ignore,
    ENABLE: ignore,
    SRID: skipValue,
    STORAGE: skipValue,
    COLUMN_FORMAT(tokens) {
      tokens.take();
      // Percona Server's, which leaves the row image alone.
      if (tokens.accept('WITH', 'COMPRESSION_DICTIONARY')) tokens.take();
    },
    ENGINE_ATTRIBUTE: skipValue,
    SECONDARY_ENGINE_ATTRIBUTE: skipValue,
  } satisfies Record<string, AttributeReader>),
);

export function readColumn(tokens: Tokens, name = tokens.columnName()): ColumnClause {
  const { column, labels } = readDataType(tokens, name);
  const clause: ColumnClause = { column, labels, indexes: [] };
  if (column.declaredType === 'SERIAL') {
    column.unsigned = true;
    makeSerial(clause);
  }
  for (;;) {
    const attribute = ATTRIBUTES.get(tokens.keyword);
    if (attribute) {
      tokens.take();
      attribute(tokens, clause);
    } else if (!tokens.atItemEnd && tokens.peek(1).keyword === '=') {
      // An attribute that a storage engine defines.
      tokens.take();
      skipValue(tokens, clause);
    } else {
      break;
    }
  }
  const hasImplicitRules = tokens.statement.explicitDefaultsForTimestamp === false;
  if (column.type === 'timestamp' && hasImplicitRules && !clause.saysNull && !column.generated) {
    column.nullable = false;
  }
  if (tokens.isMariadb) {
    if (column.autoIncrement) column.nullable = false;
    const isPrimary = clause.indexes.some(({ kind }) => kind === 'primary');
    if (isPrimary) clause.indexes = clause.indexes.filter(({ kind }) => kind !== 'unique');
  }
  return clause;
}

function skipReference(tokens: Tokens): void {
  tokens.tableName();
  if (tokens.sees('(')) tokens.skip();
  if (tokens.accept('MATCH')) tokens.take();
  while (tokens.accept('ON', 'DELETE') || tokens.accept('ON', 'UPDATE')) {
    tokens.acceptAny('SET', 'NO');
    tokens.take();
  }
}
