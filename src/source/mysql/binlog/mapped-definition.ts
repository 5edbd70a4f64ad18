// A table map beside a table's definition: to check one against the other, or to derive it.
import { decodeText } from '../charsets/index.js';
import type { ColumnDefinition, ColumnType, TableDefinition } from '../schema/definitions.js';
import type { TableName } from '../schema/definitions.js';
import type { Charsets } from '../server/server.js';
import type { DescribedColumn, DescribedTable } from './column-metadata.js';
import { WireType } from './wire-types.js';

const SIMPLE_TYPES: Readonly<Record<number, ColumnType>> = {
  [WireType.tiny]: 'tinyint',
  [WireType.short]: 'smallint',
  [WireType.int24]: 'mediumint',
  [WireType.long]: 'int',
  [WireType.longlong]: 'bigint',
  [WireType.float]: 'float',
  [WireType.double]: 'double',
  [WireType.decimal]: 'decimal',
  [WireType.bit]: 'bit',
  [WireType.year]: 'year',
  [WireType.date]: 'date',
  [WireType.time]: 'time',
  [WireType.oldTime]: 'time',
  [WireType.datetime]: 'datetime',
  [WireType.oldDatetime]: 'datetime',
  [WireType.timestamp]: 'timestamp',
  [WireType.oldTimestamp]: 'timestamp',
  [WireType.enum]: 'enum',
  [WireType.set]: 'set',
  [WireType.json]: 'json',
  [WireType.vector]: 'vector',
};

const SPATIAL_TYPES: readonly ColumnType[] = [
  'geometry',
  'point',
  'linestring',
  'polygon',
  'multipoint',
  'multilinestring',
  'multipolygon',
  'geometrycollection',
];

const BLOB_SIZES = ['tiny', '', 'medium', 'long'] as const;
const SIZED_TYPES = new Set<ColumnType>(['decimal', 'bit', 'time', 'datetime', 'timestamp']);
/** Types that MariaDB logs as strings of bytes, with the bytes of each unit of their length. */
const BYTE_STRINGS: Partial<Record<ColumnType, number>> = {
  uuid: 16,
  inet6: 16,
  inet4: 4,
  vector: 4,
};

/** What the column can be. Where the map leaves that open, the text type comes first. */
function possibleTypes({ type, width, geometryType }: DescribedColumn): readonly ColumnType[] {
  switch (type) {
    case WireType.string:
      return ['char', 'binary', 'uuid', 'inet4', 'inet6'];
    case WireType.varchar:
    case WireType.compressedVarchar:
      return ['varchar', 'varbinary', 'vector'];
    case WireType.blob:
    case WireType.compressedBlob: {
      const size = BLOB_SIZES[-width - 1];
      return size === undefined ? [] : [`${size}text`, `${size}blob`];
    }
    case WireType.geometry:
      return geometryType === undefined
        ? SPATIAL_TYPES
        : SPATIAL_TYPES.slice(geometryType, geometryType + 1);
    default:
      return SIMPLE_TYPES[type] ? [SIMPLE_TYPES[type]] : [];
  }
}

function isCompressed({ type }: DescribedColumn): boolean {
  return type === WireType.compressedBlob || type === WireType.compressedVarchar;
}

function isShortString({ type }: DescribedColumn): boolean {
  return type === WireType.string || type === WireType.varchar;
}

/** Says how the rows differ from the definition, or returns undefined if they do not. */
export function findMismatch(
  definition: TableDefinition,
  { columns }: DescribedTable,
  charsets: Charsets,
): string | undefined {
  // MariaDB's hidden hash columns come last, and a rebuild can drop them with no word in the DDL.
  const expected = definition.columns.filter(
    ({ internal }, index) => !internal || index < columns.length,
  );
  if (columns.length !== expected.length) {
    return `the rows have ${columns.length} columns and the known definition has ${definition.columns.length}`;
  }
  // MariaDB and MySQL 5.7 call every column nullable if the write came through an outer join.
  const tellsNullability = columns.some(({ nullable }) => !nullable);
  for (const [index, column] of expected.entries()) {
    const mapped = columns[index]!;
    const nullable = tellsNullability ? mapped.nullable : column.nullable;
    const aspect = differingAspect(column, { ...mapped, nullable }, charsets);
    if (aspect) return `column ${column.name} differs in its ${aspect}`;
  }
  return undefined;
}

function differingAspect(
  column: ColumnDefinition,
  mapped: DescribedColumn,
  { byCollation, bytesPerCharacter }: Charsets,
): string | undefined {
  const { type, length = 0, charset = 'binary', labels } = column;
  if (!possibleTypes(mapped).includes(type)) return 'type';
  if (column.internal) return undefined;
  if (isCompressed(mapped) !== (column.compressed ?? false)) return 'compression';
  if (mapped.nullable !== column.nullable) return 'nullability';
  if (mapped.name !== undefined && mapped.name.toLowerCase() !== column.name.toLowerCase())
    return 'name';
  if (type !== 'year' && (mapped.unsigned ?? !!column.unsigned) !== !!column.unsigned)
    return 'sign';
  if (mapped.collation !== undefined && byCollation.get(mapped.collation) !== charset)
    return 'character set';
  if (SIZED_TYPES.has(type) && (mapped.size !== length || mapped.scale !== (column.scale ?? 0))) {
    return 'precision';
  }
  if (isShortString(mapped)) {
    const unit = BYTE_STRINGS[type] ?? bytesPerCharacter.get(charset) ?? 1;
    if (mapped.size !== unit * (column.length ?? 1)) return 'length';
  }
  if (column.hasDoubtfulLabels && !mapped.labels) return 'labels, which were logged with `?`';
  if (labels && mapped.labels) {
    const logged = mapped.labels.map((label) => decodeText(charset, label));
    if (JSON.stringify(logged) !== JSON.stringify(labels)) return 'labels';
  }
  return undefined;
}

/**
 * Undefined unless the map has full metadata. That has no defaults, and cannot tell a UUID from
 * bytes, so each column of the earlier definition that still fits is kept.
 */
export function definitionFromMap(
  { database, name }: TableName,
  described: DescribedTable,
  charsets: Charsets,
  tableCharset: string,
  earlier: readonly ColumnDefinition[] = [],
): TableDefinition | undefined {
  if (described.columns.some((column) => column.name === undefined)) return undefined;
  const columns = described.columns.map((mapped) => {
    const known = earlier.find(({ name }) => name === mapped.name);
    return known && !differingAspect(known, mapped, charsets)
      ? known
      : columnFromMap(mapped, charsets);
  });
  const primaryKey = described.primaryKey.map(({ index, isPrefix }) => ({
    column: columns[index]!.name,
    ...(isPrefix && { prefix: true as const }),
  }));
  return { database, name, charset: tableCharset, columns, primaryKey, uniqueKeys: [] };
}

function columnFromMap(mapped: DescribedColumn, charsets: Charsets): ColumnDefinition {
  const charset = charsets.byCollation.get(mapped.collation ?? -1) ?? 'binary';
  const [first, binary = first] = possibleTypes(mapped);
  const type = (charset === 'binary' ? binary : first)!;
  const characters = mapped.size / (charsets.bytesPerCharacter.get(charset) ?? 1);
  const length = SIZED_TYPES.has(type)
    ? mapped.size
    : isShortString(mapped)
      ? characters
      : mapped.dimensions;
  return {
    name: mapped.name!,
    type,
    declaredType: type.toUpperCase(),
    nullable: mapped.nullable,
    ...(length !== undefined && { length }),
    ...(type === 'decimal' && { scale: mapped.scale }),
    ...(mapped.unsigned && type !== 'year' && { unsigned: true }),
    ...((charset !== 'binary' || mapped.labels) && { charset }),
    ...(mapped.labels && { labels: mapped.labels.map((label) => decodeText(charset, label)) }),
    ...(isCompressed(mapped) && { compressed: true }),
  };
}
