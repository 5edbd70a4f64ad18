// Where the records of one schema keep what an event is made of.
import type { ChangeRecord, Header } from '../../record/change-record.js';
import { fieldIndex, type Schema, type Struct, type StructSchema } from '../../record/schema.js';
import type { Value, ValueWriter } from '../../record/schema.js';
import { readField } from '../../record/values.js';

/** One of the envelope's members, in the value or in a header. */
export interface Part {
  readonly schema: Schema;
  read(record: ChangeRecord): Value;
}

export interface Parts {
  readonly source?: Part & { readonly schema: StructSchema };
  readonly op?: Part;
  readonly transaction?: Pick<Part, 'read'>;
}

export function headerOf({ headers }: ChangeRecord, name: string): Header | undefined {
  return headers.findLast((header) => header.name === name);
}

export function requireHeader(record: ChangeRecord, name: string): Value {
  const value = headerOf(record, name)?.value ?? null;
  if (value === null)
    throw new Error(`metadata.source needs the header ${name}, which is missing.`);
  return value;
}

export function partsOf(schema: Schema, first: ChangeRecord, inHeaders: boolean): Parts {
  const inValue = (name: string): Part | undefined => {
    const index = schema.type === 'struct' ? fieldIndex(schema, name) : -1;
    const field = (schema as Partial<StructSchema>).fields?.[index];
    return (
      field && { schema: field.schema, read: ({ value }) => readField(value as Struct, index) }
    );
  };
  const inHeader = (name: string): Part | undefined => {
    const header = headerOf(first, name);
    return header && { schema: header.schema, read: (record) => requireHeader(record, name) };
  };
  const find = inHeaders && headerOf(first, 'source') ? inHeader : inValue;
  const source = find('source');
  // A flattened row may have a column of that name.
  if (source?.schema.type !== 'struct' || fieldIndex(source.schema, 'connector') < 0) return {};
  const transactionHeader = {
    read: (record: ChangeRecord) => headerOf(record, 'transaction')?.value ?? null,
  };
  return {
    source: { ...source, schema: source.schema },
    op: find('op'),
    transaction: find === inHeader ? transactionHeader : inValue('transaction'),
  };
}

/** Some of a struct's fields, under another schema. */
export class Selection implements Struct {
  constructor(
    readonly schema: StructSchema,
    private readonly places: readonly number[],
    private readonly whole: Struct,
  ) {}

  writeField(index: number, writer: ValueWriter): void {
    this.whole.writeField(this.places[index]!, writer);
  }
}
