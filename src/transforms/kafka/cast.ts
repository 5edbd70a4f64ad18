import { oneOf } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { Schema, StructSchema } from '../../record/schema.js';
import { type CastType, conversion } from '../common/conversions.js';
import { memoize } from '../../memoize.js';
import { definePartTransform, PREFIX, tuples, useDefaults } from '../common/options.js';
import { carriesRow } from '../common/records.js';
import { basicsOf, converted, fieldReader, membersOf, reshape, Shape } from '../common/shape.js';

const castType = oneOf<CastType>(
  'int8',
  'int16',
  'int32',
  'int64',
  'float32',
  'float64',
  'boolean',
  'string',
);

const options = defineOptions({
  title: 'Transform `Cast`',
  prefix: PREFIX,
  options: {
    spec: {
      key: 'spec',
      type: tuples(`field:type, the type being ${castType.expected}`, (first, second) => {
        const type = castType.parse(second ?? first!);
        return type && ([second && first, type] as const);
      }),
      required: true,
      doc: 'The fields to cast; or one type alone, for a key or value that is not a struct.',
    },
    useDefaults,
  },
  check: ({ spec }) =>
    spec.length > 1 && spec.some(([field]) => field === undefined)
      ? ['spec must be either one type, or field:type throughout.']
      : [],
});

function cast(from: Schema, type: CastType, what: string) {
  try {
    const convert = conversion(from, type);
    const fallback = from.default ?? null;
    const schema: Schema = {
      type,
      optional: from.optional,
      ...(fallback !== null && { default: convert(fallback) }),
    };
    return { schema, convert };
  } catch (cause) {
    throw new Error(`in ${what} or its default, ${(cause as Error).message}`, { cause });
  }
}

export default definePartTransform({
  options,
  create({ spec, useDefaults }, { part }) {
    const types = new Map(spec);
    const wholeType = types.get(undefined);
    const wholeCast = memoize((schema: Schema) => cast(schema, wholeType!, `the ${part.name}`));
    const shapeFor = memoize((input: StructSchema) => {
      const members = membersOf(input, useDefaults).map((member, index) => {
        const type = types.get(member.name);
        if (!type) return member;
        const { schema, convert } = cast(member.schema, type, `field ${member.name}`);
        return converted(member, fieldReader(member, index, useDefaults), schema, convert);
      });
      return new Shape(basicsOf(input, input.optional), members);
    });
    return {
      apply(record) {
        if (!wholeType) return reshape(part, record, shapeFor);
        const value = part.of(record);
        if (value === null) return record;
        const from = part.schemaOf(record)!;
        if (from.type === 'struct' && !carriesRow(record)) return record;
        const { schema, convert } = wholeCast(from);
        return part.replace(record, schema, convert(value));
      },
    };
  },
});
