// Connect schemas as Avro schemas, laid out as Confluent's and Apicurio's converters do.
import { FatalError } from '../../errors.js';
import { DECIMAL_NAME } from '../../record/decimal.js';
import type { Field, MapSchema, Schema, StructSchema, Value } from '../../record/schema.js';
import { float32Text, float64Text } from '../json/floats.js';
import { NameScope, plainFullName, plainName } from '../names.js';

const CONNECT_NAMESPACE = 'io.confluent.connect.avro';
const DEFAULT_PRECISION = 64;

const PRIMITIVES: Partial<Record<Schema['type'], string>> = {
  int8: 'int',
  int16: 'int',
  int32: 'int',
  int64: 'long',
  float32: 'float',
  float64: 'double',
};

const LOGICAL_TYPES: Record<string, string | undefined> = {
  [DECIMAL_NAME]: 'decimal',
  'org.apache.kafka.connect.data.Date': 'date',
  'org.apache.kafka.connect.data.Time': 'time-millis',
  'org.apache.kafka.connect.data.Timestamp': 'timestamp-millis',
};

/** JSON text by member name. Text, since a default may be a number that JS cannot hold. */
type Members = Record<string, string | undefined>;

const json = (value: unknown): string | undefined => JSON.stringify(value);

/** A union's default must be of its first branch, so a default puts null last. */
export function hasDefault(schema: Schema): boolean {
  return defaultOf(schema) !== undefined;
}

/** Avro's own maps have string keys; the others are arrays of entries, with the same bytes. */
function isNativeMap({ keys }: MapSchema): boolean {
  return keys.type === 'string' && !keys.optional;
}

export function recordNameOf(schema: Schema): string | undefined {
  if (schema.type !== 'struct') return undefined;
  return plainFullName(schema.name ?? `${CONNECT_NAMESPACE}.ConnectDefault`);
}

export function avroSchemaOf(schema: Schema, withMetadata: boolean): string {
  return new SchemaPrinter(withMetadata).type(schema, '');
}

class SchemaPrinter {
  /** A record is defined where it first appears, and only named after that. */
  private readonly records = new Map<string, StructSchema>();
  private readonly names = new NameScope('schema');

  constructor(private readonly withMetadata: boolean) {}

  type(schema: Schema, namespace: string): string {
    const type = this.requiredType(schema, namespace);
    if (!schema.optional) return type;
    return hasDefault(schema) ? `[${type},"null"]` : `["null",${type}]`;
  }

  private requiredType(schema: Schema, namespace: string): string {
    if (schema.type === 'struct') return this.record(schema, namespace);
    const members = {
      ...this.structure(schema, namespace),
      ...this.metadata(schema),
      logicalType: json(LOGICAL_TYPES[schema.name ?? '']),
    };
    const [only, ...more] = Object.values(members).filter((text) => text !== undefined);
    return more.length === 0 ? only! : object(members);
  }

  private structure(schema: Schema, namespace: string): Members {
    if (schema.type === 'array') {
      return { type: '"array"', items: this.type(schema.items, namespace) };
    }
    if (schema.type === 'map') {
      if (isNativeMap(schema))
        return { type: '"map"', values: this.type(schema.values, namespace) };
      return { type: '"array"', items: this.record(entryOf(schema), namespace) };
    }
    const type = json(PRIMITIVES[schema.type] ?? schema.type);
    if (schema.name !== DECIMAL_NAME) return { type };
    const { scale = '0', 'connect.decimal.precision': precision } = schema.parameters ?? {};
    return { type, scale, precision: precision ?? `${DEFAULT_PRECISION}` };
  }

  private record(schema: StructSchema, outer: string): string {
    const fullName = this.nameFor(schema);
    const [, namespace = '', name] = /^(?:(.*)\.)?(.*)$/.exec(fullName)!;
    if (this.records.has(fullName)) return json(namespace === outer ? name : fullName)!;
    this.records.set(fullName, schema);
    const names = new NameScope('field');
    const fields = schema.fields.map((field) => this.field(field, namespace, names));
    return object({
      type: '"record"',
      name: json(name),
      namespace: namespace === outer ? undefined : json(namespace),
      fields: `[${fields.join()}]`,
      ...this.metadata(schema),
    });
  }

  private nameFor(schema: StructSchema): string {
    const base = recordNameOf(schema)!;
    if (schema.name !== undefined) this.names.claim(schema.name, base);
    for (let count = 1; ; count++) {
      const name = count === 1 ? base : `${base}${count}`;
      const known = this.records.get(name);
      if (
        !known ||
        known.fields === schema.fields ||
        this.layoutOf(known) === this.layoutOf(schema)
      )
        return name;
      if (schema.name !== undefined && !schema.name.startsWith(CONNECT_NAMESPACE)) {
        throw new FatalError(
          `Two structs with different fields are both named ${schema.name}, which Avro forbids.`,
          'Check the transforms that change them.',
        );
      }
    }
  }

  private layoutOf(schema: StructSchema): string {
    return new SchemaPrinter(false).record(schema, '');
  }

  private field({ name, schema }: Field, namespace: string, names: NameScope): string {
    names.claim(name, plainName(name));
    return object({
      name: json(plainName(name)),
      type: this.type(schema, namespace),
      default: defaultOf(schema) ?? (schema.optional ? 'null' : undefined),
    });
  }

  private metadata(schema: Schema): Members {
    if (!this.withMetadata) return {};
    const { doc, version, parameters = {}, name, type } = schema;
    return {
      'connect.doc': json(doc),
      'connect.version': json(version),
      'connect.parameters': Object.keys(parameters).length > 0 ? json(parameters) : undefined,
      'connect.default': defaultOf(schema),
      'connect.name': json(name),
      'connect.type': type === 'int8' || type === 'int16' ? json(type) : undefined,
    };
  }
}

function entryOf({ keys, values }: MapSchema): StructSchema {
  const fields = [
    { name: 'key', schema: keys },
    { name: 'value', schema: values },
  ];
  return { type: 'struct', optional: false, name: `${CONNECT_NAMESPACE}.MapEntry`, fields };
}

/** Undefined if there is none, or Avro cannot state it. */
function defaultOf(schema: Schema): string | undefined {
  const value: Value | undefined = schema.default;
  if (typeof value === 'bigint') return value < 2n ** 63n ? `${value}` : undefined;
  if (Buffer.isBuffer(value)) return json(value.toString('latin1'));
  if (typeof value === 'object') return undefined;
  if (typeof value !== 'number' || !schema.type.startsWith('float')) return json(value);
  return schema.type === 'float32' ? float32Text(value) : float64Text(value);
}

function object(members: Members): string {
  const present = Object.entries(members).filter(([, text]) => text !== undefined);
  return `{${present.map(([name, text]) => `"${name}":${text}`).join()}}`;
}

const MEANINGFUL = [
  'type',
  'name',
  'fields',
  'items',
  'values',
  'logicalType',
  'scale',
  'connect.name',
];

/** Of Connect's names, only those of times change what a value means: they give its unit. */
function withoutPlainNames(member: string, value: unknown): unknown {
  return member === 'connect.name' && !(value as string).includes('.time.') ? undefined : value;
}

/** Whether bytes written under one schema mean the same under the other. */
export function readsAlike(one: string, other: string): boolean {
  const essence = (text: string): string =>
    JSON.stringify(JSON.parse(text, withoutPlainNames), MEANINGFUL).replace(
      /\{"type":("\w+")\}/g,
      '$1',
    );
  return essence(one) === essence(other);
}
