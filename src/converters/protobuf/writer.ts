import { ByteWriter, type Fragment } from '../../bytes/byte-writer.js';
import { structSchema, type ArraySchema, type MapSchema } from '../../record/schema.js';
import type { Schema, Struct, Value, ValueWriter } from '../../record/schema.js';
import { PlainStruct, readField, writeValue } from '../../record/values.js';
import {
  putVarint,
  varintSize,
  writeBigint,
  writeFloat32,
  writeFloat64,
} from '../binary-scalars.js';
import { writeInteger, writeText, writeVarint } from '../binary-scalars.js';
import { planStruct, type StructPlan } from '../struct-plan.js';
import type { KnownType } from './known-types.js';

const [VARINT, FIXED_64, DELIMITED, FIXED_32] = [0, 1, 2, 5];
const DECIMAL_VALUE_TAG = (1 << 3) | DELIMITED;

export class MessageLayout {
  readonly plans = new WeakMap<object, StructPlan<FieldLayout>>();
  /** The bytes that its length took last time, which it most likely takes again. */
  lengthSize = 1;

  constructor(readonly fields: readonly FieldLayout[]) {}
}

export class FieldLayout {
  constructor(
    readonly number: number,
    /** It has no presence, so that zero or empty is its default and is not written. */
    readonly omitsZero: boolean,
    readonly message?: MessageLayout,
    /** Makes that message from a plain value. */
    readonly known?: KnownType,
    /** For a Decimal, the fields that follow its bytes. */
    readonly decimalEnd?: Fragment,
  ) {}
}

/** Writes Protobuf's wire format to whatever `out` is at the time. */
export class ProtobufWriter implements ValueWriter {
  out = new ByteWriter();
  /** Of the value that is about to come. */
  private field = new FieldLayout(1, false);

  /** A message's fields, with no tag or length before them. */
  fields(layout: MessageLayout, struct: Struct): void {
    const { steps, end } =
      layout.plans.get(struct.fixedFields ?? layout) ?? this.plan(layout, struct);
    const { out } = this;
    for (let i = 0; i < steps.length; i++) {
      const { before, index, field } = steps[i]!;
      if (before) out.fragment(before);
      this.writeField(struct, field, index);
    }
    if (end) out.fragment(end);
  }

  null(): void {}

  boolean(value: boolean): void {
    this.int(value ? 1 : 0);
  }

  int(value: number): void {
    if (this.tag(VARINT, value === 0)) writeInteger(this.out, value, false);
  }

  bigint(value: bigint): void {
    if (this.tag(VARINT, value === 0n)) writeBigint(this.out, value, false);
  }

  float32(value: number): void {
    if (this.tag(FIXED_32, Object.is(value, 0))) writeFloat32(this.out, value);
  }

  float64(value: number): void {
    if (this.tag(FIXED_64, Object.is(value, 0))) writeFloat64(this.out, value);
  }

  string(value: string): void {
    if (this.tag(DELIMITED, value === '')) writeText(this.out, value, false);
  }

  utf8(buffer: Buffer, start: number, end: number): void {
    if (!this.tag(DELIMITED, start === end)) return;
    writeVarint(this.out, end - start);
    this.out.bytes(buffer, start, end);
  }

  bytes(buffer: Buffer, start: number, end: number): void {
    const { decimalEnd } = this.field;
    if (!decimalEnd) return this.utf8(buffer, start, end);
    const { out } = this;
    const size = end - start;
    this.tag(DELIMITED, false);
    writeVarint(out, 1 + varintSize(size) + size + decimalEnd.size);
    out.byte(DECIMAL_VALUE_TAG);
    writeVarint(out, size);
    out.bytes(buffer, start, end);
    out.fragment(decimalEnd);
  }

  array(schema: ArraySchema, items: readonly Value[]): void {
    const { field } = this;
    for (const item of items) {
      if (item === null) throw new Error('an array holds a null, which Protobuf cannot carry.');
      this.value(field, schema.items, item);
    }
  }

  map(schema: MapSchema, entries: ReadonlyMap<Value, Value>): void {
    const { field } = this;
    const entry = structSchema({ key: schema.keys, value: schema.values });
    for (const pair of entries) this.value(field, entry, new PlainStruct(entry, pair));
  }

  struct(struct: Struct): void {
    const { out } = this;
    const layout = this.field.message!;
    this.tag(DELIMITED, false);
    const { length: at } = out;
    const guess = layout.lengthSize;
    out.reserve(guess);
    out.length += guess;
    this.fields(layout, struct);
    const size = out.length - at - guess;
    const needed = (layout.lengthSize = varintSize(size));
    if (needed !== guess) {
      out.reserve(needed);
      out.buffer.copyWithin(at + needed, at + guess, out.length);
      out.length += needed - guess;
    }
    putVarint(out.buffer, at, size);
  }

  private writeField(struct: Struct, field: FieldLayout, index: number): void {
    if (field.known) {
      return this.value(field, struct.schema.fields[index]!.schema, readField(struct, index));
    }
    this.field = field;
    struct.writeField(index, this);
  }

  private value(field: FieldLayout, schema: Schema, value: Value): void {
    this.field = field;
    if (!field.known || value === null || schema.type === 'array') writeValue(schema, value, this);
    else this.struct(field.known.convert(value));
  }

  /** False if the value is to be left out. */
  private tag(wireType: number, isZero: boolean): boolean {
    const { number, omitsZero } = this.field;
    if (isZero && omitsZero) return false;
    writeVarint(this.out, (number << 3) | wireType);
    return true;
  }

  private plan(layout: MessageLayout, struct: Struct): StructPlan<FieldLayout> {
    const plan = planStruct(this, struct, layout.fields, (field, index) =>
      this.writeField(struct, field, index),
    );
    layout.plans.set(struct.fixedFields ?? layout, plan);
    return plan;
  }
}
