import { FatalError } from '../../src/index.js';
import type { ChangeRecord, ComparableRow, Field, RowChange } from '../../src/index.js';
import type { TableReadBack, Value } from '../../src/index.js';
import { ChangeReader, withoutValues } from './changes.js';
import type { Column } from './columns.js';
import { comparable } from './comparable.js';
import { connect } from './connect.js';
import type { Connected } from './dialect.js';
import { keyValueOf } from './key-values.js';
import type { Shape } from './layouts.js';
import type { JdbcOptions } from './options.js';
import { columnNamed, TargetTables } from './target-tables.js';

interface Reading {
  readonly begin: readonly string[];
  /** The column as text or bytes, with nothing rounded. */
  select(column: Column, quotedName: string): string;
}

const READINGS: Record<JdbcOptions['url']['dialect'], Reading> = {
  mysql: {
    begin: [
      // A repair sends its deletes between two rows of a result.
      'SET SESSION net_write_timeout = 3600',
      'SET TRANSACTION ISOLATION LEVEL REPEATABLE READ',
      'START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY',
    ],
    select({ kind }, name) {
      if (kind === 'bytes' || kind === 'geometry') return `CAST(${name} AS BINARY)`;
      if (kind === 'bits') return `BIN(${name} + 0)`;
      // A FLOAT is printed with six digits.
      return kind === 'float32' ? `${name} + 0e0` : `CAST(${name} AS CHAR)`;
    },
  },
  postgresql: {
    begin: [
      'BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY',
      "SET LOCAL DateStyle = 'ISO'",
      "SET LOCAL IntervalStyle = 'postgres'",
      'SET LOCAL extra_float_digits = 3',
      // The view is taken at the first query.
      'SELECT 1',
    ],
    select: ({ kind }, name) =>
      kind === 'bytes' || kind === 'geometry' ? `${name}::bytea` : `${name}::text`,
  },
};

export async function readTables(options: JdbcOptions): Promise<TableReadBack> {
  if (options.insertMode === 'insert') {
    throw new FatalError('With insert.mode=insert the target is a log of changes, not a copy.');
  }
  const connection = new AbortController();
  return new TargetReader(await connect(options, connection.signal), options, connection);
}

class TargetReader implements TableReadBack {
  readonly holds = 'tables';
  private readonly changes: ChangeReader;
  private readonly reading: Reading;

  constructor(
    private readonly target: Connected,
    private readonly options: JdbcOptions,
    private readonly connection: AbortController,
  ) {
    this.changes = new ChangeReader(options);
    this.reading = READINGS[options.url.dialect];
  }

  changesOf(record: ChangeRecord): RowChange[] {
    const { dialect } = this.target;
    try {
      return this.changes.changesOf(record).map(({ shape, action, row }) => ({
        shape,
        action: action === 'write' ? action : 'delete',
        row: row.map((cell, index) => {
          const column = shape.columns[index]!;
          if (cell === undefined) throw new Error(`the change lacks the value of ${column.name}`);
          return cell === null ? null : comparable(column.kind, dialect.bind(column, cell));
        }),
      }));
    } catch (error) {
      throw new Error(withoutValues(error), { cause: error });
    }
  }

  async freeze(): Promise<void> {
    for (const sql of this.reading.begin) await this.target.database.run(sql);
    await this.target.database.run('SAVEPOINT no_tables');
  }

  release(): Promise<void> {
    return this.target.database.run('ROLLBACK');
  }

  async *rows({ table, columns }: Shape): AsyncGenerator<ComparableRow[]> {
    const { database, dialect } = this.target;
    const found = await new TargetTables(this.target, this.options).find(table);
    if (!found) return;
    const cells = columns.map((column) => {
      const name = columnNamed(found.existing, column.name)?.name;
      return name === undefined ? 'NULL' : this.reading.select(column, dialect.quote(name));
    });
    try {
      const sql = `SELECT ${cells.join()} FROM ${dialect.quote(found.table)}`;
      for await (const rows of database.stream(sql)) {
        yield rows.map((row) =>
          row.map((cell, at) => (cell === null ? null : comparable(columns[at]!.kind, cell))),
        );
      }
    } finally {
      // Frees the table, which the gateway may want to alter.
      await database.run('ROLLBACK TO SAVEPOINT no_tables');
    }
  }

  valueOf(field: Field, text: string): Value | undefined {
    return keyValueOf(field, text);
  }

  close(): void {
    this.connection.abort();
  }
}
