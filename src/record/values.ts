// Between plain JS values and ValueWriters.
import type { ArraySchema, MapSchema, Schema, Struct, StructSchema } from './schema.js';
import type { Value, ValueWriter } from './schema.js';

/** Pushes a value, which must be of the schema's type, into a writer. */
export function writeValue(schema: Schema, value: Value, writer: ValueWriter): void {
  if (value === null) return writer.null();
  switch (schema.type) {
    case 'struct':
      return writer.struct(value as Struct);
    case 'string':
      return writer.string(value as string);
    case 'boolean':
      return writer.boolean(value as boolean);
    case 'float32':
      return writer.float32(value as number);
    case 'float64':
      return writer.float64(value as number);
    case 'bytes':
      return writer.bytes(value as Buffer, 0, (value as Buffer).length);
    case 'array':
      return writer.array(schema, value as readonly Value[]);
    case 'map':
      return writer.map(schema, value as ReadonlyMap<Value, Value>);
    default:
      return typeof value === 'bigint' ? writer.bigint(value) : writer.int(value as number);
  }
}

/** A struct over values at hand, in the order of its schema's fields. */
export class PlainStruct implements Struct {
  constructor(
    readonly schema: StructSchema,
    private readonly values: readonly Value[],
  ) {}

  writeField(index: number, writer: ValueWriter): void {
    writeValue(this.schema.fields[index]!.schema, this.values[index] ?? null, writer);
  }
}

/** Keeps the last value written to it, as a JS value. */
class ValueCatcher implements ValueWriter {
  value: Value = null;

  null(): void {
    this.value = null;
  }
  boolean(value: boolean): void {
    this.value = value;
  }
  int(value: number): void {
    this.value = value;
  }
  bigint(value: bigint): void {
    this.value = value;
  }
  float32(value: number): void {
    this.value = value;
  }
  float64(value: number): void {
    this.value = value;
  }
  string(value: string): void {
    this.value = value;
  }
  utf8(buffer: Buffer, start: number, end: number): void {
    this.value = buffer.toString('utf8', start, end);
  }
  bytes(buffer: Buffer, start: number, end: number): void {
    this.value = Buffer.from(buffer.subarray(start, end));
  }
  array(_schema: ArraySchema, items: readonly Value[]): void {
    this.value = items;
  }
  map(_schema: MapSchema, entries: ReadonlyMap<Value, Value>): void {
    this.value = entries;
  }
  struct(value: Struct): void {
    this.value = value;
  }
}

const catcher = new ValueCatcher();

/** The value that `write` pushes. */
export function catchValue(write: (writer: ValueWriter) => void): Value {
  write(catcher);
  return catcher.value;
}

/** Decodes one field. A nested struct stays lazy. */
export function readField(struct: Struct, index: number): Value {
  struct.writeField(index, catcher);
  return catcher.value;
}
