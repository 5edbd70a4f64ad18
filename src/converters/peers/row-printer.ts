import { Fragment, type ByteWriter } from '../../bytes/byte-writer.js';
import { printedColumnOf, type PrintedColumn } from '../../record/printed.js';
import type { Struct, StructSchema } from '../../record/schema.js';
import type { CellWriter, Respell } from './cell-writer.js';

const [COMMA, OPEN, CLOSE, LETTER_N] = [0x2c, 0x7b, 0x7d, 0x6e];
const NULL = Buffer.from('null');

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
      const start = this.member(out, row, index, member === empty);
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
      const start = this.member(out, before, index, member === empty);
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

  /** Returns where its value starts. */
  private member(out: ByteWriter, row: Struct, index: number, isFirst: boolean): number {
    if (!isFirst) out.byte(COMMA);
    out.fragment(this.labels[index]!);
    const start = out.length;
    this.cell(row, index);
    return start;
  }
}

function endsWith(out: ByteWriter, at: number, other: Buffer, start: number, end: number): boolean {
  if (out.length - at !== end - start) return false;
  const { buffer } = out;
  for (let i = start; i < end; i++) if (buffer[at++] !== other[i]) return false;
  return true;
}
