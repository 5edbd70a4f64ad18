import type { CaptureSettings } from '../context.js';
import { matchesAny } from '../filter.js';
import type { SnapshotPosition } from '../position.js';
import type { TableName } from '../schema/definitions.js';
import type { Session } from '../server/session.js';
import { nameLiteral, quoteTable, tableId, tableKey } from '../server/sql.js';

const MOST_TABLES_IN_GROUP = 32;
/** So few that DDL hardly waits for them. */
const MOST_ROWS_IN_GROUP = 2000;

interface PlannedTable extends TableName {
  readonly estimatedRows: number;
}

/** The captured tables whose rows are read without being asked for. */
export function tablesToRead(
  captured: readonly TableName[],
  { snapshot: { mode, onlyTables }, backfill }: CaptureSettings,
): TableName[] {
  if (mode === 'no_data') return [];
  return captured.filter(
    (table) =>
      !isSignalTable(table, backfill.signalTable) &&
      (!onlyTables || matchesAny(onlyTables, tableId(table))),
  );
}

export function isSignalTable(table: TableName, signalTable: string | undefined): boolean {
  return signalTable !== undefined && tableId(table).toLowerCase() === signalTable.toLowerCase();
}

/** What a snapshot has yet to read, in order. */
export async function planTables(
  settings: CaptureSettings,
  session: Session,
  captured: readonly TableName[],
  progress: SnapshotPosition,
): Promise<PlannedTable[]> {
  const { snapshot, filter } = settings;
  const done = new Set(progress.done);
  const wanted = tablesToRead(captured, settings).filter((table) => !done.has(tableKey(table)));
  const rank = (table: PlannedTable): number => {
    // The table that was interrupted comes first, or its cursor would be overwritten.
    if (tableKey(table) === progress.current?.table) return Number.MIN_SAFE_INTEGER;
    if (snapshot.orderByRows === 'disabled') return filter.rankOf(table);
    return snapshot.orderByRows === 'ascending' ? table.estimatedRows : -table.estimatedRows;
  };
  return (await estimateRows(session, wanted))
    .map((table) => ({ table, rank: rank(table) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ table }) => table);
}

/** Runs of small tables, for which guarding each by itself would cost more than reading it. */
export function groupSmallTables(
  tables: readonly PlannedTable[],
  mayJoin: (table: TableName) => boolean,
): TableName[][] {
  const groups: TableName[][] = [[]];
  let rows = 0;
  for (const table of tables) {
    const group = groups.at(-1)!;
    const joins = table.estimatedRows <= MOST_ROWS_IN_GROUP && mayJoin(table);
    rows += table.estimatedRows;
    const hasRoom = group.length < MOST_TABLES_IN_GROUP && rows <= MOST_ROWS_IN_GROUP;
    if (joins && hasRoom) {
      group.push(table);
    } else {
      groups.push(joins ? [table] : []);
      rows = table.estimatedRows;
    }
  }
  return groups.filter((group) => group.length > 1);
}

/** Groups the tables anew by a count, which ends as soon as a table proves too large. */
export async function regroupByCount(
  session: Session,
  tables: readonly TableName[],
): Promise<TableName[][]> {
  const counts = tables.map(
    (table) =>
      `(SELECT COUNT(*) FROM (SELECT 1 FROM ${quoteTable(table)} LIMIT ${MOST_ROWS_IN_GROUP + 1}) AS head)`,
  );
  const [rows] = await session.query(`SELECT ${counts.join()}`);
  const counted = tables.map((table, at) => ({ ...table, estimatedRows: Number(rows![at]) }));
  return groupSmallTables(counted, () => true);
}

export async function estimateRows(
  session: Session,
  tables: readonly TableName[],
): Promise<PlannedTable[]> {
  const databases = [...new Set(tables.map(({ database }) => nameLiteral(database)))];
  const only = tables.length === 1 ? ` AND TABLE_NAME = ${nameLiteral(tables[0]!.name)}` : '';
  const rows = await session.query(
    `SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_ROWS FROM information_schema.TABLES WHERE TABLE_SCHEMA IN (${databases.join() || 'NULL'})${only}`,
  );
  const sizes = new Map(
    rows.map(([database, name, count]) => [
      tableKey({ database: database!, name: name! }),
      Number(count),
    ]),
  );
  return tables.map(({ database, name }) => ({
    database,
    name,
    estimatedRows: sizes.get(tableKey({ database, name })) ?? 0,
  }));
}
