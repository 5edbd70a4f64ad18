import { oneOf, text } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { Schema, Struct } from '../../record/schema.js';
import { memoize } from '../../memoize.js';
import { definePartTransform, PREFIX, useDefaults } from '../common/options.js';
import { FieldPath } from '../common/path.js';
import { isWithin, keepStored } from '../common/privacy.js';
import { carriesRow, KEY, noSuchField } from '../common/records.js';

const options = defineOptions({
  title: 'Transform `ExtractField`',
  prefix: PREFIX,
  options: {
    field: { key: 'field', type: text, required: true, doc: 'The field that replaces the whole.' },
    syntax: {
      key: 'field.syntax.version',
      type: oneOf('V1', 'V2'),
      default: 'V1',
      doc: 'In V2, dots lead into structs, and backticks quote a name that has dots.',
    },
    useDefaults,
  },
});

export default definePartTransform({
  options,
  create({ field, syntax, useDefaults }, { part }) {
    const steps = [...field.matchAll(/`(.+?)`(?=\.|$)|[^.]+/g)].map(([all, inner]) => inner ?? all);
    const planFor = memoize((schema: Schema) => {
      const path = FieldPath.find(schema, syntax === 'V2' ? steps : [field]);
      return path && { path, isKept: isWithin([path.lineage]) };
    });
    return {
      apply(record) {
        const schema = part.schemaOf(record);
        if (!schema) return part === KEY ? record : keepStored(record, () => false);
        const plan = planFor(schema);
        if (!plan) {
          if (!carriesRow(record)) return record;
          throw noSuchField(field, `the ${part.name}`);
        }
        const { path, isKept } = plan;
        const input = part.of(record) as Struct | null;
        const value = input && (path.read(input) ?? (useDefaults ? path.schema.default : null));
        const output = part.replace(record, path.schema, value ?? null);
        return part === KEY ? output : keepStored(output, isKept);
      },
    };
  },
});
