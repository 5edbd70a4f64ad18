import { named, oneOf, text } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import type { PrimitiveSchema, Schema, StructSchema, Value } from '../../record/schema.js';
import { DateFormat } from '../common/date-format.js';
import { memoize } from '../../memoize.js';
import { definePartTransform, PREFIX, useDefaults } from '../common/options.js';
import { carriesRow, requireStruct, structOf } from '../common/records.js';
import { basicsOf, converted, fieldReader, membersOf, Shape } from '../common/shape.js';
import { CONNECT_DATE, CONNECT_TIME, CONNECT_TIMESTAMP, DAY_MS } from '../common/time.js';
import { plusMillis, toMillis, UNITS_PER_MS } from '../common/time.js';

const options = defineOptions({
  title: 'Transform `TimestampConverter`',
  prefix: PREFIX,
  options: {
    target: {
      key: 'target.type',
      type: oneOf('string', 'unix', 'Date', 'Time', 'Timestamp'),
      required: true,
      doc: 'What the time becomes.',
    },
    field: { key: 'field', type: text, doc: 'Without it, the whole key or value is the time.' },
    format: {
      key: 'format',
      type: { expected: 'a SimpleDateFormat pattern', parse: (written) => new DateFormat(written) },
      doc: 'How text is read and written, in UTC.',
    },
    unitsPerMs: {
      key: 'unix.precision',
      type: named({ seconds: 1e-3, milliseconds: 1, microseconds: 1e3, nanoseconds: 1e6 }),
      doc: 'The unit of `unix` and of a plain int64, by default milliseconds.',
    },
    useDefaults,
  },
  check: ({ target, format }) =>
    target === 'string' && !format ? ['format is required when target.type is string.'] : [],
});

type Settings = ValuesOf<typeof options>;

const TARGETS: Record<Settings['target'], Omit<PrimitiveSchema, 'optional'>> = {
  string: { type: 'string' },
  unix: { type: 'int64' },
  Date: { type: 'int32', name: CONNECT_DATE, version: 1 },
  Time: { type: 'int32', name: CONNECT_TIME, version: 1 },
  Timestamp: { type: 'int64', name: CONNECT_TIMESTAMP, version: 1 },
};

function reader({ type, name }: Schema, settings: Settings): (value: Value) => number {
  const { format } = settings;
  if (name === CONNECT_DATE || name === 'io.debezium.time.Date') {
    return (days) => Number(days) * DAY_MS;
  }
  if (name === CONNECT_TIME) return Number;
  if (type === 'string' && format) return (value) => format.parse(value as string);
  if (type === 'string') throw new Error('the time is text, so format must be set.');
  if (type !== 'int64') throw new Error(`a value of type ${name ?? type} is not a time.`);
  // A logical type knows its own unit; read in another, it would be a different time.
  const own = name === 'io.debezium.time.MicroTime' ? 1e3 : UNITS_PER_MS.get(name);
  const units = own ?? settings.unitsPerMs ?? 1;
  return (count) => {
    const millis = units < 1 ? Number(count) * 1000 : toMillis(count as number, units);
    if (Number.isSafeInteger(millis)) return millis;
    throw new Error('the time is over 285,000 years from 1970; check unix.precision.');
  };
}

function writer({ target, format, unitsPerMs = 1 }: Settings): (millis: number) => Value {
  if (target === 'string') return (millis) => format!.format(millis);
  if (target === 'Date') return (millis) => Math.floor(millis / DAY_MS);
  if (target === 'Time') return (millis) => millis - Math.floor(millis / DAY_MS) * DAY_MS;
  if (target === 'Timestamp') return (millis) => millis;
  if (unitsPerMs < 1) return (millis) => Math.trunc(millis / 1000) + 0;
  return (millis) => plusMillis(0, millis, unitsPerMs);
}

export default definePartTransform({
  options,
  create(settings, { part }) {
    const { field, target, useDefaults } = settings;
    const write = writer(settings);
    const conversionOf = memoize((from: Schema) => {
      const read = reader(from, settings);
      const schema: Schema = { ...TARGETS[target], optional: from.optional };
      return { schema, convert: (value: Value) => write(read(value)) };
    });
    const shapeFor = memoize((input: StructSchema) => {
      const members = membersOf(input, useDefaults).map((member, index) => {
        if (member.name !== field) return member;
        const { schema, convert } = conversionOf(member.schema);
        return converted(member, fieldReader(member, index, useDefaults), schema, convert);
      });
      return new Shape(basicsOf(input, input.optional), members);
    });
    return {
      apply(record) {
        const from = part.schemaOf(record);
        if (!from) return record;
        if (field !== undefined) {
          const shape = shapeFor(requireStruct(from, `the ${part.name}`));
          const input = structOf(part, record);
          return part.replace(record, shape.schema, input && shape.view(input, record));
        }
        if (from.type === 'struct' && !carriesRow(record)) return record;
        const { schema, convert } = conversionOf(from);
        const value = part.of(record);
        return part.replace(record, schema, value === null ? null : convert(value));
      },
    };
  },
});
