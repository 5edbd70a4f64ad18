import { Fragment, type ByteWriter } from '../../../bytes/byte-writer.js';
import { MYSQL_JSON } from '../../../bytes/json-dialects.js';
import { writeJsonString } from '../../../bytes/json-string.js';
import { viewOf } from '../../../bytes/views.js';
import { DOUBLE, INT16, INT32, INT64, LITERAL, MAX_DEPTH, OPAQUE, STRING } from './format.js';
import { UINT16, UINT32, UINT64 } from './format.js';
import { damagedJson, isContainer, isInlined, isObject, widthOf } from './format.js';
import { printDouble, printInt64 } from './numbers.js';
import { printOpaque } from './opaque.js';

export const NULL = Fragment.of('null');
export const COMMA = Fragment.of(', ');
export const COLON = Fragment.of(': ');
const LITERALS = [NULL, Fragment.of('true'), Fragment.of('false')];

/** A value that has not been read yet. It starts at `at` and may not pass `limit`. */
export interface StoredValue {
  readonly reader: JsonReader;
  readonly type: number;
  readonly at: number;
  readonly limit: number;
}

/** Reads each value in a buffer of binary JSON at most once, trusting none of its offsets. */
export class JsonReader {
  private readonly view: DataView;

  constructor(
    private readonly buffer: Buffer,
    /** Counts down as bytes are read, so that values which overlap cannot multiply the output. */
    private unreadBytes: number,
    private readonly dialect = MYSQL_JSON,
  ) {
    this.view = viewOf(buffer);
  }

  print(type: number, at: number, limit: number, depth: number, out: ByteWriter): void {
    if (isContainer(type)) return this.printContainer(type, at, limit, depth, out);
    const { buffer } = this;
    switch (type) {
      case STRING: {
        const start = this.skipLength(at, limit);
        const end = this.claim(start, this.readLength(at, start), limit);
        return this.printString(start, end, out);
      }
      case OPAQUE: {
        const start = this.skipLength(at + 1, limit);
        const end = this.claim(start, this.readLength(at + 1, start), limit);
        return printOpaque(buffer[at]!, buffer, start, end, out, this.dialect);
      }
      case LITERAL: {
        checkRange(at + 1, limit);
        const literal = LITERALS[buffer[at]!];
        if (!literal) throw damagedJson('a literal is unknown');
        return out.fragment(literal);
      }
      case INT16:
      case UINT16: {
        checkRange(at + 2, limit);
        const bits = this.wordAt(at, 2);
        return out.decimal(type === INT16 ? (bits << 16) >> 16 : bits);
      }
      case INT32:
      case UINT32: {
        checkRange(at + 4, limit);
        const bits = this.wordAt(at, 4);
        return out.decimal(type === INT32 ? bits | 0 : bits);
      }
      case INT64:
      case UINT64:
        this.claim(at, 8, limit);
        return printInt64(buffer, at, type === INT64, out);
      case DOUBLE:
        this.claim(at, 8, limit);
        return printDouble(this.view.getFloat64(at, true), out);
      default:
        throw damagedJson('a type is unknown');
    }
  }

  /** What a container holds, one level down. An array's keys are null. */
  open({ type, at, limit }: StoredValue): { keys: Buffer[] | null; values: StoredValue[] } {
    const end = this.claimHeader(type, at, limit);
    const width = widthOf(type);
    const count = this.wordAt(at, width);
    const keys = isObject(type)
      ? Array.from({ length: count }, (_, index) => {
          const entry = keyEntryAt(at, width, index);
          const start = at + this.wordAt(entry, width);
          return this.buffer.subarray(start, this.claimKey(start, entry + width, end));
        })
      : null;
    const values = Array.from({ length: count }, (_, index) => {
      const entry = valueEntryAt(type, at, count, index);
      return {
        reader: this,
        type: this.buffer[entry]!,
        at: this.valueAt(at, width, entry),
        limit: end,
      };
    });
    return { keys, values };
  }

  private printContainer(
    type: number,
    at: number,
    limit: number,
    depth: number,
    out: ByteWriter,
  ): void {
    if (depth > MAX_DEPTH) throw damagedJson('it is nested too deeply');
    const { buffer } = this;
    const end = this.claimHeader(type, at, limit);
    const width = widthOf(type);
    const count = this.wordAt(at, width);
    const hasKeys = isObject(type);
    out.byte(hasKeys ? 0x7b : 0x5b);
    let entry = valueEntryAt(type, at, count, 0);
    for (let index = 0; index < count; index++, entry += width + 1) {
      if (index > 0) out.fragment(COMMA);
      if (hasKeys) {
        const keyEntry = keyEntryAt(at, width, index);
        const start = at + this.wordAt(keyEntry, width);
        this.printString(start, this.claimKey(start, keyEntry + width, end), out);
        out.fragment(COLON);
      }
      this.print(buffer[entry]!, this.valueAt(at, width, entry), end, depth + 1, out);
    }
    out.byte(hasKeys ? 0x7d : 0x5d);
  }

  private printString(start: number, end: number, out: ByteWriter): void {
    writeJsonString(out, this.dialect, this.buffer, start, end, this.view);
  }

  /** Of two bytes or four. */
  private wordAt(at: number, width: number): number {
    return width === 2 ? this.view.getUint16(at, true) : this.view.getUint32(at, true);
  }

  /** Returns where the whole container ends. */
  private claimHeader(type: number, at: number, limit: number): number {
    const width = widthOf(type);
    checkRange(at + 2 * width, limit);
    const count = this.wordAt(at, width);
    const end = at + this.wordAt(at + width, width);
    checkRange(end, limit);
    this.claim(at, valueEntryAt(type, at, count, count) - at, end);
    return end;
  }

  private claimKey(start: number, lengthAt: number, limit: number): number {
    return this.claim(start, this.wordAt(lengthAt, 2), limit);
  }

  /** Returns the end of the range. */
  private claim(start: number, size: number, limit: number): number {
    checkRange(start + size, limit);
    if ((this.unreadBytes -= size) < 0) throw damagedJson('its values overlap');
    return start + size;
  }

  private valueAt(containerAt: number, width: number, entry: number): number {
    return isInlined(this.buffer[entry]!, width)
      ? entry + 1
      : containerAt + this.wordAt(entry + 1, width);
  }

  /** A length has seven bits a byte, low bits first, and the top bit set in all but its last. */
  private skipLength(at: number, limit: number): number {
    for (let next = at; next < limit && next < at + 5; next++) {
      if (this.buffer[next]! < 0x80) return next + 1;
    }
    throw damagedJson('a length has no end');
  }

  private readLength(start: number, end: number): number {
    let length = 0;
    for (let at = end - 1; at >= start; at--) length = length * 0x80 + (this.buffer[at]! & 0x7f);
    return length;
  }
}

function keyEntryAt(containerAt: number, width: number, index: number): number {
  return containerAt + 2 * width + index * (width + 2);
}

function valueEntryAt(type: number, containerAt: number, count: number, index: number): number {
  const width = widthOf(type);
  return keyEntryAt(containerAt, width, isObject(type) ? count : 0) + index * (width + 1);
}

function checkRange(end: number, limit: number): void {
  if (end > limit) throw damagedJson('it is cut short');
}
