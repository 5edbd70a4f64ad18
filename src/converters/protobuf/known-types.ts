// The messages of Google's and Confluent's that stand for Connect's logical and nullable types.
import { required, structSchema, type Schema, type Value } from '../../record/schema.js';
import type { PrimitiveType, Struct, StructSchema } from '../../record/schema.js';
import { PlainStruct } from '../../record/values.js';

export interface KnownType {
  readonly name: string;
  readonly schema: StructSchema;
  /** From a value that is not null. */
  convert(value: Value): Struct;
}

const int32 = required('int32');

function known(
  name: string,
  fields: Record<string, Schema>,
  parts: (value: Value) => Value[],
): KnownType {
  const schema = structSchema(fields);
  return { name, schema, convert: (value) => new PlainStruct(schema, parts(value)) };
}

const LOGICAL_TYPES: Record<string, KnownType | undefined> = {
  'org.apache.kafka.connect.data.Date': known(
    'google.type.Date',
    { year: int32, month: int32, day: int32 },
    (days) => {
      const date = new Date(Number(days) * 86_400_000);
      return [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
    },
  ),
  'org.apache.kafka.connect.data.Time': known(
    'google.type.TimeOfDay',
    { hours: int32, minutes: int32, seconds: int32, nanos: int32 },
    (millis) => {
      const time = new Date(Number(millis));
      const nanos = time.getUTCMilliseconds() * 1e6;
      return [time.getUTCHours(), time.getUTCMinutes(), time.getUTCSeconds(), nanos];
    },
  ),
  'org.apache.kafka.connect.data.Timestamp': known(
    'google.protobuf.Timestamp',
    { seconds: required('int64'), nanos: int32 },
    (millis) => {
      const seconds = Math.floor(Number(millis) / 1000);
      return [seconds, (Number(millis) - seconds * 1000) * 1e6];
    },
  ),
};

export const SCALARS: Record<PrimitiveType, string> = {
  int8: 'int32',
  int16: 'int32',
  int32: 'int32',
  int64: 'int64',
  float32: 'float',
  float64: 'double',
  boolean: 'bool',
  string: 'string',
  bytes: 'bytes',
};

export function logicalTypeOf({ name = '' }: Schema): KnownType | undefined {
  return LOGICAL_TYPES[name];
}

export function wrapperOf(type: PrimitiveType): KnownType {
  const name = SCALARS[type].replace(/^./, (letter) => letter.toUpperCase());
  return known(`google.protobuf.${name}Value`, { value: required(type) }, (value) => [value]);
}
