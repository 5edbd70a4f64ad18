import type { ByteWriter } from '../../bytes/byte-writer.js';
import { JsonWriter } from '../json/writer.js';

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

  override get stringsOut(): ByteWriter | undefined {
    return this.respell ? undefined : this.out;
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
