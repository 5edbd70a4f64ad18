import { fieldIndex } from '../../record/schema.js';
import type { Schema, Struct, Value, ValueWriter } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import { lineageOf } from './shape.js';

/** A field at any depth of one schema. It is null wherever a struct on the way is. */
export class FieldPath {
  private constructor(
    readonly schema: Schema,
    readonly lineage: string,
    private readonly parents: readonly number[],
    private readonly index: number,
  ) {}

  static find(root: Schema, names: readonly string[]): FieldPath | undefined {
    let schema = root;
    const indexes: number[] = [];
    const lineage: string[] = [];
    for (const name of names) {
      if (schema.type !== 'struct') return undefined;
      const index = fieldIndex(schema, name);
      const field = schema.fields[index];
      if (!field) return undefined;
      indexes.push(index);
      lineage.push(lineageOf(field));
      schema = field.schema;
    }
    return new FieldPath(schema, lineage.join('.'), indexes.slice(0, -1), indexes.at(-1)!);
  }

  read(root: Struct): Value {
    const parent = this.parentIn(root);
    return parent && readField(parent, this.index);
  }

  write(root: Struct, writer: ValueWriter): void {
    const parent = this.parentIn(root);
    if (parent) parent.writeField(this.index, writer);
    else writer.null();
  }

  private parentIn(root: Struct): Struct | null {
    let struct: Struct | null = root;
    for (let depth = 0; struct && depth < this.parents.length; depth++) {
      struct = readField(struct, this.parents[depth]!) as Struct | null;
    }
    return struct;
  }
}
