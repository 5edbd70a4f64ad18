import { FatalError } from '../../../errors.js';
import type { SnapshotPosition } from '../position.js';
import type { CapturedTable } from '../records/captured-table.js';
import { RowEmitter } from '../records/row-emitter.js';
import type { Cells } from '../records/row.js';
import type { ColumnDefinition, TableName } from '../schema/definitions.js';
import { quoteName, quoteTable, tableId, tableKey } from '../server/sql.js';
import { KeyOrder } from './key-order.js';
import type { SnapshotOptions } from './options.js';
import { cellWidths, hasFormOf } from './result-rows.js';

type Cursor = SnapshotPosition['current'];

/** What follows FROM: the table, or the user's SELECT in its place. */
export function rowSource(table: TableName, { overrides }: SnapshotOptions): string {
  const override = overrides.find(({ parts }) => parts[0] === tableId(table))?.value;
  return override === undefined
    ? quoteTable(table)
    : `(${override.replace(/[\s;]+$/, '')}\n) AS overridden`;
}

/** The SELECT that reads one table, and the meaning of its cells. */
export class TableQuery {
  readonly emitter: RowEmitter;
  private readonly source: string;
  private readonly order: KeyOrder | undefined;
  private readonly cells: { readonly sql: string; readonly column?: ColumnDefinition }[] = [];
  private readonly orderCells: readonly number[];
  private readonly orderSignature: string | undefined;

  constructor(
    private readonly table: CapturedTable,
    /** Of each column, by its name. */
    collations: ReadonlyMap<string, string | null>,
    options: SnapshotOptions,
  ) {
    const { definition } = table;
    this.source = rowSource(definition, options);
    const isOverridden = this.source !== quoteTable(definition);
    const cellOf = (column: ColumnDefinition): number => {
      const name = quoteName(column.name);
      const isText = column.charset !== undefined && column.charset !== 'binary';
      // An expression of the user's could be in another character set than the column.
      const value = isOverridden && isText ? `CONVERT(${name} USING ${column.charset})` : name;
      // The driver gives up on a column in a character set that it does not know.
      const isForeign = isText && !column.charset.startsWith('utf8');
      return this.select(isForeign ? `CONVERT(${value} USING binary)` : value, column);
    };
    this.emitter = new RowEmitter(table, (index) => ({
      cell: cellOf(definition.columns[index]!),
      wire: 'snapshot',
    }));
    this.order = isOverridden ? undefined : KeyOrder.of(definition);
    this.orderSignature = this.order?.parts
      .map(({ column: { name, type, labels }, descending }) =>
        [name, type, collations.get(name), labels, descending].join(' '),
      )
      .join();
    this.orderCells = (this.order?.parts ?? []).map(({ column, expression }) =>
      expression === undefined ? cellOf(column) : this.select(expression),
    );
  }

  /** Reads the rows after the cursor, or all of them if it does not belong to this table and key. */
  sql(cursor: Cursor): string {
    const { order } = this;
    const select = `SELECT ${this.cells.map(({ sql }) => sql).join() || 'NULL'} FROM ${this.source}`;
    if (!order) return select;
    const where = this.continues(cursor) ? ` WHERE ${order.after(cursor!.after)}` : '';
    return `${select}${order.indexHint}${where} ORDER BY ${order.orderBy}`;
  }

  get isResumable(): boolean {
    return this.order !== undefined;
  }

  continues(cursor: Cursor): boolean {
    return (
      cursor?.table === tableKey(this.table.definition) && cursor.order === this.orderSignature
    );
  }

  cursorAfter({ buffer, bounds }: Cells): Cursor {
    if (!this.order) return undefined;
    const after = this.order.parts.map((part, index) => {
      const slot = this.orderCells[index]! * 2;
      return part.literal(buffer.subarray(bounds[slot], bounds[slot + 1]));
    });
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
      'Have snapshot.select.statement.overrides select the column itself, or NULL.',
    );
  }

  private select(sql: string, column?: ColumnDefinition): number {
    const known = this.cells.findIndex((cell) => cell.sql === sql);
    return known >= 0 ? known : this.cells.push({ sql, column }) - 1;
  }
}
