import { messageOf } from '../../../errors.js';
import type { Struct, StructSchema, ValueWriter } from '../../../record/schema.js';
import { writeValue } from '../../../record/values.js';
import type { Decode } from '../columns/decode.js';
import type { MappedField } from './mapped-field.js';

/** In place of a cell's start. */
export const NULL_CELL = -1;
export const ABSENT_CELL = -2;

/** A row as it came off the wire. Cell `i` is from `bounds[2i]` to `bounds[2i + 1]`. */
export interface Cells {
  readonly buffer: Buffer;
  readonly bounds: number[];
}

export interface BoundField {
  readonly field: MappedField;
  /** Where the cell's start is in `bounds`. */
  readonly slot: number;
  readonly decode: Decode;
}

export interface RowLayout {
  readonly schema: StructSchema;
  readonly fields: readonly BoundField[];
}

/** A key or a row that is still a view on its packet: a cell is decoded when it is written. */
export class Row implements Struct {
  readonly schema: StructSchema;
  private readonly fields: readonly BoundField[];
  private readonly buffer: Buffer;
  private readonly bounds: readonly number[];

  constructor(layout: RowLayout, cells: Cells) {
    this.schema = layout.schema;
    this.fields = layout.fields;
    this.buffer = cells.buffer;
    this.bounds = cells.bounds;
  }

  writeField(index: number, writer: ValueWriter): void {
    const { field, slot, decode } = this.fields[index]!;
    const start = this.bounds[slot]!;
    if (start < 0) {
      writeValue(field.schema, start === NULL_CELL ? field.whenNull : field.whenAbsent!, writer);
      return;
    }
    try {
      decode(this.buffer, start, this.bounds[slot + 1]!, writer);
    } catch (cause) {
      throw new Error(`in column ${field.name}, ${messageOf(cause)}`, { cause });
    }
  }
}

/** A key that ends with a field that names its table, since several tables share its topic. */
export class TaggedKey extends Row {
  constructor(
    layout: RowLayout,
    cells: Cells,
    private readonly tag: string,
  ) {
    super(layout, cells);
  }

  override writeField(index: number, writer: ValueWriter): void {
    if (index === this.schema.fields.length - 1) writer.string(this.tag);
    else super.writeField(index, writer);
  }
}
