// Reading a table in key order, so that a key can stand for "all rows up to here".
// Keys are compared by the server alone: only it knows its collations.
import type { ColumnDefinition, KeyPart, TableDefinition } from '../schema/definitions.js';
import { quoteName, textLiteral } from '../server/sql.js';

export interface OrderedColumn {
  readonly column: ColumnDefinition;
  readonly descending: boolean;
  /** What to select for `literal`, if not the column itself. */
  readonly expression: string | undefined;
  literal(cell: Buffer): string;
}

export class KeyOrder {
  private constructor(
    readonly parts: readonly OrderedColumn[],
    private readonly isPrimary: boolean,
  ) {}

  /** Undefined if no index orders all rows; an interrupted read then starts the table again. */
  static of({ primaryKey, uniqueKeys, columns }: TableDefinition): KeyOrder | undefined {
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
      if (parts.length > 0 && parts.every((part) => part !== undefined))
        return new KeyOrder(parts, key === primaryKey);
    }
    return undefined;
  }

  /** Left to itself, the server may scan in another order and then sort the whole table. */
  get indexHint(): string {
    return this.isPrimary ? ' FORCE INDEX (PRIMARY)' : '';
  }

  get orderBy(): string {
    return this.parts
      .map(({ column, descending }) => quoteName(column.name) + (descending ? ' DESC' : ''))
      .join();
  }

  /** Spelt out part by part, since the server uses no index for `(a, b) > (1, 2)`. */
  after(literals: readonly string[]): string {
    return this.parts.reduceRight((rest, { column, descending }, index) => {
      const [name, literal] = [quoteName(column.name), literals[index]];
      const beyond = `${name} ${descending ? '<' : '>'} ${literal}`;
      return rest === '' ? beyond : `(${beyond} OR (${name} = ${literal} AND ${rest}))`;
    }, '');
  }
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
