import { writeBase64 } from '../../bytes/base64.js';
import { ByteWriter, Fragment } from '../../bytes/byte-writer.js';
import { CONNECT_JSON } from '../../bytes/json-dialects.js';
import {
  writeJsonString,
  writePlainJsonString,
  type ConnectJsonWriter,
} from '../../bytes/json-string.js';
import { writeBigint, writeShortFraction } from '../../bytes/numbers.js';
import { DECIMAL_NAME, decimalText } from '../../record/decimal.js';
import type { ArraySchema, Field, MapSchema, Schema, Struct } from '../../record/schema.js';
import type { Value, ValueWriter } from '../../record/schema.js';
import { readField, writeValue } from '../../record/values.js';
import { memoize, SharedWhileUsed } from '../../memoize.js';
import { bigDecimalText, float64Text, shortestFloat32 } from './floats.js';

interface JsonStyle {
  readonly numericDecimals: boolean;
  readonly replaceNullWithDefault: boolean;
}

/** A struct's text: what never changes, and between it the fields that do. */
interface Plan {
  readonly steps: readonly Step[];
  readonly end: Fragment;
}

interface Plans {
  readonly general: Plan;
  /** The general one, or one for the present epoch alone. */
  current: Plan;
  epoch: number;
  epochFields: readonly boolean[] | undefined;
  repeats: number;
}

interface Step {
  readonly before: Fragment;
  readonly field: number;
  /** The style must see this field's value before it is written. */
  readonly styled: boolean;
}

const NULL = Fragment.of('null');
const TRUE = Fragment.of('true');
const FALSE = Fragment.of('false');
const END = Fragment.of('}');
const EMPTY = Fragment.of('{}');
/** An epoch that has lasted this many structs is likely to repay a plan of its own. */
const REPEATS_WORTH_A_PLAN = 8;
const QUOTE = 0x22;

/** Writes values as Kafka Connect's JsonConverter does, to whatever `out` is at the time. */
export class JsonWriter implements ValueWriter, ConnectJsonWriter {
  out = new ByteWriter();
  private readonly plans = new WeakMap<object, Plans>();
  private readonly wholePlanOf = memoize((fields: readonly Field[]) => this.planOfAll(fields));
  private readonly idleWriters: ByteWriter[] = [];
  // Thousands of tables have mostly the same steps, each far larger than its text.
  private readonly labelledSteps = new SharedWhileUsed<Step>();
  private readonly foldedSteps = new SharedWhileUsed<Step>();
  private readonly sharedStep: typeof stepOf = (before, field, styled) =>
    this.foldedSteps.get(`${field} ${styled} ${before.toString('latin1')}`, () =>
      stepOf(before, field, styled),
    );
  private readonly scratch = new ByteWriter();

  constructor(private readonly style: JsonStyle) {}

  get stringsOut(): ByteWriter | undefined {
    return this.out;
  }

  value(schema: Schema, given: Value): void {
    const value = given ?? (this.style.replaceNullWithDefault ? (schema.default ?? null) : null);
    if (value !== null && this.style.numericDecimals && schema.name === DECIMAL_NAME) {
      this.out.text(bigDecimalText(decimalText(schema, value as Buffer)));
    } else {
      writeValue(schema, value, this);
    }
  }

  /** The bytes that `write` produces, apart from the output. */
  render(write: (out: ByteWriter) => void): Buffer {
    const { out } = this;
    const apart = (this.out = this.idleWriters.pop() ?? new ByteWriter());
    try {
      write(apart);
      return apart.copy();
    } finally {
      this.out = out;
      apart.clear();
      this.idleWriters.push(apart);
    }
  }

  null(): void {
    this.out.fragment(NULL);
  }

  boolean(value: boolean): void {
    this.out.fragment(value ? TRUE : FALSE);
  }

  int(value: number): void {
    this.out.decimal(value);
  }

  bigint(value: bigint): void {
    writeBigint(this.out, value);
  }

  float32(value: number): void {
    this.float64(shortestFloat32(value));
  }

  float64(value: number): void {
    if (!writeShortFraction(this.out, value)) this.out.text(float64Text(value));
  }

  string(value: string): void {
    if (writePlainJsonString(this.out, value)) return;
    const { scratch } = this;
    scratch.clear();
    scratch.text(value);
    this.utf8(scratch.buffer, 0, scratch.length);
  }

  utf8(buffer: Buffer, start: number, end: number): void {
    writeJsonString(this.out, CONNECT_JSON, buffer, start, end);
  }

  bytes(source: Buffer, start: number, end: number): void {
    const { out } = this;
    out.byte(QUOTE);
    writeBase64(out, source, start, end);
    out.byte(QUOTE);
  }

  array(schema: ArraySchema, items: readonly Value[]): void {
    this.out.text('[');
    items.forEach((item, index) => {
      if (index > 0) this.out.text(',');
      this.value(schema.items, item);
    });
    this.out.text(']');
  }

  /** An object if the keys are strings, else an array of pairs. */
  map(schema: MapSchema, entries: ReadonlyMap<Value, Value>): void {
    const asObject = schema.keys.type === 'string';
    const { out } = this;
    out.text(asObject ? '{' : '[');
    [...entries].forEach(([key, value], index) => {
      if (index > 0) out.text(',');
      if (!asObject) out.text('[');
      this.value(schema.keys, key);
      out.text(asObject ? ':' : ',');
      this.value(schema.values, value);
      if (!asObject) out.text(']');
    });
    out.text(asObject ? '}' : ']');
  }

  struct(struct: Struct): void {
    const plans = this.plans.get(struct.fixedFields ?? struct.schema.fields) ?? this.plan(struct);
    const { epoch } = struct;
    if (epoch !== undefined) this.followEpoch(struct, plans, epoch);
    const { steps, end } = epoch === undefined ? plans.general : plans.current;
    const { out } = this;
    for (let i = 0; i < steps.length; i++) {
      const { before, field, styled } = steps[i]!;
      out.fragment(before);
      if (styled) this.styledField(struct, field);
      else struct.writeField(field, this);
    }
    out.fragment(end);
  }

  private styledField(struct: Struct, field: number): void {
    this.value(struct.schema.fields[field]!.schema, readField(struct, field));
  }

  private followEpoch(struct: Struct, plans: Plans, epoch: number): void {
    if (epoch !== plans.epoch) {
      plans.epoch = epoch;
      plans.repeats = 0;
      plans.current = plans.general;
    } else if (++plans.repeats === REPEATS_WORTH_A_PLAN) {
      plans.current = this.fold(struct, plans.general, (plans.epochFields ??= struct.epochFields));
    }
  }

  private planOfAll(fields: readonly Field[]): Plan {
    const { numericDecimals, replaceNullWithDefault } = this.style;
    const steps = Array.from(fields, ({ name, schema }, field) => {
      const styled =
        (numericDecimals && schema.name === DECIMAL_NAME) ||
        (replaceNullWithDefault && schema.default !== undefined);
      return this.labelledSteps.get(`${field} ${styled} ${name}`, () => {
        const before = this.render((out) => {
          out.text(field === 0 ? '{' : ',');
          this.string(name);
          out.text(':');
        });
        return stepOf(before, field, styled);
      });
    });
    return { steps, end: steps.length > 0 ? END : EMPTY };
  }

  private plan(struct: Struct): Plans {
    const whole = this.wholePlanOf(struct.schema.fields);
    const general = struct.fixedFields
      ? this.fold(struct, whole, struct.fixedFields, this.sharedStep)
      : whole;
    const plans = {
      general,
      current: general,
      epoch: Number.NaN,
      epochFields: undefined,
      repeats: 0,
    };
    this.plans.set(struct.fixedFields ?? struct.schema.fields, plans);
    return plans;
  }

  /** A plan in which these fields, as this struct has them, are part of the text. */
  private fold(
    struct: Struct,
    plan: Plan,
    fields: readonly boolean[] = [],
    makeStep = stepOf,
  ): Plan {
    const steps: Step[] = [];
    const end = this.render((out) => {
      for (const { before, field, styled } of plan.steps) {
        out.fragment(before);
        if (fields[field]) {
          this.styledField(struct, field);
        } else {
          steps.push(makeStep(out.copy(), field, styled));
          out.clear();
        }
      }
      out.fragment(plan.end);
    });
    // The slice drops the array's spare room.
    return { steps: steps.slice(), end: makeStep(end, -1, false).before };
  }
}

function stepOf(before: Buffer, field: number, styled: boolean): Step {
  return { before: new Fragment(before), field, styled };
}
