import { verbatim } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import { required, type Field, type Value } from '../../record/schema.js';
import { conversion } from '../common/conversions.js';
import { decimalBytes, isDecimal } from '../../record/decimal.js';
import { definePartTransform, names, PREFIX, useDefaults } from '../common/options.js';
import { hider, refuseNearMisses } from '../common/privacy.js';
import { converted, fieldReader, membersOf, Shape } from '../common/shape.js';

const options = defineOptions({
  title: 'Transform `MaskField`',
  prefix: PREFIX,
  options: {
    fields: { key: 'fields', type: names, required: true, doc: 'Fields to mask; NULL stays NULL.' },
    replacement: {
      key: 'replacement',
      type: verbatim,
      doc: 'Stands for each text or number; without it, zero, false or an empty value does.',
    },
    useDefaults,
  },
});

export default definePartTransform({
  options,
  create: ({ fields, replacement, useDefaults }, { part }) => ({
    hidesKeys: true,
    apply: hider(part, (schema) => {
      refuseNearMisses(schema, fields);
      const members = membersOf(schema, useDefaults).map((member, index) => {
        if (!fields.includes(member.name)) return member;
        const mask = replacement === undefined ? emptyValue(member) : parse(member, replacement);
        return converted(
          member,
          fieldReader(member, index, useDefaults),
          member.schema,
          () => mask,
        );
      });
      const hidden = schema.fields.filter(({ name }) => fields.includes(name));
      return { shape: new Shape(schema, members), hidden };
    }),
  }),
});

function emptyValue({ name, schema }: Field): Value {
  if (isDecimal(schema)) return Buffer.alloc(1);
  if (schema.type === 'struct') {
    throw new Error(`${name} is a struct, which cannot be masked. Drop it with ReplaceField.`);
  }
  const empty: Record<string, Value> = {
    string: '',
    boolean: false,
    bytes: Buffer.alloc(0),
    array: [],
    map: new Map(),
  };
  return empty[schema.type] ?? 0;
}

function parse({ name, schema }: Field, replacement: string): Value {
  const { type } = schema;
  const problem = `the replacement is no value for ${name}, which is of type ${schema.name ?? type}.`;
  const decimal = isDecimal(schema) && decimalBytes(schema, replacement);
  if (decimal) return decimal;
  if (type === 'struct' || type === 'array' || type === 'map' || type === 'bytes') {
    throw new Error(problem);
  }
  try {
    return conversion(required('string'), type)(replacement);
  } catch (cause) {
    throw new Error(problem, { cause });
  }
}
