// The tables as of a target, from positions at which they are known and the DDL in between.
import { isDeclaredBoolean } from '../columns/index.js';
import { Catalog } from '../schema/catalog.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';
import type { ServerTraits } from '../schema/dialect.js';
import { tableKey } from '../server/sql.js';
import type { Ddl } from './ddl.js';
import { PastSchemas, type SchemasWithPast } from './past-schemas.js';
import type { KnownTables, Mark } from './survey.js';

export const NO_RECORD = 'there is no record of its definition before later DDL changed it';

const isDdl = (mark: Mark): mark is Ddl => mark.kind === 'ddl';
const isAnchor = (mark: Mark): mark is KnownTables => mark.kind === 'anchor';

/** Undefined if there is no anchor on either side. */
export function tablesAtTarget(
  traits: ServerTraits,
  before: readonly Mark[],
  after: readonly Mark[],
): SchemasWithPast | undefined {
  const earlier = before.findLast(isAnchor);
  const anchor = earlier ?? after.find(isAnchor);
  if (!anchor) return undefined;
  const catalog = new Catalog(traits, anchor.schemas);
  const past = new PastSchemas(anchor.schemas);
  if (earlier) {
    let file: string | undefined;
    for (const { position, query } of before.slice(before.indexOf(earlier)).filter(isDdl)) {
      // Listing the tables for every statement would be quadratic.
      if (position.file !== file) past.noteChange(position, catalog.state());
      ({ file } = position);
      catalog.apply(query);
    }
  } else {
    const toUndo = after.slice(0, after.indexOf(anchor)).filter(isDdl);
    takeBack(catalog, traits, before.filter(isDdl), toUndo);
  }
  addLearnedLater(catalog, traits, after);
  return past.addTo(catalog.state());
}

/** DDL cannot be run backwards, so what it touched is known only if earlier DDL created it. */
function takeBack(catalog: Catalog, traits: ServerTraits, before: Ddl[], toUndo: Ddl[]): void {
  const then = replayFromNothing(catalog, traits, before, toUndo);
  const restore = (table: TableName): void => {
    const [definition, doubt] = [then.table(table), then.whyUnknown(table)];
    if (definition) catalog.put(withIntegersOf(catalog.table(table), definition));
    else if (doubt) catalog.forget(table, doubt);
    else catalog.remove(table);
  };
  const emptied = new Names(traits);
  // Either it did nothing, or what it made has no rows before it: the later definition serves.
  for (const { tables, database, empties } of toUndo.filter((ddl) => !ddl.isConditional)) {
    tables.forEach(restore);
    if (database === undefined) continue;
    catalog.putDatabase(database, then.databaseCharset(database));
    if (empties) emptied.add(database);
  }
  const { tables, unknown } = then.state();
  [...tables, ...unknown].filter(({ database }) => emptied.has(database)).forEach(restore);
}

/** The server calls a BOOLEAN a TINYINT(1), and a field must not change its type without DDL. */
function withIntegersOf(
  later: TableDefinition | undefined,
  table: TableDefinition,
): TableDefinition {
  const columns = table.columns.map((column) => {
    const same =
      isDeclaredBoolean(column) && later?.columns.find(({ name }) => name === column.name);
    return same && same.type === 'tinyint'
      ? { ...column, declaredType: same.declaredType }
      : column;
  });
  return { ...table, columns };
}

/** What the DDL before the target proves by itself. All else that DDL ever names is unknown. */
function replayFromNothing(
  later: Catalog,
  traits: ServerTraits,
  before: Ddl[],
  after: Ddl[],
): Catalog {
  const catalog = new Catalog(traits);
  const all = [...before, ...after];
  for (const { name, charset } of later.state().databases) catalog.putDatabase(name, charset);
  for (const { database, isConditional } of all)
    if (database !== undefined && !isConditional) catalog.putDatabase(database, undefined);

  const [seen, emptied] = [new Names(traits), new Names(traits)];
  for (const [index, { query, tables, database, empties, isConditional }] of all.entries()) {
    for (const table of tables) {
      // Or a CREATE TABLE IF NOT EXISTS would be believed.
      if (!seen.has(table) && !emptied.has(table.database)) catalog.forget(table, NO_RECORD);
      seen.add(table);
    }
    const mayBeVoid = database !== undefined && isConditional && !emptied.has(database);
    if (index < before.length && !mayBeVoid) catalog.apply(query);
    if (empties) emptied.add(database!);
  }
  return catalog;
}

/** A table that was learned from the server had been just so since the last DDL on it. */
function addLearnedLater(catalog: Catalog, traits: ServerTraits, after: readonly Mark[]): void {
  const touched = new Names(traits);
  for (const mark of after) {
    if (isDdl(mark)) {
      for (const table of mark.tables) touched.add(table);
      if (mark.empties) touched.add(mark.database!);
    } else if (isAnchor(mark)) {
      for (const table of mark.schemas.tables)
        if (!catalog.table(table) && !touched.has(table) && !touched.has(table.database))
          catalog.put(table);
    }
  }
}

/** Tables and databases, under the server's rules for comparing names. */
class Names {
  private readonly keys = new Set<string>();

  constructor(private readonly traits: ServerTraits) {}

  add(name: TableName | string): void {
    this.keys.add(this.keyOf(name));
  }

  has(name: TableName | string): boolean {
    return this.keys.has(this.keyOf(name));
  }

  private keyOf(name: TableName | string): string {
    const key = typeof name === 'string' ? name : tableKey(name);
    return this.traits.lowerCaseTableNames === 0 ? key : key.toLowerCase();
  }
}
