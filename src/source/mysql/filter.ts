import { firstMatch } from '../../config/first-match.js';
import { boolean, listOf, wholeMatch } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import { isStoreTable } from '../../state/own-tables.js';
import type { TableName } from './schema/definitions.js';
import { tableId } from './server/sql.js';

export const patterns = listOf(wholeMatch({ ignoreCase: true }));

export const filterOptions = defineOptions({
  title: 'Filters',
  prefix: 'debezium.source.',
  options: {
    includeDatabases: {
      key: 'database.include.list',
      type: patterns,
      doc: 'Only databases whose whole name matches, in any letter case.',
    },
    excludeDatabases: {
      key: 'database.exclude.list',
      type: patterns,
      doc: 'All databases but these.',
    },
    includeTables: {
      key: 'table.include.list',
      type: patterns,
      doc: 'Only tables whose `database.table` matches.',
    },
    excludeTables: { key: 'table.exclude.list', type: patterns, doc: 'All tables but these.' },
    includeColumns: {
      key: 'column.include.list',
      type: patterns,
      doc: 'Only columns whose `database.table.column` matches; keys keep all theirs.',
    },
    excludeColumns: { key: 'column.exclude.list', type: patterns, doc: 'All columns but these.' },
    ignoreBuiltIn: {
      key: 'table.ignore.builtin',
      type: boolean,
      default: 'true',
      doc: "Leaves out the server's own databases.",
    },
    onlyCapturedDatabases: {
      key: 'schema.history.internal.store.only.captured.databases.ddl',
      type: boolean,
      default: 'false',
      doc: 'Learns and publishes the DDL of captured databases only.',
    },
    onlyCapturedTables: {
      key: 'schema.history.internal.store.only.captured.tables.ddl',
      type: boolean,
      default: 'false',
      doc: 'Learns and publishes the DDL of captured tables only.',
    },
  },
  refused: Object.fromEntries(
    ['database', 'table', 'column'].flatMap((level) => [
      [`${level}.whitelist`, `It is now called ${level}.include.list.`],
      [`${level}.blacklist`, `It is now called ${level}.exclude.list.`],
    ]),
  ),
  check(values) {
    const levels = {
      database: values.includeDatabases && values.excludeDatabases,
      table: values.includeTables && values.excludeTables,
      column: values.includeColumns && values.excludeColumns,
    };
    return Object.entries(levels)
      .filter(([, hasBoth]) => hasBoth)
      .map(
        ([level]) =>
          `debezium.source.${level}.include.list and .exclude.list are both set; keep one.`,
      );
  },
});

export const onlineDdlOptions = defineOptions({
  title: 'Online schema changes',
  prefix: 'tailrace.online-ddl.',
  options: {
    skipShadowTables: {
      key: 'skip',
      type: boolean,
      default: 'false',
      doc: 'Leaves out the working tables of gh-ost, pt-online-schema-change and Aliyun DMS.',
    },
  },
});

/** Their tables are views of the running server, and never in the binlog. */
const VIRTUAL_DATABASES = /^(?:information_schema|performance_schema)$/i;
const BUILT_IN_DATABASES = /^(?:mysql|sys|__recycle_bin__)$/i;
const SHADOW_TABLES = /^(?:_+.+_(?:gho|ghc|ghk|del|new|old)|tp_\d+_(?:ogt|ogl|del)_.+)$/;

/** Which databases, tables and columns are captured. */
export class Filter {
  constructor(
    readonly options: ValuesOf<typeof filterOptions> & ValuesOf<typeof onlineDdlOptions>,
  ) {}

  capturesDatabase(database: string): boolean {
    const { includeDatabases, excludeDatabases } = this.options;
    return !this.isIgnored(database) && passes(database, includeDatabases, excludeDatabases);
  }

  captures(table: TableName): boolean {
    const { includeTables, excludeTables, skipShadowTables } = this.options;
    return (
      this.capturesDatabase(table.database) &&
      !isStoreTable(table.name) &&
      passes(tableId(table), includeTables, excludeTables) &&
      !(skipShadowTables && SHADOW_TABLES.test(table.name))
    );
  }

  /** Snapshots follow the order of the include list, so that parents can come before children. */
  rankOf(table: TableName): number {
    const { includeTables } = this.options;
    return includeTables ? firstMatch(includeTables, tableId(table)) : 0;
  }

  capturesColumn(table: TableName, column: string): boolean {
    const { includeColumns, excludeColumns } = this.options;
    if (includeColumns) return matchesAny(includeColumns, `${tableId(table)}.${column}`);
    return (
      !excludeColumns || !columnIds(table, column).some((id) => matchesAny(excludeColumns, id))
    );
  }

  /** Others than the captured are followed too, since a rename can make them captured. */
  followsDatabase(database: string): boolean {
    const { onlyCapturedDatabases, onlyCapturedTables } = this.options;
    const isNarrow = onlyCapturedDatabases || onlyCapturedTables;
    return isNarrow ? this.capturesDatabase(database) : !this.isIgnored(database);
  }

  follows(table: TableName): boolean {
    if (isStoreTable(table.name)) return false;
    return this.options.onlyCapturedTables
      ? this.captures(table)
      : this.followsDatabase(table.database);
  }

  private isIgnored(database: string): boolean {
    return (
      VIRTUAL_DATABASES.test(database) ||
      (this.options.ignoreBuiltIn && BUILT_IN_DATABASES.test(database))
    );
  }
}

/**
 * A column's `database.table.column` and, in a shadow table, that of the column which it copies:
 * what hides a column must hide it during an online schema change too.
 */
export function columnIds({ database, name }: TableName, column: string): string[] {
  const names = [name];
  if (SHADOW_TABLES.test(name)) {
    let original = name.replace(/^tp_\d+_[a-z]{3}(?=_)|(?:_\d{14})?_[a-z]{3}$/, '');
    while (original.startsWith('_')) names.push((original = original.slice(1)));
  }
  return names.map((table) => `${database}.${table}.${column}`);
}

export function matchesAny(list: readonly RegExp[] | undefined, name: string): boolean {
  return list !== undefined && firstMatch(list, name) >= 0;
}

function passes(name: string, include?: readonly RegExp[], exclude?: readonly RegExp[]): boolean {
  return include ? matchesAny(include, name) : !matchesAny(exclude, name);
}
