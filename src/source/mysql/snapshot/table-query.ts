import { FatalError } from '../../../errors.js';
import type { Cursor } from '../position.js';
import type { CapturedTable } from '../records/captured-table.js';
import type { Placement } from '../records/bound-fields.js';
import { RowEmitter } from '../records/row-emitter.js';
import type { Cells } from '../records/row.js';
import type { ColumnDefinition, TableName } from '../schema/definitions.js';
import type { Session } from '../server/session.js';
import { quoteName, quoteTable, tableId, tableKey } from '../server/sql.js';
import { KeyOrder, type Key } from './key-order.js';
import type { SnapshotOptions } from './options.js';
import { cellWidths, hasFormOf, scanResultRow } from './result-rows.js';

/** Which rows of a table to read, and how. The SQL in it is trusted. */
export interface Selection {
  /** A whole SELECT, in place of the table. */
  readonly select?: string | undefined;
  readonly condition?: string | undefined;
  /** The column to order by, before the key. */
  readonly surrogateKey?: string | undefined;
}

/** An absent end is open. */
export interface KeyRange {
  readonly after?: Key | undefined;
  readonly through?: Key | undefined;
}

export function overrideOf(table: TableName, { overrides }: SnapshotOptions): Selection {
  const override = overrides.find(({ parts }) => parts[0] === tableId(table));
  return { select: override?.value.replace(/[\s;]+$/, '') };
}

/** What follows FROM: the table, or the user's SELECT in its place. */
function rowSource(table: TableName, { select }: Selection): string {
  return select === undefined ? quoteTable(table) : `(${select}\n) AS overridden`;
}

/** The SELECTs that read one table, whole or in ranges of its key, and the meaning of their cells. */
export class TableQuery {
  readonly emitter: RowEmitter;
  private readonly cells: { readonly sql: string; readonly column?: ColumnDefinition }[] = [];
  private readonly orderCells: readonly number[];
  private readonly orderSignature: string | undefined;

  private constructor(
    readonly table: CapturedTable,
    private readonly selection: Selection,
    /** Without one, the rows can only be read all at once. */
    readonly order: KeyOrder | undefined,
    /** Of each column, by its name. */
    collations: ReadonlyMap<string, string | null>,
  ) {
    this.emitter = new RowEmitter(table, this.place);
    this.orderSignature = order?.parts
      .map(({ column: { name, type, labels }, descending }) =>
        [name, type, collations.get(name), labels, descending].join(' '),
      )
      .join();
    this.orderCells = (order?.parts ?? []).map(({ column, expression }) =>
      expression === undefined ? this.cellOf(column) : this.select(expression),
    );
  }

  static async prepare(
    session: Session,
    table: CapturedTable,
    selection: Selection,
  ): Promise<TableQuery> {
    const { definition } = table;
    const { select, surrogateKey } = selection;
    const order = select === undefined ? KeyOrder.of(definition, surrogateKey) : undefined;
    // A slow statement, which only a key with text in it needs.
    const columns = order?.parts.some(({ column }) => column.charset)
      ? await session.query(`SHOW FULL COLUMNS FROM ${quoteTable(definition)}`)
      : [];
    const collations = new Map(columns.map(([name, , collation]) => [name!, collation ?? null]));
    return new TableQuery(table, selection, order, collations);
  }

  /** Selects the column, if it is not selected yet. */
  readonly place: Placement = (index) => ({
    cell: this.cellOf(this.table.definition.columns[index]!),
    wire: 'snapshot',
  });

  /** Not under a condition, which may have a better index. */
  get scansPrimaryKey(): boolean {
    return !this.selection.condition && Boolean(this.order?.indexHint);
  }

  /** -1 unless the column is selected. */
  findCell(column: ColumnDefinition): number {
    return this.cells.findIndex((cell) => cell.column === column);
  }

  sql(range: KeyRange, limit?: number): string {
    const cells = this.cells.map(({ sql }) => sql).join() || 'NULL';
    const orderBy = this.order ? ` ORDER BY ${this.order.orderBy}` : '';
    return `SELECT ${cells} FROM ${this.rowsIn(range)}${orderBy}${limit ? ` LIMIT ${limit}` : ''}`;
  }

  /** What follows FROM. It always has a WHERE. */
  rowsIn({ after, through }: KeyRange): string {
    const { order, selection } = this;
    const conditions = [
      selection.condition && `(\n${selection.condition}\n)`,
      after && order!.after(after),
      through && order!.through(through),
    ];
    const hint = this.scansPrimaryKey ? order!.indexHint : '';
    const where = conditions.filter(Boolean).join(' AND ') || 'TRUE';
    return `${rowSource(this.table.definition, selection)}${hint} WHERE ${where}`;
  }

  /** The key of the range's last row, or of the one at this index. */
  async findKey(session: Session, range: KeyRange, at: number | 'last'): Promise<Key | undefined> {
    const order = this.order!;
    const cells = this.orderCells.map((cell) => this.cells[cell]!.sql).join();
    const pick = at === 'last' ? `${order.backwards} LIMIT 1` : `${order.orderBy} LIMIT ${at}, 1`;
    const { packets, columnTypes } = session.rawRows(
      `SELECT ${cells} FROM ${this.rowsIn(range)} ORDER BY ${pick}`,
      this.table.id,
    );
    let row: Cells | undefined;
    while (await packets.wait()) {
      for (let packet; (packet = packets.next());)
        row = scanResultRow(packet, cellWidths(columnTypes));
    }
    return row && order.keyOf(row, [...this.orderCells.keys()]);
  }

  keyOf(row: Cells): Key {
    return this.order!.keyOf(row, this.orderCells);
  }

  /** Undefined, which is the table's start, unless the cursor belongs to this table and order. */
  keyAt(cursor: Cursor | undefined): Key | undefined {
    const fits =
      cursor?.table === tableKey(this.table.definition) && cursor.order === this.orderSignature;
    return fits ? cursor.after : undefined;
  }

  cursorAt(after: Key): Cursor {
    return { table: tableKey(this.table.definition), order: this.orderSignature!, after };
  }

  /** The size of each cell of the result, once it is known to have the forms that we decode. */
  widthsFor(wireTypes: readonly number[]): number[] {
    const wrong = this.cells.find(
      ({ column }, cell) => column && !hasFormOf(column.type, wireTypes[cell]!),
    );
    if (!wrong) return cellWidths(wireTypes);
    throw new FatalError(
      `The snapshot's SELECT for ${this.table.id} does not return ${wrong.column!.name} as ${wrong.column!.type.toUpperCase()}.`,
      'Have the SELECT of your own return the column itself, or NULL.',
    );
  }

  private cellOf(column: ColumnDefinition): number {
    const name = quoteName(column.name);
    const isText = column.charset !== undefined && column.charset !== 'binary';
    // An expression of the user's could be in another character set than the column.
    const isOverridden = this.selection.select !== undefined;
    const value = isOverridden && isText ? `CONVERT(${name} USING ${column.charset})` : name;
    // The driver gives up on a column in a character set that it does not know.
    const isForeign = isText && !column.charset.startsWith('utf8');
    return this.select(isForeign ? `CONVERT(${value} USING binary)` : value, column);
  }

  private select(sql: string, column?: ColumnDefinition): number {
    const known = this.cells.findIndex((cell) => cell.sql === sql);
    return known >= 0 ? known : this.cells.push({ sql, column }) - 1;
  }
}
