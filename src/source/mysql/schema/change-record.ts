// A table change as Debezium's schema change records describe it.
import { arraySchema, optional, required, structSchema } from '../../../record/schema.js';
import type { Struct } from '../../../record/schema.js';
import { PlainStruct } from '../../../record/values.js';
import type { SchemaChange } from './catalog.js';
import type { ColumnDefinition, ColumnType, TableDefinition } from './definitions.js';
import { keyOf } from './keys.js';

const named = (name: string) => ({ name: `io.debezium.connector.schema.${name}`, version: 1 });
const optionalNames = arraySchema(required('string'), { optional: true });

const columnSchema = structSchema(
  {
    name: required('string'),
    jdbcType: required('int32'),
    nativeType: optional('int32'),
    typeName: required('string'),
    typeExpression: optional('string'),
    charsetName: optional('string'),
    length: optional('int32'),
    scale: optional('int32'),
    position: required('int32'),
    optional: optional('boolean'),
    autoIncremented: optional('boolean'),
    generated: optional('boolean'),
    comment: optional('string'),
    defaultValueExpression: optional('string'),
    enumValues: optionalNames,
  },
  named('Column'),
);

const tableSchema = structSchema(
  {
    defaultCharsetName: optional('string'),
    primaryKeyColumnNames: optionalNames,
    columns: arraySchema(columnSchema),
    comment: optional('string'),
  },
  { ...named('Table'), optional: true },
);

export const tableChangeSchema = structSchema(
  { type: required('string'), id: required('string'), table: tableSchema },
  named('Change'),
);

/** The numbers are java.sql.Types. */
const JDBC_OTHER = 1111;
const JDBC_TYPES: Partial<Record<ColumnType, number>> = {
  tinyint: 5,
  smallint: 5,
  mediumint: 4,
  int: 4,
  bigint: -5,
  decimal: 3,
  float: 6,
  double: 8,
  bit: -7,
  char: 1,
  enum: 1,
  set: 1,
  varchar: 12,
  tinytext: 12,
  text: 12,
  mediumtext: 12,
  longtext: 12,
  binary: -2,
  varbinary: -3,
  tinyblob: 2004,
  blob: 2004,
  mediumblob: 2004,
  longblob: 2004,
  date: 91,
  time: 92,
  datetime: 93,
  timestamp: 2014,
  year: 4,
};
const JDBC_TYPES_BY_WORDS: readonly (readonly [RegExp, number])[] = [
  [/^BOOL/, 16],
  [/^NUMERIC$/, 2],
  [/^REAL$/, 7],
  [/^FLOAT$/, 6],
  [/^JSON$/, JDBC_OTHER],
  [/^(NCHAR|NATIONAL CHAR(ACTER)?)$/, -15],
  [/^N(ATIONAL|CHAR|VARCHAR)/, -9],
];

interface TableChangeOptions {
  readonly includeComments: boolean;
  readonly connector?: 'mysql' | 'mariadb';
}

/** Undefined for a change that has no item in `tableChanges`, or whose table is unknown. */
export function tableChangeOf(
  { type, table, definition }: SchemaChange,
  options: TableChangeOptions,
): Struct | undefined {
  if (!table || type === 'DATABASE' || type === 'NONE') return undefined;
  if (type !== 'DROP' && !definition) return undefined;
  const id = [table.database, table.name].map((part) => `"${part.replaceAll('"', '""')}"`);
  const described = definition ? describeTable(definition, options) : null;
  return new PlainStruct(tableChangeSchema, [type, id.join('.'), described]);
}

function describeTable(table: TableDefinition, options: TableChangeOptions): Struct {
  return new PlainStruct(tableSchema, [
    table.charset,
    keyOf(table).map((part) => part.column),
    table.columns
      .filter((column) => !column.internal)
      .map((column, place) => describeColumn(column, place + 1, options)),
    (options.includeComments && table.comment) || null,
  ]);
}

function describeColumn(
  column: ColumnDefinition,
  position: number,
  { includeComments, connector }: TableChangeOptions,
): Struct {
  const { declaredType, labels, spelling } = column;
  const typeName = typeNameOf(column);
  const isAutomatic = Boolean(
    column.autoIncrement ?? (connector !== 'mariadb' && column.onUpdateNow),
  );
  const jdbcType = JDBC_TYPES_BY_WORDS.find(([words]) => words.test(declaredType))?.[1];
  return new PlainStruct(columnSchema, [
    column.name,
    jdbcType ?? JDBC_TYPES[column.type] ?? JDBC_OTHER,
    null,
    typeName,
    typeName,
    (declaredType !== 'JSON' && column.charset && (spelling?.charset ?? column.charset)) || null,
    lengthOf(column),
    column.scale ?? null,
    position,
    column.nullable,
    isAutomatic,
    isAutomatic,
    (includeComments && column.comment?.replaceAll("'", "''")) || null,
    defaultOf(column),
    labels ? (spelling?.labels ?? labels.map((label) => `'${label}'`)) : null,
  ]);
}

/** Debezium's name for the type, such as `INT UNSIGNED`. */
export function typeNameOf({ declaredType, unsigned, zerofill, spelling }: ColumnDefinition) {
  const words = declaredType === 'SERIAL' ? 'BIGINT' : declaredType;
  return [words, unsigned ? 'UNSIGNED' : spelling?.modifier, zerofill && 'ZEROFILL']
    .filter(Boolean)
    .join(' ');
}

export function lengthOf({ type, labels, length, spelling }: ColumnDefinition): number | null {
  if (labels) return type === 'enum' ? 1 : labels.length * 2 - 1;
  return spelling?.unsized ? null : (length ?? null);
}

function defaultOf({ default: value }: ColumnDefinition): string | null {
  if (!value) return null;
  if (value.kind === 'now') return '1970-01-01 00:00:00';
  return (value.kind === 'string' ? value.escaped : undefined) ?? value.text;
}
