// Turns a condition into a test of rows as one wire lays them out.
import type { Wire } from '../columns/codec.js';
import { ABSENT_CELL, type Cells } from '../records/row.js';
import type { ColumnDefinition, TableDefinition } from '../schema/definitions.js';
import { sameName } from '../schema/dialect.js';
import { type Collation, likeRegex } from './collation.js';
import { type Comparable, type Domain, domainOf, literalIn } from './domains.js';
import type { Comparator, Condition, Operand } from './parse.js';

/** `before` has the cells that an update's second image leaves out. */
type Evaluate<T> = (row: Cells, before: Cells | undefined) => T | null;

/** Null is SQL's UNKNOWN. */
export type Test = Evaluate<boolean>;

export interface Scope {
  readonly table: TableDefinition;
  readonly place: (column: number) => { readonly cell: number; readonly wire: Wire };
  /** By the column's name in lower case. */
  readonly collations: ReadonlyMap<string, Collation>;
}

interface Side {
  readonly kind: Domain['kind'];
  readonly scale?: number;
  readonly get: Evaluate<Comparable>;
}

/** `===` would tell a number from a bigint. */
const equals = (a: Comparable, b: Comparable): boolean => !(a < b) && !(a > b);

const HOLDS: Record<Comparator, (a: Comparable, b: Comparable) => boolean> = {
  '=': equals,
  '<=>': equals,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

/** Throws an Error with the reason if the table does not allow the condition. */
export function compile(condition: Condition, scope: Scope): Test {
  switch (condition.kind) {
    case 'and':
    case 'or':
      return junction(
        condition.terms.map((term) => compile(term, scope)),
        condition.kind === 'or',
      );
    case 'not':
      return mapped(compile(condition.term, scope), (truth) => !truth);
    case 'is': {
      const test = compile(condition.term, scope);
      return (row, before) => test(row, before) === condition.truth;
    }
    case 'isNull':
      return nullTest(condition.column, condition.negated, scope);
    case 'like': {
      const { column, pattern } = condition;
      const { kind, get } = columnSide(column, scope);
      if (kind !== 'text') throw new Error(`LIKE needs a text column, which ${column} is not`);
      const collation = collationOf(column, scope);
      const regex = likeRegex(pattern, (text) => collation.fold(text));
      return mapped(get, (text) => regex.test(collation.fold(text as string)));
    }
    default:
      return comparison(condition.column, condition.by, condition.to, scope);
  }
}

/** One term that is `decisive` decides; otherwise an unknown one makes the whole unknown. */
function junction(tests: readonly Test[], decisive: boolean): Test {
  return (row, before) => {
    let result: boolean | null = !decisive;
    for (const test of tests) {
      const truth = test(row, before);
      if (truth === decisive) return decisive;
      if (truth === null) result = null;
    }
    return result;
  };
}

function mapped<A, B>(get: Evaluate<A>, map: (value: A) => B): Evaluate<B> {
  return (row, before) => {
    const value = get(row, before);
    return value === null ? null : map(value);
  };
}

function locate(name: string, { table, place }: Scope) {
  const index = table.columns.findIndex(
    (column) => !column.internal && sameName(column.name, name),
  );
  if (index < 0) throw new Error(`the table has no column ${name}`);
  const { cell, wire } = place(index);
  const slot = cell * 2;
  const holder: Evaluate<Cells> = (row, before) => {
    const image = row.bounds[slot] === ABSENT_CELL ? (before ?? row) : row;
    if (image.bounds[slot] !== ABSENT_CELL) return image.bounds[slot]! < 0 ? null : image;
    throw new Error(`a row was logged without ${name}, since binlog_row_image was not FULL`);
  };
  return { column: table.columns[index]!, wire, slot, holder };
}

function nullTest(name: string, negated: boolean, scope: Scope): Test {
  const { column, holder } = locate(name, scope);
  if (!negated && !column.nullable && column.type.startsWith('date')) {
    throw new Error(`${name} is never NULL; for its zero dates, write ${name} = '0000-00-00'`);
  }
  return (row, before) => (holder(row, before) === null) !== negated;
}

function columnSide(name: string, scope: Scope): Side & { column: ColumnDefinition } {
  const { column, wire, slot, holder } = locate(name, scope);
  const domain = domainOf(column, wire);
  if (!domain) throw new Error(`${name} is of a type that can only be tested with IS NULL`);
  const { read } = domain;
  const get = mapped(holder, ({ buffer, bounds }) =>
    read(buffer, bounds[slot]!, bounds[slot + 1]!),
  );
  return { ...domain, column, get };
}

function collationOf(name: string, { collations }: Scope): Collation {
  const collation = collations.get(name.toLowerCase());
  if (collation) return collation;
  throw new Error(`${name} was not a text column at start-up`);
}

function comparison(name: string, by: Comparator, to: Operand, scope: Scope): Test {
  if (to.kind === 'null') {
    const { holder } = locate(name, scope);
    return (row, before) => (by === '<=>' ? holder(row, before) === null : null);
  }
  const left = columnSide(name, scope);
  if (left.kind === 'text' && (to.kind === 'column' || (by !== '=' && by !== '<=>'))) {
    throw new Error(`${name} is text, which takes only =, <>, <=>, IN and LIKE with strings`);
  }
  let right: Side;
  if (to.kind === 'column') {
    right = columnSide(to.name, scope);
  } else {
    const literal = literalIn(left.kind, to);
    if (typeof literal === 'string') throw new Error(`${name} must be compared with ${literal}`);
    // The server reads 24 as 2024, and rounds a fraction.
    if (left.column.type === 'year' && !/^(?:0|\d{4})$/.test(to.text)) {
      throw new Error(`${name} must be compared with a year of four digits`);
    }
    right = { ...literal, get: () => literal.value };
  }
  const [first, second] = aligned(left, right, name, scope);
  const holds = HOLDS[by];
  const constant = to.kind === 'column' ? undefined : second(undefined as never, undefined);
  return (row, before) => {
    const a = first(row, before);
    const b = constant ?? second(row, before);
    if (a !== null && b !== null) return holds(a, b);
    return by === '<=>' ? a === b : null;
  };
}

/** Both sides in one form. */
function aligned(left: Side, right: Side, name: string, scope: Scope) {
  const isNumber = ({ kind }: Side): boolean => kind === 'exact' || kind === 'float';
  if (left.kind !== right.kind && !(isNumber(left) && isNumber(right))) {
    throw new Error(`${name} is compared with a column of another kind`);
  }
  const scale = Math.max(left.scale ?? 0, right.scale ?? 0);
  const align = ({ kind, get, scale: own = 0 }: Side): Evaluate<Comparable> => {
    if (kind === 'text') {
      const collation = collationOf(name, scope);
      return mapped(get, (text) => collation.keyOf(text as string));
    }
    if (kind !== 'exact') return get;
    if (left.kind !== right.kind) return mapped(get, (value) => Number(`${value}e-${own}`));
    const factor = 10n ** BigInt(scale - own);
    return own === scale ? get : mapped(get, (value) => BigInt(value) * factor);
  };
  return [align(left), align(right)] as const;
}
