import type { Row } from './changes.js';
import type { Cell } from './columns.js';
import type { Dialect } from './dialect.js';
import type { Step } from './reduce.js';
import type { TargetNames } from './target-tables.js';

interface Statement {
  readonly sql: string;
  readonly cells?: readonly Cell[];
}

const MOST_PARAMETERS = 30_000;
const MOST_ROWS = 512;

/** No value and no unquoted name is ever part of the text. */
export function* statementsOf(
  { shape, action, rows }: Step,
  names: TargetNames,
  dialect: Dialect,
): Generator<Statement> {
  const { table } = names;
  // Unlike TRUNCATE, this is part of the transaction everywhere.
  if (action === 'truncate') return yield { sql: `DELETE FROM ${table}` };

  const used = rows[0]!.flatMap((cell, index) => (cell === undefined ? [] : [index]));
  const columns = used.map((index) => names.columns[index]!);
  const key = columns.slice(0, shape.keySize);
  const isKeylessDelete = action === 'delete' && key.length === 0;

  for (const chunk of chunksOf(
    rows,
    isKeylessDelete ? 1 : Math.min(MOST_ROWS, MOST_PARAMETERS / used.length),
  )) {
    const cells: Cell[] = [];
    const placeholders = (row: Row): string[] =>
      used.map((index) => {
        const [column, cell] = [shape.columns[index]!, row[index] as Cell];
        return dialect.placeholder(
          column,
          cells.push(cell === null ? null : dialect.bind(column, cell)),
        );
      });
    if (isKeylessDelete) {
      const tests = placeholders(chunk[0]!).map((value, at) =>
        dialect.same(shape.columns[used[at]!]!, columns[at]!, value),
      );
      yield { sql: dialect.deleteOne(table, tests.join(' AND ')), cells };
      continue;
    }
    const tuples = chunk.map((row) => `(${placeholders(row).join()})`).join();
    const upsert = key.length > 0 ? dialect.onConflict(key, columns.slice(key.length)) : '';
    const sql =
      action === 'delete'
        ? `DELETE FROM ${table} WHERE (${key.join()}) IN (${tuples})`
        : `INSERT INTO ${table} (${columns.join()}) VALUES ${tuples} ${upsert}`;
    yield { sql, cells };
  }
}

/** In powers of two, so that a few prepared statements serve batches of every size. */
function* chunksOf(rows: readonly Row[], most: number): Generator<readonly Row[]> {
  for (let start = 0; start < rows.length;) {
    const size = 2 ** Math.floor(Math.log2(Math.min(most, rows.length - start)));
    yield rows.slice(start, (start += size));
  }
}
