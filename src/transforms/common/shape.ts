// How a transform changes a struct without decoding it: a Shape is derived once per input schema,
// and each record gets a view that forwards to the input.
import type { ChangeRecord } from '../../record/change-record.js';
import type { Field, Schema, SchemaTraits, Struct, StructSchema } from '../../record/schema.js';
import type { Value, ValueWriter } from '../../record/schema.js';
import { readField, writeValue } from '../../record/values.js';
import { memoize } from '../../memoize.js';
import { type Part, structOf } from './records.js';

export interface TracedField extends Field {
  /** Where the source had it, such as `after.email`, if a transform has renamed or moved it. */
  readonly lineage?: string;
}

/** A field of the output, with one way to get its value. */
export interface Member extends TracedField {
  /** The index of the input's field that it is. */
  readonly from?: number;
  readonly constant?: Value;
  /** Runs with the transform, so that a failure is put down to it. */
  readonly compute?: (input: Struct, record: ChangeRecord) => Value;
  /** Runs when the field is written. It must not fail. */
  readonly pull?: (input: Struct, writer: ValueWriter, record: ChangeRecord) => void;
}

export function lineageOf(field: TracedField): string {
  return field.lineage ?? field.name;
}

/** What Kafka's transforms carry over to a schema that they rebuild. */
export function basicsOf(schema: Schema, optional = false): SchemaTraits {
  const { name, version, doc, parameters } = schema;
  return { optional, name, version, doc, parameters };
}

/** The input's fields, unchanged. */
export function membersOf({ fields }: StructSchema, useDefaults = false): Member[] {
  return fields.map((field, from) =>
    useDefaults && field.schema.default !== undefined
      ? { ...field, compute: fieldReader(field, from, true) }
      : { ...field, from },
  );
}

export function fieldReader(
  { schema }: Field,
  index: number,
  useDefaults: boolean,
): (input: Struct) => Value {
  const fallback = useDefaults ? (schema.default ?? null) : null;
  return (input) => readField(input, index) ?? fallback;
}

/** A field with each value converted. NULL stays NULL. */
export function converted(
  field: TracedField,
  read: (input: Struct) => Value,
  schema: Schema,
  convert: (value: NonNullable<Value>) => Value,
): Member {
  const compute = (input: Struct): Value => {
    const value = read(input);
    try {
      return value === null ? null : convert(value);
    } catch (cause) {
      throw new Error(`in field ${field.name}, ${(cause as Error).message}`, { cause });
    }
  };
  return { name: field.name, lineage: field.lineage, schema, compute };
}

const NOTHING_FIXED: readonly boolean[] = [];
const NOTHING_COMPUTED: readonly Value[] = [];

export class Shape {
  readonly schema: StructSchema;
  /** For each field, the input's index or -1. */
  readonly sources: readonly number[];
  private readonly eager: readonly number[];
  readonly fixedFieldsFor = memoize((fixed: readonly boolean[]) =>
    this.members.map(({ from, constant }) =>
      from === undefined ? constant !== undefined : fixed[from] === true,
    ),
  );

  constructor(
    traits: SchemaTraits,
    readonly members: readonly Member[],
  ) {
    const names = new Set<string>();
    for (const { name } of members) {
      if (names.has(name)) throw new Error(`two fields would be named ${name}. Rename one.`);
      names.add(name);
    }
    const fields = members.map(({ name, schema, lineage }) => ({ name, schema, lineage }));
    this.schema = { ...traits, type: 'struct', fields };
    this.sources = members.map(({ from }) => from ?? -1);
    this.eager = members.flatMap(({ compute }, index) => (compute ? [index] : []));
  }

  view(input: Struct, record: ChangeRecord): Struct {
    if (this.eager.length === 0) return new View(this, input, record, NOTHING_COMPUTED);
    const computed: Value[] = [];
    for (const index of this.eager) computed[index] = this.members[index]!.compute!(input, record);
    return new View(this, input, record, computed);
  }
}

class View implements Struct {
  readonly schema: StructSchema;
  readonly fixedFields: readonly boolean[];

  constructor(
    private readonly shape: Shape,
    private readonly input: Struct,
    private readonly record: ChangeRecord,
    private readonly computed: readonly Value[],
  ) {
    this.schema = shape.schema;
    this.fixedFields = shape.fixedFieldsFor(input.fixedFields ?? NOTHING_FIXED);
  }

  writeField(index: number, writer: ValueWriter): void {
    const from = this.shape.sources[index]!;
    if (from >= 0) return this.input.writeField(from, writer);
    const { schema, constant, pull } = this.shape.members[index]!;
    if (pull) pull(this.input, writer, this.record);
    else writeValue(schema, constant ?? this.computed[index] ?? null, writer);
  }
}

/** A nested struct, seen through a shape of its own. */
export function nested(field: TracedField, index: number, shape: Shape): Member {
  const compute = (input: Struct, record: ChangeRecord): Value => {
    const inner = readField(input, index) as Struct | null;
    return inner && shape.view(inner, record);
  };
  return { name: field.name, lineage: field.lineage, schema: shape.schema, compute };
}

/** The record with its key or value seen through the shape for its schema. A null stays. */
export function reshape(
  part: Part,
  record: ChangeRecord,
  shapeFor: (schema: StructSchema) => Shape,
): ChangeRecord {
  const input = structOf(part, record);
  if (!input) return record;
  const shape = shapeFor(input.schema);
  return part.replace(record, shape.schema, shape.view(input, record));
}
