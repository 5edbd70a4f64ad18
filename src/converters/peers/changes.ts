// What the formats of other tools read from change records.
import { FatalError } from '../../errors.js';
import type { ChangeRecord } from '../../record/change-record.js';
import { fieldIndex, required } from '../../record/schema.js';
import type { Schema, Struct, StructSchema } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import type { Encoder } from '../converter.js';

const ENVELOPE_FIELDS = ['before', 'after', 'source', 'op'] as const;
const SOURCE_FIELDS = [
  'db',
  'table',
  'ts_ms',
  'snapshot',
  'file',
  'pos',
  'row',
  'gtid',
  'server_id',
  'thread',
  'query',
] as const;

export interface TableName {
  readonly database: string;
  readonly table: string;
}

/** Where things are in the envelopes of one schema. */
export interface EnvelopeLayout extends Record<(typeof ENVELOPE_FIELDS)[number], number> {
  readonly row: StructSchema;
  readonly inSource: Readonly<Record<(typeof SOURCE_FIELDS)[number], number>>;
}

const layouts = new WeakMap<Schema, EnvelopeLayout>();

function indexesOf<Name extends string>(
  schema: Schema | undefined,
  names: readonly Name[],
): Record<Name, number> | undefined {
  if (schema?.type !== 'struct') return undefined;
  const entries = names.map((name) => [name, fieldIndex(schema, name)] as const);
  if (entries.some(([, index]) => index < 0)) return undefined;
  return Object.fromEntries(entries) as Record<Name, number>;
}

/** Undefined if a transform has taken the envelope apart. */
export function envelopeLayoutOf(schema: Schema): EnvelopeLayout | undefined {
  const known = layouts.get(schema);
  if (known) return known;
  const outer = indexesOf(schema, ENVELOPE_FIELDS);
  if (!outer) return undefined;
  const { fields } = schema as StructSchema;
  const inSource = indexesOf(fields[outer.source]!.schema, SOURCE_FIELDS);
  const row = fields[outer.after]!.schema;
  if (!inSource || row.type !== 'struct') return undefined;
  const layout = { ...outer, row, inSource };
  layouts.set(schema, layout);
  return layout;
}

export function requireEnvelope(schema: Schema, format: string): EnvelopeLayout {
  const layout = envelopeLayoutOf(schema);
  if (layout) return layout;
  throw new FatalError(
    `The format ${format} needs whole change events, with before, after, source and op.`,
    'Remove the transform that takes them apart.',
  );
}

/** Something made from a table's name: once for all the source blocks in which that is fixed. */
export class PerTable<T> {
  private readonly made = new WeakMap<object, T>();

  constructor(private readonly make: (name: TableName) => T) {}

  get(source: Struct, { inSource }: EnvelopeLayout): T {
    const { fixedFields } = source;
    const known = fixedFields && this.made.get(fixedFields);
    if (known) return known;
    const made = this.make({
      database: readField(source, inSource.db) as string,
      table: readField(source, inSource.table) as string,
    });
    if (fixedFields?.[inSource.db] && fixedFields[inSource.table]) this.made.set(fixedFields, made);
    return made;
  }
}

/** The schema of a value that is already JSON. Messages that are rare are made in this simple way. */
export const READY_JSON = required('string');

export function withJson(record: ChangeRecord, message: object): ChangeRecord {
  return { ...record, valueSchema: READY_JSON, value: JSON.stringify(message) };
}

export const encodeReadyJson: Encoder = (value, out) => {
  out.text(value as string);
  return true;
};
