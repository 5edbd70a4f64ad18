import type { ComparableRow, TableReadBack, TableShape } from '../../engine/read-back.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { Field, Value } from '../../record/schema.js';
import { Obstacle, ROUTED_BY_ROW } from './copy.js';
import type { CopiedRow, Copy, Effect, Form, Outline, Target, View } from './copy.js';
import { ABSENT, DigestSum, type Digest } from '../tally/digest.js';

const sum = new DigestSum();

/** Tables in another database. */
export class TableCopy implements Copy {
  readonly noun = 'table';

  constructor(private readonly tables: TableReadBack) {}

  outline(record: ChangeRecord): Outline[] {
    return this.tables.changesOf(record).map(({ shape, action, row }) => ({
      destination: shape.table,
      key: shape.keySize > 0 ? JSON.stringify(row.slice(0, shape.keySize)) : null,
      fields:
        action === 'write' ? new Map(shape.columns.map(({ name }, at) => [name, row[at]!])) : null,
    }));
  }

  target(forms: ReadonlyMap<number, Form>, tag: number): Target {
    return new Table(this.tables, forms, tag);
  }

  freeze(): Promise<void> {
    return this.tables.freeze();
  }

  release(): Promise<void> {
    return this.tables.release();
  }
}

/** Where one form's fields are in the rows of one shape. */
interface Places {
  readonly compared: readonly number[];
  readonly marker: number;
}

class Table implements Target {
  /** With the columns of every table that is written to it. */
  readonly shape: TableShape;
  private readonly places = new WeakMap<TableShape, Map<number, Places>>();

  constructor(
    readonly tables: TableReadBack,
    private readonly forms: ReadonlyMap<number, Form>,
    private readonly tag: number,
  ) {
    const shapes = [...forms.values()].map(({ sample }) => tables.changesOf(sample)[0]!.shape);
    const columns = shapes.flatMap((shape) => shape.columns);
    const byName = new Map(columns.map((column) => [column.name, column]));
    this.shape = { ...shapes[0]!, columns: [...byName.values()] };
  }

  effectsOf(record: ChangeRecord, table: number): Effect[] {
    return this.tables.changesOf(record).map(({ shape, action, row }) => {
      if (shape.table !== this.shape.table) throw new Obstacle(ROUTED_BY_ROW);
      const key = this.keyDigest(row);
      return { key, row: action === 'write' ? this.rowDigest(table, shape, row) : ABSENT };
    });
  }

  async view(): Promise<View> {
    return { rows: () => this.rows(), hasLostRows: async () => false };
  }

  rowDigest(table: number, shape: TableShape, row: ComparableRow): number {
    const { compared, marker } = this.places.get(shape)?.get(table) ?? this.place(table, shape);
    if (marker >= 0 && row[marker] === this.forms.get(table)!.marker!.text) return ABSENT;
    for (let tag = 0; tag < compared.length; tag++) {
      const text = row[compared[tag]!];
      if (typeof text === 'string') sum.addText(tag, text);
    }
    return sum.takeRow();
  }

  private keyDigest(row: ComparableRow): Digest {
    const { keySize } = this.shape;
    const text = keySize === 1 ? String(row[0]) : JSON.stringify(row.slice(0, keySize));
    return sum.addText(this.tag, text).takeKey();
  }

  private place(table: number, shape: TableShape): Places {
    const names = shape.columns.map(({ name }) => name);
    if (names.some((name) => !this.shape.columns.some((column) => column.name === name))) {
      throw new Obstacle('The transforms give some of its rows other fields than the rest.');
    }
    const { compared, marker } = this.forms.get(table)!;
    const places = {
      compared: compared.map((name) => names.indexOf(name)),
      marker: marker ? names.indexOf(marker.path) : -1,
    };
    this.places.set(shape, (this.places.get(shape) ?? new Map()).set(table, places));
    return places;
  }

  private async *rows(): AsyncGenerator<CopiedRow[]> {
    for await (const rows of this.tables.rows(this.shape)) {
      yield rows.map((row) => new TableRow(this, this.keyDigest(row), row));
    }
  }
}

class TableRow implements CopiedRow {
  constructor(
    private readonly table: Table,
    readonly key: Digest,
    private readonly row: ComparableRow,
  ) {}

  digestAs(table: number): number {
    return this.table.rowDigest(table, this.table.shape, this.row);
  }

  keyText(): string {
    const members = this.keyNames().map((name, index) => {
      const text = this.row[index]!;
      return `${JSON.stringify(name)}:${/^-?(?:0|[1-9]\d*)$/.test(text) ? text : JSON.stringify(text)}`;
    });
    return `{${members.join()}}`;
  }

  keyValues(fields: readonly Field[]): Value[] | undefined {
    const names = this.keyNames();
    // A transform may have renamed them.
    const byName = fields.every(({ name }) => names.includes(name));
    if (!byName && fields.length !== names.length) return undefined;
    const values = fields.map((field, index) =>
      this.table.tables.valueOf(field, this.row[byName ? names.indexOf(field.name) : index]!),
    );
    return values.includes(undefined) ? undefined : (values as Value[]);
  }

  private keyNames(): string[] {
    const { columns, keySize } = this.table.shape;
    return columns.slice(0, keySize).map(({ name }) => name);
  }
}
