// A field of a record as a column, in terms that both dialects share.
import { DECIMAL_NAME, decimalText, FatalError, fieldIndex, readField } from '../../src/index.js';
import type { Field, Schema, Struct, Value } from '../../src/index.js';

export type ColumnKind =
  | 'boolean'
  | 'int16'
  | 'int32'
  | 'int64'
  | 'decimal'
  | 'float32'
  | 'float64'
  | 'text'
  | 'json'
  | 'uuid'
  | 'bytes'
  | 'bits'
  | 'date'
  | 'duration'
  | 'datetime'
  | 'instant'
  | 'geometry'
  | 'vector';

/** What is bound to a statement. Exact numbers and all temporal values are text. */
export type Cell = null | boolean | number | string | Buffer;

export interface Column {
  readonly name: string;
  readonly kind: ColumnKind;
  /** The digits of a decimal, or the bits of a bit string. */
  readonly precision: number;
  readonly scale: number;
  /**
   * For a value that is not null. Bits are `0` and `1`; a geometry is its SRID and then WKB.
   * Undefined for a large value that a NOBLOB row image left out.
   */
  readonly cell: (value: Value) => Cell | undefined;
}

type Mapping = readonly [ColumnKind, (value: never, schema: Schema) => Cell];

const UNAVAILABLE = '__debezium_unavailable_value';
const UNAVAILABLE_BYTES = Buffer.from(UNAVAILABLE);

const same = (value: Cell): Cell => value;
const withoutZone = (iso: string): string => iso.replace('T', ' ').replace(/Z$/, '');

const PRIMITIVES: Partial<Record<Schema['type'], Mapping>> = {
  boolean: ['boolean', same],
  int8: ['int16', same],
  int16: ['int16', same],
  int32: ['int32', same],
  int64: ['int64', String],
  float32: ['float32', same],
  float64: ['float64', same],
  string: ['text', same],
  bytes: ['bytes', same],
};

const DATE: Mapping = [
  'date',
  (days: number) => new Date(days * 86_400_000).toISOString().slice(0, 10),
];
const GEOMETRY: Mapping = ['geometry', geometryBytes];

const LOGICAL_TYPES = new Map<string | undefined, Mapping>([
  [DECIMAL_NAME, ['decimal', (bytes: Buffer, schema) => decimalText(schema, bytes)]],
  ['org.apache.kafka.connect.data.Date', DATE],
  ['org.apache.kafka.connect.data.Time', duration(1000n)],
  ['org.apache.kafka.connect.data.Timestamp', datetime(1000n)],
  ['io.debezium.time.Date', DATE],
  ['io.debezium.time.MicroTime', duration(1_000_000n)],
  ['io.debezium.time.NanoTime', duration(1_000_000_000n)],
  ['io.debezium.time.Timestamp', datetime(1000n)],
  ['io.debezium.time.MicroTimestamp', datetime(1_000_000n)],
  ['io.debezium.time.NanoTimestamp', datetime(1_000_000_000n)],
  ['io.debezium.time.IsoDate', ['date', withoutZone]],
  ['io.debezium.time.IsoTime', ['duration', withoutZone]],
  ['io.debezium.time.IsoTimestamp', ['datetime', withoutZone]],
  ['io.debezium.time.ZonedTimestamp', ['instant', utcText]],
  ['io.debezium.data.Json', ['json', same]],
  ['io.debezium.data.Uuid', ['uuid', same]],
  ['io.debezium.data.Bits', ['bits', bitString]],
  ['io.debezium.data.FloatVector', ['vector', (items: number[]) => JSON.stringify(items)]],
  ['io.debezium.data.geometry.Geometry', GEOMETRY],
  ['io.debezium.data.geometry.Point', GEOMETRY],
]);

export function columnFor({ name, schema }: Field, topic: string): Column {
  const mapping = LOGICAL_TYPES.get(schema.name) ?? PRIMITIVES[schema.type];
  if (!mapping) {
    throw new FatalError(
      `The field ${name} of ${topic} is a ${schema.name ?? schema.type}, which no column can hold.`,
      'Flatten it with a transform, or list it in debezium.sink.jdbc.field.exclude.list.',
    );
  }
  const [kind, convert] = mapping;
  const { 'connect.decimal.precision': digits, length, scale = 0 } = schema.parameters ?? {};
  const precision = Number(digits ?? length ?? 65);
  return {
    name,
    kind,
    precision,
    scale: Number(scale),
    cell: (value) => (isUnavailable(value, schema) ? undefined : convert(value as never, schema)),
  };
}

/** A transform that makes a schema anew keeps the value, so the usual placeholder is known too. */
function isUnavailable(value: Value, { unavailable }: Schema): boolean {
  if (typeof value === 'string') return value === (unavailable ?? UNAVAILABLE);
  return (
    value instanceof Buffer &&
    value.equals(unavailable instanceof Buffer ? unavailable : UNAVAILABLE_BYTES)
  );
}

function duration(unitsPerSecond: bigint): Mapping {
  const convert = (units: number | bigint): string => {
    const micros = (BigInt(units) * 1_000_000n) / unitsPerSecond;
    const size = Math.abs(Number(micros));
    const clock = new Date(size / 1000).toISOString().slice(13, 19);
    return `${micros < 0n ? '-' : ''}${Math.floor(size / 3.6e9)}${clock}.${sixDigits(size % 1e6)}`;
  };
  return ['duration', convert];
}

function datetime(unitsPerSecond: bigint): Mapping {
  const convert = (units: number | bigint): string => {
    const micros = (BigInt(units) * 1_000_000n) / unitsPerSecond;
    const fraction = ((micros % 1_000_000n) + 1_000_000n) % 1_000_000n;
    return `${secondsText(Number((micros - fraction) / 1000n))}.${sixDigits(fraction)}`;
  };
  return ['datetime', convert];
}

function utcText(iso: string): string {
  const fraction = /\.\d+/.exec(iso)?.[0] ?? '';
  return secondsText(Date.parse(iso.replace(fraction, ''))) + fraction;
}

function secondsText(millis: number): string {
  return new Date(millis).toISOString().slice(0, 19).replace('T', ' ');
}

function sixDigits(value: number | bigint): string {
  return String(value).padStart(6, '0');
}

function bitString(littleEndian: Buffer, { parameters }: Schema): string {
  const bits = BigInt(`0x0${Buffer.from(littleEndian).reverse().toString('hex')}`);
  return bits.toString(2).padStart(Number(parameters?.length), '0');
}

function geometryBytes(geometry: Struct): Buffer {
  const part = (name: string): Value => readField(geometry, fieldIndex(geometry.schema, name));
  const srid = Buffer.alloc(4);
  srid.writeInt32LE(Number(part('srid')));
  return Buffer.concat([srid, part('wkb') as Buffer]);
}
