// An event's attributes as a struct, for either format's writer.
import type { ChangeRecord } from '../../record/change-record.js';
import { fieldIndex, optional, required } from '../../record/schema.js';
import type {
  Field,
  Schema,
  Struct,
  StructSchema,
  Value,
  ValueWriter,
} from '../../record/schema.js';
import { readField } from '../../record/values.js';
import type { CloudEventsOptions } from './options.js';
import { headerOf, requireHeader, type Parts } from './parts.js';

export interface Attribute extends Field {
  /** The same in every event; or the place in the source block of the field that it is. */
  readonly constancy?: true | number;
  write(event: CloudEvent, writer: ValueWriter): void;
}

/** Those that are the same for all records of one schema. */
interface Constants {
  readonly source: string;
  readonly type: string;
  readonly datacontenttype: string;
  readonly dataschema?: string;
  /** Only a change has been through the transforms that set the headers `id` and `type`. */
  readonly isChange: boolean;
}

const STRING = required('string');
const TRANSACTION_FIELDS = ['id', 'total_order', 'data_collection_order'];

export class CloudEvent implements Struct {
  readonly schema: StructSchema;
  readonly fixedFields: readonly boolean[];
  readonly source: Struct | undefined;
  readonly transaction: Struct | null;
  private readonly attributes: readonly Attribute[];

  constructor(
    shape: EventShape,
    readonly record: ChangeRecord,
  ) {
    this.schema = shape.schema;
    this.attributes = shape.attributes;
    this.source = shape.parts.source?.read(record) as Struct | undefined;
    this.transaction = (shape.parts.transaction?.read(record) ?? null) as Struct | null;
    this.fixedFields = shape.fixedFieldsOf(this);
  }

  writeField(index: number, writer: ValueWriter): void {
    this.attributes[index]!.write(this, writer);
  }
}

/** What the events of one topic and schema share. */
export class EventShape {
  readonly schema: StructSchema;
  /** By what is fixed in the source block: for events with no transaction block, and with one. */
  private readonly fixed = new WeakMap<object, readonly [boolean[], boolean[]]>();

  constructor(
    name: string,
    readonly parts: Parts,
    readonly attributes: readonly Attribute[],
  ) {
    const fields = attributes.map((field) => ({ name: field.name, schema: field.schema }));
    this.schema = { type: 'struct', name, optional: false, fields };
  }

  fixedFieldsOf({ source, transaction }: CloudEvent): readonly boolean[] {
    const inSource = source?.fixedFields;
    let both = this.fixed.get(inSource ?? this);
    if (!both) {
      const always = this.attributes.map(({ constancy }) =>
        typeof constancy === 'number' ? inSource?.[constancy] === true : constancy === true,
      );
      const isOfTransaction = (index: number): boolean =>
        this.attributes[index]!.name.startsWith(extensionName('tx'));
      both = [always.map((isFixed, index) => isFixed || isOfTransaction(index)), always];
      this.fixed.set(inSource ?? this, both);
    }
    return both[transaction ? 1 : 0];
  }
}

/** In Debezium's order. */
export function attributesOf(
  { source, type, datacontenttype, dataschema, isChange }: Constants,
  parts: Parts,
  { fromHeaders, withExtensions, withTrace }: CloudEventsOptions,
): Attribute[] {
  const header = (name: string): Attribute =>
    text(name, STRING, ({ record }) => requireHeader(record, name));
  return [
    fromHeaders.id && isChange
      ? header('id')
      : text('id', STRING, ({ record }) => record.id.toString()),
    constant('source', source),
    constant('specversion', '1.0'),
    fromHeaders.type && isChange ? header('type') : constant('type', type),
    time(parts),
    constant('datacontenttype', datacontenttype),
    ...(dataschema === undefined ? [] : [constant('dataschema', dataschema)]),
    ...(withTrace
      ? [
          text(
            'traceparent',
            optional('string'),
            ({ record }) => headerOf(record, 'traceparent')?.value ?? null,
          ),
        ]
      : []),
    ...(withExtensions ? extensionsOf(parts) : []),
  ];
}

function constant(name: string, value: string): Attribute {
  return { name, schema: STRING, constancy: true, write: (_event, writer) => writer.string(value) };
}

/** CloudEvents has no 64-bit integer, so numbers become text. */
function text(name: string, schema: Schema, read: (event: CloudEvent) => Value): Attribute {
  // Neighbouring events mostly have the same times and positions.
  let last: Value = null;
  let printed = '';
  return {
    name,
    schema,
    write(event, writer) {
      const value = read(event);
      if (value === null) return writer.null();
      if (typeof value === 'string') return writer.string(value);
      if (value !== last) printed = (last = value as number | bigint).toString();
      writer.string(printed);
    },
  };
}

/** When the change was made; the time of sending for a record that does not say. */
function time({ source: part }: Parts): Attribute {
  const place = part ? fieldIndex(part.schema, 'ts_ms') : -1;
  let last = Number.NaN;
  let printed = '';
  return {
    name: 'time',
    schema: STRING,
    write({ source }, writer) {
      const millis = place < 0 ? Date.now() : Number(readField(source!, place));
      if (millis !== last) printed = new Date((last = millis)).toISOString();
      writer.string(printed);
    },
  };
}

function extensionName(name: string): string {
  return `iodebezium${name.toLowerCase().replace(/[^a-z0-9]/g, '')}`;
}

function extensionsOf({ source, op }: Parts): Attribute[] {
  const ofSource = (source?.schema.fields ?? []).map(({ name, schema }, place): Attribute => {
    const type = schema.type === 'int64' ? 'string' : schema.type;
    const plain = { type, optional: schema.optional } as Schema;
    const attribute = text(extensionName(name), plain, (event) => readField(event.source!, place));
    const copy: Attribute['write'] = (event, writer) => event.source!.writeField(place, writer);
    return { ...attribute, constancy: place, ...(schema.type !== 'int64' && { write: copy }) };
  });
  if (!op) return ofSource;
  const ofTransaction = TRANSACTION_FIELDS.map((name, place) =>
    text(
      extensionName(`tx${name}`),
      optional('string'),
      ({ transaction }) => transaction && readField(transaction, place),
    ),
  );
  return [
    text(extensionName('op'), STRING, ({ record }) => op.read(record)),
    ...ofSource,
    ...ofTransaction,
  ];
}
