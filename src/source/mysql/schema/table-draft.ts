// A table between two definitions, and the rules that the server applies before it stores one.
import type { ColumnClause } from './column-clause.js';
import type { ColumnDefinition, KeyPart, OtherIndex } from './definitions.js';
import type { TableDefinition, TableName, UniqueKey } from './definitions.js';
import { NotUnderstood, sameName } from './dialect.js';
import type { Mutable } from './dialect.js';
import { hashColumns, PERIOD_COLUMNS } from './hidden-columns.js';
import type { IndexSpec } from './index-clause.js';
import { settledIndexes } from './index-names.js';
import type { TableOptions } from './table-options.js';
import type { Tokens } from './tokens.js';

const POINT_BYTES = 25;
const GEOMETRY_PREFIX_BYTES = 8;

interface TableDraft extends TableOptions {
  charset: string;
  /** Without those that the server adds by itself. */
  columns: ColumnDefinition[];
  indexes: IndexSpec[];
}

export function draftOf(table: TableDefinition): TableDraft {
  const indexes: IndexSpec[] = [];
  if (table.primaryKey.length > 0) {
    indexes.push({ kind: 'primary', name: 'PRIMARY', parts: table.primaryKey });
  }
  for (const key of table.uniqueKeys) indexes.push({ kind: 'unique', ...key });
  for (const { name, parts, implicit } of table.otherIndexes ?? []) {
    indexes.push({ kind: implicit ? 'foreign' : 'plain', name, parts });
  }
  if (table.period) indexes.push({ kind: 'period', ...table.period });
  return {
    charset: table.charset,
    engine: table.engine,
    comment: table.comment,
    isSequence: table.sequence,
    isVersioned: table.columns.some((column) => column.period),
    columns: table.columns.filter((column) => !column.internal && !column.implicit),
    indexes,
  };
}

export function finish(name: TableName, draft: TableDraft, tokens: Tokens): TableDefinition {
  const columns = [...draft.columns];
  if (columns.length === 0) throw new NotUnderstood('it would have no columns');

  if (draft.isVersioned && !columns.some((column) => column.period))
    columns.push(...PERIOD_COLUMNS);

  const places = new Map(columns.map((column, place) => [column.name.toLowerCase(), place]));
  if (places.size < columns.length) throw new NotUnderstood('two columns would share a name');
  const placeOf = (part: KeyPart) => {
    const place = places.get(part.column.toLowerCase());
    if (place === undefined) throw new NotUnderstood(`a key has the unknown column ${part.column}`);
    return place;
  };
  const columnOf = (part: KeyPart) => columns[placeOf(part)]!;
  const rowEnd = columns.find((column) => column.period === 'end' && !column.implicit);
  const period = draft.indexes.find((index) => index.kind === 'period');
  const periodParts = period?.parts.map((part) => ({ column: columnOf(part).name })) ?? [];
  const resolved = draft.indexes
    .filter((index) => index.kind !== 'period')
    .map((index) => {
      const parts = index.parts.flatMap<KeyPart>((part) => {
        // A key WITHOUT OVERLAPS holds the period's end and then its start.
        if (period && sameName(part.column, period.name ?? '')) return periodParts.toReversed();
        return part.column ? { ...part, column: columnOf(part).name } : part;
      });
      const isUnique = index.kind === 'primary' || index.kind === 'unique';
      if (rowEnd && isUnique && !parts.some((part) => sameName(part.column, rowEnd.name))) {
        parts.push({ column: rowEnd.name });
      }
      // MariaDB hashes such a key, so that it cannot serve a foreign key.
      const isLong = parts.some(
        (part) => part.column && !part.prefix && /text$|blob$/.test(columnOf(part).type),
      );
      return isLong ? { ...index, parts, usingHash: true as const } : { ...index, parts };
    });

  let primaryKey: readonly KeyPart[] = [];
  const uniqueKeys: UniqueKey[] = [];
  const otherIndexes: OtherIndex[] = [];
  const indexes = settledIndexes(resolved, tokens.isMariadb).map((index) => ({
    ...index,
    parts: index.parts.map((part) =>
      part.column ? fitPart(part, columnOf(part), tokens.isMariadb) : part,
    ),
  }));
  for (const { kind, name, parts, inline } of indexes) {
    if (kind === 'primary') {
      if (primaryKey.length > 0) throw new NotUnderstood('it would have two primary keys');
      primaryKey = parts;
    } else if (kind === 'unique' && parts.every((part) => part.column)) {
      uniqueKeys.push(inline ? { name, parts, inline } : { name, parts });
    } else {
      otherIndexes.push(kind === 'foreign' ? { name, parts, implicit: true } : { name, parts });
    }
  }
  for (const place of [...primaryKey, ...periodParts].map(placeOf)) {
    if (columns[place]!.nullable) columns[place] = { ...columns[place]!, nullable: false };
  }
  if (tokens.isMariadb) columns.push(...hashColumns(indexes, draft.engine, columnOf, places));

  const table: Mutable<TableDefinition> = {
    database: name.database,
    name: name.name,
    charset: draft.charset,
    columns,
    primaryKey,
    uniqueKeys,
  };
  if (otherIndexes.length > 0) table.otherIndexes = otherIndexes;
  if (period?.name) table.period = { name: period.name, parts: periodParts };
  if (draft.isSequence) table.sequence = true;
  if (draft.engine) table.engine = draft.engine;
  if (draft.comment) table.comment = draft.comment;
  return table;
}

/** Adds the prefix that a type needs, and drops one that no longer cuts anything. */
function fitPart(part: KeyPart, { type, length }: ColumnDefinition, isMariadb: boolean): KeyPart {
  if (type === 'point') return { length: POINT_BYTES, ...part, prefix: true };
  if (/geometry|point|linestring|polygon/.test(type)) {
    // MariaDB hashes the whole value at first, and takes a prefix when it next redefines the table.
    return part.prefix ? { length: GEOMETRY_PREFIX_BYTES, ...part } : { ...part, prefix: true };
  }
  if (/text$|blob$/.test(type)) return isMariadb ? part : { ...part, prefix: true };
  if (!part.prefix || (/char$|binary$/.test(type) && (part.length ?? 0) < length!)) return part;
  return part.descending ? { column: part.column, descending: true } : { column: part.column };
}

/** With explicit_defaults_for_timestamp off, the first TIMESTAMP stamps itself. */
export function addTimestampDefaults(
  columns: ColumnDefinition[],
  declared: readonly ColumnClause[],
  tokens: Tokens,
): void {
  if (tokens.statement.explicitDefaultsForTimestamp !== false) return;
  const place = columns.findIndex((column) => column.type === 'timestamp');
  const first = columns[place];
  if (!first || first.nullable || first.default || first.onUpdateNow) return;
  if (first.generated || first.period || !declared.some(({ column }) => column === first)) return;
  columns[place] = { ...first, default: { kind: 'now' }, onUpdateNow: true };
}
