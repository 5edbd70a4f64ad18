// What the server says that its tables are today.
import { FatalError } from '../../../errors.js';
import { isDeclaredBoolean } from '../columns/index.js';
import type { Filter } from '../filter.js';
import { Catalog } from '../schema/catalog.js';
import type { TableDefinition, TableName } from '../schema/definitions.js';
import { exactLabels } from '../schema/labels.js';
import { isServerError } from './errors.js';
import { askEach } from './pipelining.js';
import type { Server } from './server.js';
import type { Session } from './session.js';
import { nameLiteral, quoteName, quoteTable, tableId } from './sql.js';

export const NO_SUCH_TABLE = [1049, 1146];

export interface LearnedTable {
  readonly definition: TableDefinition;
  readonly ddl: string;
}

export interface LearnedDatabase {
  readonly name: string;
  readonly ddl: string;
  readonly tables: readonly LearnedTable[];
}

export interface ListedTable extends TableName {
  /** Differs if another table has taken the name. */
  readonly created: string | null;
}

/** All that the account can see, or the one with the given name. */
export async function listTables(session: Session, only?: TableName): Promise<ListedTable[]> {
  const condition = only
    ? `TABLE_SCHEMA = ${nameLiteral(only.database)} AND TABLE_NAME = ${nameLiteral(only.name)}`
    : "TABLE_SCHEMA NOT IN ('information_schema', 'performance_schema')";
  const rows = await session.query(
    'SELECT TABLE_SCHEMA, TABLE_NAME, CREATE_TIME FROM information_schema.TABLES ' +
      `WHERE TABLE_TYPE IN ('BASE TABLE', 'SYSTEM VERSIONED') AND ${condition}`,
  );
  return rows
    .map(([database, name, created]) => ({
      database: database!,
      name: name!,
      created: created ?? null,
    }))
    .filter(({ database, name }) => !only || (database === only.database && name === only.name))
    .sort((a, b) => (tableId(a) < tableId(b) ? -1 : 1));
}

/** They log their state as rows, which must be known for what they are. */
async function listSequences(server: Server, session: Session): Promise<TableName[]> {
  if (!server.isMariaDb) return [];
  const rows = await session.query(
    "SELECT TABLE_SCHEMA, TABLE_NAME FROM information_schema.TABLES WHERE TABLE_TYPE = 'SEQUENCE'",
  );
  return rows.map(([database, name]) => ({ database: database!, name: name! }));
}

/** Undefined if it does not exist. `previous` is the definition that was in use so far. */
export async function learnTable(
  server: Server,
  session: Session,
  table: TableName,
  previous?: TableDefinition,
): Promise<LearnedTable | undefined> {
  const ddl = await showTable(session, table);
  return ddl === undefined ? undefined : understandTable(server, session, table, ddl, previous);
}

/** The statement that would create it. Undefined if it does not exist. */
export async function showTable(session: Session, table: TableName): Promise<string | undefined> {
  try {
    return (await session.query(`SHOW CREATE TABLE ${quoteTable(table)}`))[0]![1]!;
  } catch (error) {
    if (isServerError(error, ...NO_SUCH_TABLE)) return undefined;
    throw error;
  }
}

export async function understandTable(
  server: Server,
  session: Session,
  table: TableName,
  ddl: string,
  previous: TableDefinition | undefined,
): Promise<LearnedTable> {
  const scratch = new Catalog(server.traits);
  // Only a sequence, which holds no text, is printed with no character set.
  scratch.putDatabase(table.database, server.traits.charset);
  scratch.apply({ sql: ddl, database: table.database, sqlMode: 0n });
  const parsed = scratch.table(table);
  if (!parsed) {
    throw new FatalError(
      `Cannot understand the definition of ${tableId(table)}: ${scratch.whyUnknown(table) ?? 'it is not a table'}.`,
      'Exclude the table, and report its SHOW CREATE TABLE as a bug.',
    );
  }
  const definition = await exactLabels(parsed, (sql) => session.query(sql));
  return { definition: previous ? keepBooleans(definition, previous) : definition, ddl };
}

/** The server calls a BOOLEAN a TINYINT(1), and a field must not change its type without DDL. */
function keepBooleans(definition: TableDefinition, previous: TableDefinition): TableDefinition {
  const booleans = previous.columns.filter(isDeclaredBoolean);
  const columns = definition.columns.map((column) => {
    const was = booleans.find(({ name }) => name === column.name);
    return was && column.type === 'tinyint'
      ? { ...column, declaredType: was.declaredType }
      : column;
  });
  return { ...definition, columns };
}

/** Every table that is followed. One that cannot be learned is marked unknown. */
export async function learnCatalog(
  server: Server,
  filter: Filter,
  previous: Catalog,
): Promise<{ catalog: Catalog; databases: LearnedDatabase[] }> {
  return server.withSession(async (session) => {
    const catalog = new Catalog(server.traits);
    const tablesOf = new Map<string, LearnedTable[]>();
    const databases: LearnedDatabase[] = [];
    const rows = await session.query(
      'SELECT SCHEMA_NAME, DEFAULT_CHARACTER_SET_NAME, DEFAULT_COLLATION_NAME FROM information_schema.SCHEMATA ORDER BY 1',
    );
    for (const [name, charset, collation] of rows as string[][]) {
      if (!filter.followsDatabase(name!)) continue;
      const ddl = `CREATE DATABASE ${quoteName(name!)} CHARSET ${charset} COLLATE ${collation}`;
      catalog.apply({ sql: ddl, database: '', sqlMode: 0n });
      tablesOf.set(name!, []);
      databases.push({ name: name!, ddl, tables: tablesOf.get(name!)! });
    }
    const followed: TableName[] = [];
    for (const table of [
      ...(await listTables(session)),
      ...(await listSequences(server, session)),
    ]) {
      if (filter.follows(table)) followed.push(table);
      // Noted all the same, or a later CREATE TABLE IF NOT EXISTS would be believed.
      else if (filter.followsDatabase(table.database)) catalog.forget(table, 'it was not captured');
    }
    const learn = (table: TableName) =>
      learnTable(server, session, table, previous.table(table)).catch((error: unknown) => {
        if (!(error instanceof FatalError) || filter.captures(table)) throw error;
        catalog.forget(table, error.problem);
      });
    for (const learned of await askEach(followed, learn)) {
      if (!learned) continue;
      const { definition } = learned;
      catalog.put(definition);
      if (!definition.sequence) tablesOf.get(definition.database)?.push(learned);
    }
    return { catalog, databases };
  });
}
