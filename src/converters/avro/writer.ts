import { ByteWriter } from '../../bytes/byte-writer.js';
import type { ArraySchema, MapSchema, Schema, Struct } from '../../record/schema.js';
import type { Value, ValueWriter } from '../../record/schema.js';
import { writeValue } from '../../record/values.js';
import {
  writeBigint,
  writeFloat32,
  writeFloat64,
  writeInteger,
  writeText,
} from '../binary-scalars.js';
import { planStruct, type StructPlan } from '../struct-plan.js';
import { hasDefault } from './schema.js';

/** The byte that picks a union's branch for a value that is not null, or that there is no union. */
const [FIRST_BRANCH, SECOND_BRANCH, NO_UNION] = [0, 2, -1];

function branchOf(schema: Schema): number {
  if (!schema.optional) return NO_UNION;
  return hasDefault(schema) ? FIRST_BRANCH : SECOND_BRANCH;
}

/** Writes Avro's binary encoding to whatever `out` is at the time. */
export class AvroWriter implements ValueWriter {
  out = new ByteWriter();
  /** Of the value that is about to come. */
  private branch = NO_UNION;
  private readonly plans = new WeakMap<object, StructPlan<number>>();

  value(schema: Schema, value: Value): void {
    this.choose(branchOf(schema));
    writeValue(schema, value, this);
  }

  /** Takes back the guess that `choose` has just written. */
  null(): void {
    if (this.branch === NO_UNION) throw new Error('a field that is not optional is null.');
    this.out.buffer[this.out.length - 1] = SECOND_BRANCH - this.branch;
  }

  boolean(value: boolean): void {
    this.out.byte(value ? 1 : 0);
  }

  int(value: number): void {
    writeInteger(this.out, value, true);
  }

  bigint(value: bigint): void {
    writeBigint(this.out, value, true);
  }

  float32(value: number): void {
    writeFloat32(this.out, value);
  }

  float64(value: number): void {
    writeFloat64(this.out, value);
  }

  string(value: string): void {
    writeText(this.out, value, true);
  }

  utf8(buffer: Buffer, start: number, end: number): void {
    this.bytes(buffer, start, end);
  }

  bytes(buffer: Buffer, start: number, end: number): void {
    this.int(end - start);
    this.out.bytes(buffer, start, end);
  }

  array(schema: ArraySchema, items: readonly Value[]): void {
    if (items.length > 0) this.int(items.length);
    for (const item of items) this.value(schema.items, item);
    this.out.byte(0);
  }

  map(schema: MapSchema, entries: ReadonlyMap<Value, Value>): void {
    if (entries.size > 0) this.int(entries.size);
    for (const [key, value] of entries) {
      this.value(schema.keys, key);
      this.value(schema.values, value);
    }
    this.out.byte(0);
  }

  struct(struct: Struct): void {
    const { steps, end } =
      this.plans.get(struct.fixedFields ?? struct.schema.fields) ?? this.plan(struct);
    const { out } = this;
    for (let i = 0; i < steps.length; i++) {
      const { before, index, field } = steps[i]!;
      if (before) out.fragment(before);
      this.choose(field);
      struct.writeField(index, this);
    }
    if (end) out.fragment(end);
  }

  private choose(branch: number): void {
    this.branch = branch;
    if (branch !== NO_UNION) this.out.byte(branch);
  }

  private plan(struct: Struct): StructPlan<number> {
    const branches = struct.schema.fields.map(({ schema }) => branchOf(schema));
    const plan = planStruct(this, struct, branches, (branch, index) => {
      this.choose(branch);
      struct.writeField(index, this);
    });
    this.plans.set(struct.fixedFields ?? struct.schema.fields, plan);
    return plan;
  }
}
