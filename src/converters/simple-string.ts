import { ByteWriter, Fragment } from '../bytes/byte-writer.js';
import { DECIMAL_NAME, decimalText } from '../record/decimal.js';
import type { ArraySchema, MapSchema, Schema, Struct } from '../record/schema.js';
import type { Value, ValueWriter } from '../record/schema.js';
import { readField, writeValue } from '../record/values.js';
import type { ConfigureFormat } from './format-settings.js';
import { float32Text, float64Text } from './json/floats.js';

const OPENING = Fragment.of('Struct{');

/** Writes values as Java's `toString` does, but bytes in base64, where Java prints an address. */
class JavaStringWriter implements ValueWriter {
  out = new ByteWriter();
  /** Where the field that is being written starts: a null field is left out. */
  private fieldStart = 0;
  private readonly labels = new WeakMap<Schema, readonly Fragment[]>();

  value(schema: Schema, value: Value): void {
    if (value === null) this.out.text('null');
    else if (schema.name === DECIMAL_NAME) this.out.text(decimalText(schema, value as Buffer));
    else writeValue(schema, value, this);
  }

  null(): void {
    this.out.length = this.fieldStart;
  }

  boolean(value: boolean): void {
    this.out.text(String(value));
  }

  int(value: number): void {
    this.out.decimal(value);
  }

  bigint(value: bigint): void {
    this.out.text(value.toString());
  }

  float32(value: number): void {
    this.out.text(Number.isFinite(value) ? float32Text(value) : String(value));
  }

  float64(value: number): void {
    this.out.text(Number.isFinite(value) ? float64Text(value) : String(value));
  }

  string(value: string): void {
    this.out.text(value);
  }

  utf8(buffer: Buffer, start: number, end: number): void {
    this.out.bytes(buffer, start, end);
  }

  bytes(buffer: Buffer, start: number, end: number): void {
    this.out.text(buffer.toString('base64', start, end));
  }

  array(schema: ArraySchema, items: readonly Value[]): void {
    this.out.text('[');
    items.forEach((item, index) => {
      if (index > 0) this.out.text(', ');
      this.value(schema.items, item);
    });
    this.out.text(']');
  }

  map(schema: MapSchema, entries: ReadonlyMap<Value, Value>): void {
    this.out.text('{');
    [...entries].forEach(([key, value], index) => {
      if (index > 0) this.out.text(', ');
      this.value(schema.keys, key);
      this.out.text('=');
      this.value(schema.values, value);
    });
    this.out.text('}');
  }

  struct(struct: Struct): void {
    const { out } = this;
    const { fields } = struct.schema;
    let labels = this.labels.get(struct.schema);
    if (!labels) {
      this.labels.set(struct.schema, (labels = fields.map(({ name }) => Fragment.of(`${name}=`))));
    }
    out.fragment(OPENING);
    const start = out.length;
    for (let index = 0; index < fields.length; index++) {
      this.fieldStart = out.length;
      if (out.length > start) out.byte(0x2c);
      out.fragment(labels[index]!);
      const { schema } = fields[index]!;
      const decimal = schema.name === DECIMAL_NAME ? readField(struct, index) : null;
      if (decimal) this.value(schema, decimal);
      else struct.writeField(index, this);
    }
    out.byte(0x7d);
  }
}

export const configure: ConfigureFormat = () => () => {
  const writer = new JavaStringWriter();
  return {
    format: { content: 'text', mediaType: 'text/plain' },
    encoderFor: (_topic, schema) => (value, out) => {
      if (value === null) return false;
      writer.out = out;
      writer.value(schema, value);
      return true;
    },
  };
};
