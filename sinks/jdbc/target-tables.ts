import { FatalError } from '../../src/index.js';
import type { Column, ColumnKind } from './columns.js';
import type { Connected, ExistingColumn } from './dialect.js';
import type { Shape } from './layouts.js';
import type { JdbcOptions } from './options.js';

/** Quoted, and spelt as the target has them. */
export interface TargetNames {
  readonly table: string;
  readonly columns: readonly string[];
}

const WIDER_KINDS: Partial<Record<ColumnKind, readonly ColumnKind[]>> = {
  int16: ['int32', 'int64', 'decimal', 'float32', 'float64', 'text'],
  int32: ['int64', 'decimal', 'float32', 'float64', 'text'],
  int64: ['decimal', 'float32', 'float64', 'text'],
  float32: ['float64'],
  date: ['datetime', 'instant'],
};

/** Makes the target's tables fit the records, once for each version of each. */
export class TargetTables {
  private readonly fitted = new WeakMap<Shape, TargetNames>();

  constructor(
    private readonly target: Connected,
    private readonly options: JdbcOptions,
  ) {}

  /** Undefined for a table that does not exist and `isNeeded` by no row. */
  async fit(shape: Shape, isNeeded: boolean): Promise<TargetNames | undefined> {
    const known = this.fitted.get(shape);
    if (known) return known;
    const found = await this.find(shape.table);
    if (found) {
      const { table, existing } = found;
      const names = {
        table: this.target.dialect.quote(table),
        columns: await this.alter(shape, table, existing, isNeeded),
      };
      if (isNeeded) this.fitted.set(shape, names);
      return names;
    }
    if (!isNeeded) return undefined;
    await this.create(shape);
    return this.fit(shape, isNeeded);
  }

  /** Under its exact name, or else the one that the database folds it to. */
  async find(name: string): Promise<{ table: string; existing: ExistingColumn[] } | undefined> {
    const { database, dialect } = this.target;
    for (const table of new Set([name, dialect.foldsNames ? name.toLowerCase() : name])) {
      const existing = await database.columnsOf(this.checked(table));
      if (existing.length > 0) return { table, existing };
    }
    return undefined;
  }

  private async create({ table, columns, keySize }: Shape): Promise<void> {
    const { dialect } = this.target;
    const parts = columns.map(
      (column, index) =>
        `${this.newName(column.name)} ${dialect.typeOf(column, index < keySize ? keySize : 0)}`,
    );
    const key = columns.slice(0, keySize).map(({ name }) => this.newName(name));
    if (keySize > 0) parts.push(`PRIMARY KEY (${key.join(', ')})`);
    await this.evolve(
      `CREATE TABLE ${this.newName(table)} (${parts.join(', ')}) ${dialect.tableOptions}`,
    );
  }

  private async alter(
    shape: Shape,
    table: string,
    existing: readonly ExistingColumn[],
    isNeeded: boolean,
  ): Promise<string[]> {
    const { dialect } = this.target;
    const matches = shape.columns.map(({ name }) => columnNamed(existing, name));
    const key = existing.filter(({ isKey }) => isKey);
    const hasSameKey =
      key.length === shape.keySize &&
      matches.slice(0, shape.keySize).every((match) => match?.isKey);
    if (shape.keySize > 0 && !hasSameKey) {
      const list = (columns: readonly { name: string }[]) =>
        columns.map(({ name }) => name).join(', ') || 'none';
      throw new FatalError(
        `The records for ${table} have the key (${list(shape.columns.slice(0, shape.keySize))}), but its primary key is (${list(key)}).`,
        'Make the same change to the target as was made to the source, and start again.',
      );
    }
    const names = shape.columns.map(({ name }, index) =>
      matches[index] ? dialect.quote(matches[index].name) : this.newName(name),
    );
    const clauses = shape.columns.flatMap((column, index) => {
      const match = matches[index];
      const wanted = match ? widened(match, column) : column;
      if (!wanted) return [];
      const type = dialect.typeOf(wanted, index < shape.keySize ? shape.keySize : 0);
      return match ? dialect.widen(names[index]!, type) : `ADD ${names[index]} ${type}`;
    });
    if (clauses.length > 0 && (isNeeded || shape.keySize === 0))
      await this.evolve(`ALTER TABLE ${dialect.quote(table)} ${clauses.join(', ')}`);
    return names;
  }

  private async evolve(sql: string): Promise<void> {
    if (this.options.evolution === 'none') {
      throw new FatalError(
        `The target does not fit the records. Run: ${sql.trim()};`,
        'Or set debezium.sink.jdbc.schema.evolution=basic.',
      );
    }
    await this.target.database.run(sql);
  }

  private newName(name: string): string {
    const { dialect } = this.target;
    return dialect.quote(
      this.checked(dialect.foldsNames && !this.options.keepsCase ? name.toLowerCase() : name),
    );
  }

  /** PostgreSQL would cut a long name short, and two could become one. */
  private checked(name: string): string {
    const { longestName, foldsNames } = this.target.dialect;
    if ((foldsNames ? Buffer.byteLength(name) : name.length) <= longestName) return name;
    throw new FatalError(
      `The name ${name} is longer than the target's limit of ${longestName}.`,
      'Shorten a table with debezium.sink.jdbc.collection.name.format, or a column with the ReplaceField transform.',
    );
  }
}

export function columnNamed(
  existing: readonly ExistingColumn[],
  name: string,
): ExistingColumn | undefined {
  return (
    existing.find((column) => column.name === name) ??
    existing.find((column) => column.name.toLowerCase() === name.toLowerCase())
  );
}

/** A column that has become too narrow would round its values, or cut their zeros or their time. */
function widened(existing: ExistingColumn, column: Column): Column | undefined {
  if (existing.kind && WIDER_KINDS[existing.kind]?.includes(column.kind)) {
    // Neither a float32 nor a short decimal holds all the integers that are there already.
    return {
      ...column,
      kind: column.kind === 'float32' ? 'float64' : column.kind,
      precision: Math.min(65, Math.max(column.precision, column.scale + 19)),
    };
  }
  if (existing.kind !== 'decimal' || column.kind !== 'decimal') return undefined;
  const scale = Math.max(existing.scale, column.scale);
  const precision =
    scale + Math.max(existing.precision - existing.scale, column.precision - column.scale);
  return precision > existing.precision
    ? { ...column, precision: Math.min(65, precision), scale }
    : undefined;
}
