import { BoundedCache } from '../../../memoize.js';
import { optional, required, structSchema } from '../../../record/schema.js';
import type { Struct, StructSchema, ValueWriter } from '../../../record/schema.js';

export type Operation = 'r' | 'c' | 'u' | 'd' | 't';

export const TRANSACTION_BLOCK = structSchema(
  {
    id: required('string'),
    total_order: required('int64'),
    data_collection_order: required('int64'),
  },
  { name: 'event.block', version: 1, optional: true },
);

const TIME = optional('int64');
const { fields: LAST_FIELDS } = structSchema({
  transaction: TRANSACTION_BLOCK,
  op: required('string'),
  ts_ms: TIME,
  ts_us: TIME,
  ts_ns: TIME,
});

const FIELD_NAMES = ['before', 'after', 'source', ...LAST_FIELDS.map(({ name }) => name)];

export function envelopeSchema(
  name: string,
  row: StructSchema,
  source: StructSchema,
): StructSchema {
  const fields = [
    { name: 'before', schema: row },
    { name: 'after', schema: row },
    { name: 'source', schema: source },
    ...LAST_FIELDS,
  ];
  return { type: 'struct', fields, optional: false, name, version: 2 };
}

/** What all of one table's envelopes for one operation share. */
export interface EnvelopeShape {
  readonly schema: StructSchema;
  readonly op: Operation;
  readonly fixedFields: readonly boolean[];
}

const fixedFieldsByKind = new BoundedCache<string, readonly boolean[]>();

export function envelopeShape(
  schema: StructSchema,
  op: Operation,
  hasTransactions: boolean,
): EnvelopeShape {
  const fixedFields = fixedFieldsByKind.get(`${op} ${hasTransactions}`, () => {
    const fixed: Record<string, boolean> = {
      before: op !== 'u' && op !== 'd',
      after: op === 'd' || op === 't',
      transaction: !hasTransactions,
      op: true,
    };
    return schema.fields.map(({ name }) => fixed[name] ?? false);
  });
  return { schema, op, fixedFields };
}

/** One reading of our clock. */
export interface Clock {
  readonly millis: number;
  readonly nanos: bigint;
}

let lastReading: Clock = { millis: 0, nanos: 0n };

export function readClock(): Clock {
  const millis = Date.now();
  if (millis !== lastReading.millis) lastReading = { millis, nanos: BigInt(millis) * 1_000_000n };
  return lastReading;
}

export class Envelope implements Struct {
  readonly schema: StructSchema;
  readonly fixedFields: readonly boolean[];
  private readonly op: Operation;

  constructor(
    shape: EnvelopeShape,
    private readonly before: Struct | null,
    private readonly after: Struct | null,
    private readonly source: Struct,
    private readonly transaction: Struct | null,
    private readonly clock: Clock,
  ) {
    this.schema = shape.schema;
    this.fixedFields = shape.fixedFields;
    this.op = shape.op;
  }

  get epoch(): number {
    return this.clock.millis;
  }

  get epochFields(): readonly boolean[] {
    return this.schema.fields.map(({ name }) => name.startsWith('ts_'));
  }

  writeField(index: number, writer: ValueWriter): void {
    switch (FIELD_NAMES[index]) {
      case 'after':
        return writeOptional(this.after, writer);
      case 'source':
        return writer.struct(this.source);
      case 'ts_ms':
        return writer.int(this.clock.millis);
      case 'ts_us':
        return writer.int(this.clock.millis * 1000);
      case 'ts_ns':
        return writer.bigint(this.clock.nanos);
      case 'before':
        return writeOptional(this.before, writer);
      case 'transaction':
        return writeOptional(this.transaction, writer);
      default:
        return writer.string(this.op);
    }
  }
}

function writeOptional(struct: Struct | null, writer: ValueWriter): void {
  if (struct) writer.struct(struct);
  else writer.null();
}
