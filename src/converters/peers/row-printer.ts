import { Fragment, type ByteWriter } from '../../bytes/byte-writer.js';
import { printedColumnOf, type PrintedColumn } from '../../record/printed.js';
import type { Struct, StructSchema } from '../../record/schema.js';
import { JsonWriter } from '../json/writer.js';

const [COMMA, OPEN, CLOSE, LETTER_N] = [0x2c, 0x7b, 0x7d, 0x6e];
const NULL = Buffer.from('null');

/** Writes the cell of a column whose text or bytes are not simply a JSON string. */
export type Respell = (buffer: Buffer, start: number, end: number, writer: CellWriter) => void;

/** A JsonWriter that lets the column at hand spell its own text and bytes. */
export class CellWriter extends JsonWriter {
  respell: Respell | undefined;
  /** The text has been through a transform, which may have put anything in its place. */
  mayBeRewritten = false;

  constructor() {
    super({ numericDecimals: false, replaceNullWithDefault: false });
  }

  override string(value: string): void {
    if (!this.respell) return super.string(value);
    const bytes = Buffer.from(value);
    this.mayBeRewritten = true;
    this.utf8(bytes, 0, bytes.length);
    this.mayBeRewritten = false;
  }

  override utf8(buffer: Buffer, start: number, end: number): void {
    const { respell } = this;
    if (!respell) return super.utf8(buffer, start, end);
    this.respell = undefined;
    respell(buffer, start, end, this);
  }

  override bytes(buffer: Buffer, start: number, end: number): void {
    if (this.respell) this.utf8(buffer, start, end);
    else super.bytes(buffer, start, end);
  }
}

/** Writes rows as JSON objects, and what an update changed in them. */
export class RowPrinter {
  private readonly labels: readonly Fragment[];
  private readonly respellings: readonly (Respell | undefined)[];

  constructor(
    schema: StructSchema,
    private readonly writer: CellWriter,
    respellingOf: (column: PrintedColumn) => Respell | undefined,
  ) {
    this.labels = schema.fields.map(({ name }) => Fragment.of(`${JSON.stringify(name)}:`));
    this.respellings = schema.fields.map((field) => {
      const column = printedColumnOf(field.schema);
      return column && respellingOf(column);
    });
  }

  cell(row: Struct, index: number): void {
    const { writer } = this;
    writer.respell = this.respellings[index];
    try {
      row.writeField(index, writer);
    } finally {
      writer.respell = undefined;
    }
  }

  /** Adds where each cell starts and ends to `bounds`, for `changes` to compare with. */
  row(out: ByteWriter, row: Struct, keepsNulls: boolean, bounds?: number[]): void {
    const { labels } = this;
    out.byte(OPEN);
    const empty = out.length;
    for (let index = 0; index < labels.length; index++) {
      const member = out.length;
      if (member > empty) out.byte(COMMA);
      out.fragment(labels[index]!);
      const start = out.length;
      this.cell(row, index);
      const isLeftOut = !keepsNulls && out.buffer[start] === LETTER_N;
      if (isLeftOut) out.length = member;
      bounds?.push(isLeftOut ? -1 : start, out.length);
    }
    out.byte(CLOSE);
  }

  /** The cells of `before` that differ from those of the `nth` row in `bounds`; false if none do. */
  changes(out: ByteWriter, before: Struct, bounds: readonly number[], nth = 0): boolean {
    const { labels } = this;
    out.byte(OPEN);
    const empty = out.length;
    for (let index = 0; index < labels.length; index++) {
      const member = out.length;
      if (member > empty) out.byte(COMMA);
      out.fragment(labels[index]!);
      const start = out.length;
      this.cell(before, index);
      const slot = (nth * labels.length + index) * 2;
      const isSame =
        bounds[slot]! < 0
          ? endsWith(out, start, NULL, 0, NULL.length)
          : endsWith(out, start, out.buffer, bounds[slot]!, bounds[slot + 1]!);
      if (isSame) out.length = member;
    }
    out.byte(CLOSE);
    return out.length > empty + 1;
  }
}

function endsWith(out: ByteWriter, at: number, other: Buffer, start: number, end: number): boolean {
  if (out.length - at !== end - start) return false;
  const { buffer } = out;
  for (let i = start; i < end; i++) if (buffer[at++] !== other[i]) return false;
  return true;
}
