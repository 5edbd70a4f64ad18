// Reading a table in key order, so that a key can stand for "all rows up to here".
// Keys are compared by the server alone: only it knows its collations.
import { FatalError } from '../../../errors.js';
import type { Cells } from '../records/row.js';
import type { ColumnDefinition, KeyPart, TableDefinition } from '../schema/definitions.js';
import { sameName } from '../schema/dialect.js';
import { quoteName, tableId, textLiteral } from '../server/sql.js';

/** A row's place in the order, as SQL literals. */
export type Key = readonly string[];

/** Only a surrogate key can be. It sorts first. */
const NULL = 'NULL';

interface OrderedColumn {
  readonly column: ColumnDefinition;
  readonly descending: boolean;
  /** What to select for `literal`, if not the column itself. */
  readonly expression: string | undefined;
  literal(cell: Buffer): string;
}

export class KeyOrder {
  private constructor(
    readonly parts: readonly OrderedColumn[],
    /** The columns that tell rows apart. */
    readonly unique: readonly ColumnDefinition[],
    private readonly isPrimary: boolean,
  ) {}

  /** Undefined if no index orders all rows; an interrupted read then starts the table again. */
  static of(table: TableDefinition, surrogateKey?: string): KeyOrder | undefined {
    const { primaryKey, uniqueKeys, columns } = table;
    const lead = surrogateKey === undefined ? undefined : surrogatePart(table, surrogateKey);
    const resolve = ({ column: name, descending, prefix }: KeyPart): OrderedColumn | undefined => {
      const column = columns.find((each) => each.name === name);
      if (!column || column.nullable || prefix) return undefined;
      const notation = notationOf(column);
      return notation && { column, descending: descending ?? false, ...notation };
    };
    // MariaDB keeps a long unique key as a hash, and would sort by only the start of each value.
    const sorted = columns.some(({ internal }) => internal) ? [] : uniqueKeys;
    for (const key of [primaryKey, ...sorted.map(({ parts }) => parts)]) {
      const parts = key.map(resolve);
      if (parts.length === 0 || !parts.every((part) => part !== undefined)) continue;
      const unique = parts.map(({ column }) => column);
      if (!lead || lead.column === unique[0])
        return new KeyOrder(parts, unique, key === primaryKey);
      // The key breaks ties, which a chunk's end could otherwise split.
      const others = parts.filter(({ column }) => column !== lead.column);
      return new KeyOrder([lead, ...others], unique, false);
    }
    return undefined;
  }

  /** Left to itself, the server may scan in another order and then sort the whole table. */
  get indexHint(): string {
    return this.isPrimary ? ' FORCE INDEX (PRIMARY)' : '';
  }

  get orderBy(): string {
    return this.sorted(false);
  }

  get backwards(): string {
    return this.sorted(true);
  }

  after(key: Key): string {
    return this.compare(key, true);
  }

  through(key: Key): string {
    return this.compare(key, false);
  }

  /** `cells` says where each part is in the row. */
  keyOf({ buffer, bounds }: Cells, cells: readonly number[]): Key {
    return this.parts.map((part, index) => {
      const [start, end] = [bounds[cells[index]! * 2]!, bounds[cells[index]! * 2 + 1]];
      return start < 0 ? NULL : part.literal(buffer.subarray(start, end));
    });
  }

  private sorted(isReversed: boolean): string {
    return this.parts
      .map(
        ({ column, descending }) =>
          quoteName(column.name) + (descending === isReversed ? '' : ' DESC'),
      )
      .join();
  }

  /** Spelt out part by part, since the server uses no index for `(a, b) > (1, 2)`. */
  private compare(key: Key, isAfter: boolean): string {
    return this.parts.reduceRight((rest, { column, descending }, index) => {
      const [name, literal] = [quoteName(column.name), key[index]];
      if (literal === NULL) {
        const tied = `(${name} IS NULL AND ${rest})`;
        return isAfter ? `(${name} IS NOT NULL OR ${tied})` : tied;
      }
      const sign = descending === isAfter ? '<' : '>';
      if (rest === '') return `${name} ${sign}${isAfter ? '' : '='} ${literal}`;
      const nulls = column.nullable && !isAfter ? `${name} IS NULL OR ` : '';
      return `(${nulls}${name} ${sign} ${literal} OR (${name} = ${literal} AND ${rest}))`;
    }, '');
  }
}

/** For people. */
export function printKey(key: Key): string {
  const print = (_: string, charset: string, hex: string): string =>
    charset.startsWith('utf8') ? Buffer.from(hex, 'hex').toString() : `0x${hex}`;
  return key.map((literal) => literal.replace(/^_(\w+) x'(\w*)'$/, print)).join();
}

function surrogatePart(table: TableDefinition, name: string): OrderedColumn {
  const bare = name.replace(/^(["`])(.*)\1$/s, '$2');
  const column = table.columns.find((each) => !each.internal && sameName(each.name, bare));
  const notation = column && notationOf(column);
  if (notation) return { column, descending: false, ...notation };
  throw new FatalError(
    column
      ? `The surrogate key ${name} is a ${column.type.toUpperCase()}, which gives no exact order.`
      : `The surrogate key ${name} is not a column of ${tableId(table)}.`,
    'Name another, or leave it out.',
  );
}

function notationOf(
  column: ColumnDefinition,
): Pick<OrderedColumn, 'expression' | 'literal'> | undefined {
  const name = quoteName(column.name);
  switch (column.type) {
    case 'tinyint':
    case 'smallint':
    case 'mediumint':
    case 'int':
    case 'bigint':
      return { expression: undefined, literal: (cell) => integerLiteral(cell, column) };
    case 'char':
    case 'varchar':
    case 'binary':
    case 'varbinary':
      return {
        expression: undefined,
        literal: (cell) => `_${column.charset ?? 'binary'} x'${cell.toString('hex')}'`,
      };
    case 'enum':
    case 'set':
    case 'bit':
    case 'year':
      // These sort by their number, which is not what a SELECT shows.
      return { expression: `CAST(CAST(${name} AS UNSIGNED) AS CHAR)`, literal: String };
    case 'decimal':
      return { expression: undefined, literal: String };
    case 'date':
    case 'time':
    case 'datetime':
    case 'timestamp':
    case 'uuid':
    case 'inet4':
    case 'inet6':
      return {
        expression: `CAST(${name} AS CHAR)`,
        literal: (cell) => textLiteral(cell.toString()),
      };
    default:
      return undefined;
  }
}

function integerLiteral(cell: Buffer, { unsigned }: ColumnDefinition): string {
  const bits = BigInt(`0x${Buffer.from(cell).reverse().toString('hex')}`);
  return String(unsigned ? bits : BigInt.asIntN(cell.length * 8, bits));
}
