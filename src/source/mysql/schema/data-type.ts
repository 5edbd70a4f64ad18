// Reads a column's type, with every synonym.
import type { ColumnDefinition, ColumnType, Spelling } from './definitions.js';
import { hasMode, NotUnderstood } from './dialect.js';
import type { Mutable } from './dialect.js';
import type { Tokens } from './tokens.js';

/** A column as written, before it meets its table's character set. */
export interface ColumnSpec {
  readonly column: Mutable<ColumnDefinition>;
  /** A hexadecimal label is bytes in a character set that is not known yet. */
  readonly labels?: readonly (string | Buffer)[];
}

const SPELLINGS: Readonly<Record<ColumnType, string>> = {
  tinyint: 'INT1,BOOL,BOOLEAN',
  smallint: 'INT2',
  mediumint: 'INT3,MIDDLEINT',
  int: 'INT4,INTEGER',
  bigint: 'INT8,SERIAL',
  decimal: 'DEC,NUMERIC,FIXED,NUMBER',
  float: 'FLOAT4',
  double: 'FLOAT8,REAL,DOUBLE PRECISION',
  bit: '',
  char: 'CHARACTER,NCHAR,NATIONAL CHAR,NATIONAL CHARACTER',
  varchar:
    'VARCHARACTER,VARCHAR2,CHAR VARYING,CHARACTER VARYING,NVARCHAR,NCHAR VARCHAR,' +
    'NCHAR VARCHARACTER,NCHAR VARYING,NATIONAL VARCHAR,NATIONAL VARCHARACTER,' +
    'NATIONAL CHAR VARYING,NATIONAL CHARACTER VARYING',
  tinytext: '',
  text: '',
  mediumtext: 'LONG,LONG VARCHAR,LONG VARCHARACTER,LONG CHAR VARYING,LONG CHARACTER VARYING',
  longtext: 'CLOB',
  binary: '',
  varbinary: 'RAW',
  tinyblob: '',
  blob: '',
  mediumblob: 'LONG VARBINARY',
  longblob: '',
  date: '',
  time: '',
  datetime: '',
  timestamp: '',
  year: 'SQL_TSI_YEAR',
  enum: '',
  set: '',
  json: '',
  vector: '',
  uuid: '',
  inet4: '',
  inet6: '',
  geometry: '',
  point: '',
  linestring: '',
  polygon: '',
  multipoint: '',
  multilinestring: '',
  multipolygon: '',
  geometrycollection: 'GEOMCOLLECTION',
};

/** By first word, with the longest spelling first. */
const TYPES = new Map<string, { words: string[]; declaredType: string; type: ColumnType }[]>();
for (const [type, synonyms] of Object.entries(SPELLINGS) as [ColumnType, string][]) {
  for (const declaredType of [type.toUpperCase(), ...synonyms.split(',').filter(Boolean)]) {
    const words = declaredType.split(' ');
    const spellings = [...(TYPES.get(words[0]!) ?? []), { words, declaredType, type }];
    TYPES.set(
      words[0]!,
      spellings.sort((a, b) => b.words.length - a.words.length),
    );
  }
}

const SINGLE_PRECISION_BITS = 24;
const DEFAULT_VECTOR_DIMENSIONS = 2048;

export function readDataType(tokens: Tokens, name: string): ColumnSpec {
  const typeSchema = readTypeSchema(tokens);
  // A word after a dot comes as a name, not as a keyword.
  const isQualified = tokens.peek().kind === 'quoted';
  const spelling = TYPES.get(isQualified ? tokens.peek().text.toUpperCase() : tokens.keyword)?.find(
    ({ words }) => words.every((word, i) => i === 0 || tokens.peek(i).keyword === word),
  );
  if (!spelling) throw new NotUnderstood(`the type of the column ${name} is not known`);
  for (let i = 0; i < spelling.words.length; i++) tokens.take();
  const { type, declaredType } = spelling;
  const column: Mutable<ColumnDefinition> = { name, type, declaredType, nullable: true };
  if (type === 'enum' || type === 'set') return { column, labels: readLabels(tokens, column) };
  if (tokens.accept('(')) {
    column.length = tokens.integer();
    if (tokens.accept(',')) column.scale = tokens.integer();
    tokens.expect(')');
  }
  resolveSynonym(column, tokens, typeSchema);
  fillDefaultSize(column);
  return { column };
}

/** MariaDB reads some types differently by sql_mode, unless a qualifier says which is meant. */
function readTypeSchema(tokens: Tokens): string {
  if (tokens.peek(1).keyword === '.') {
    const schema = tokens.name().toLowerCase();
    tokens.take();
    return schema;
  }
  if (isOracle(tokens)) return 'oracle_schema';
  return hasMode(tokens.statement, 'MAXDB') ? 'maxdb_schema' : 'mariadb_schema';
}

function isOracle(tokens: Tokens): boolean {
  return tokens.isMariadb && hasMode(tokens.statement, 'ORACLE');
}

function resolveSynonym(column: ColumnSpec['column'], tokens: Tokens, typeSchema: string): void {
  const { declaredType, type, length, scale } = column;
  if (/^N(ATIONAL|CHAR|VARCHAR)/.test(declaredType)) {
    column.charset = 'utf8mb3';
    noteSpelling(column, { charset: 'utf8' });
  } else if (declaredType === 'REAL') {
    if (hasMode(tokens.statement, 'REAL_AS_FLOAT')) column.type = 'float';
  } else if (declaredType === 'NUMBER') {
    if (length === undefined) column.type = 'double';
  } else if (type === 'float') {
    if (scale === undefined && (length ?? 0) > SINGLE_PRECISION_BITS) column.type = 'double';
  } else if (type === 'json' && tokens.isMariadb) {
    column.type = 'longtext';
    column.charset = 'utf8mb4';
  } else if (type === 'blob') {
    if (length === undefined && isOracle(tokens)) column.type = 'longblob';
  } else if (type === 'date') {
    if (typeSchema === 'oracle_schema') column.type = 'datetime';
  } else if (type === 'timestamp') {
    if (typeSchema === 'maxdb_schema') column.type = 'datetime';
  }
}

function fillDefaultSize(column: ColumnSpec['column']): void {
  switch (column.type) {
    case 'char':
    case 'binary':
      if (column.length === undefined && column.declaredType !== 'NCHAR')
        noteSpelling(column, { unsized: true });
      column.length ??= 1;
      break;
    case 'bit':
      column.length ||= 1;
      break;
    case 'decimal':
      column.length ||= 10;
      column.scale ??= 0;
      break;
    case 'vector':
      if (column.length === undefined) noteSpelling(column, { unsized: true });
      column.length ??= DEFAULT_VECTOR_DIMENSIONS;
      break;
    case 'varchar':
    case 'varbinary':
      if (column.length === undefined) throw new NotUnderstood(`${column.name} has no length`);
  }
}

export function noteSpelling(column: ColumnSpec['column'], spelling: Spelling): void {
  column.spelling = { ...column.spelling, ...spelling };
}

function readLabels(tokens: Tokens, column: ColumnSpec['column']): (string | Buffer)[] {
  const written: string[] = [];
  const labels: (string | Buffer)[] = [];
  tokens.expect('(');
  do {
    const { kind, text, start } = tokens.peek();
    if (kind === 'hex' || kind === 'bits') {
      tokens.take();
      labels.push(literalBytes(kind, text));
    } else {
      labels.push(tokens.string());
    }
    written.push(tokens.statement.sql.slice(start, tokens.offset).replace(/^"|"$/g, "'"));
  } while (tokens.accept(','));
  tokens.expect(')');
  if (written.some((text) => /^[^']|\\|.'.| '$/.test(text)))
    noteSpelling(column, { labels: written });
  return labels;
}

function literalBytes(kind: 'hex' | 'bits', digits: string): Buffer {
  const [perByte, radix] = kind === 'hex' ? [2, 16] : [8, 2];
  const padded = digits.padStart(Math.ceil(digits.length / perByte) * perByte, '0');
  return Buffer.from(
    Array.from({ length: padded.length / perByte }, (_, i) =>
      Number.parseInt(padded.slice(i * perByte, (i + 1) * perByte), radix),
    ),
  );
}
