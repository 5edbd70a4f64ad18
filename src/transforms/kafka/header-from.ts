import { defineOptions } from '../../config/option.js';
import { fieldIndex, type StructSchema } from '../../record/schema.js';
import { memoize } from '../../memoize.js';
import { definePartTransform, PREFIX, useDefaults } from '../common/options.js';
import { checkPairs, headerPairs } from '../common/header-pairs.js';
import { hider } from '../common/privacy.js';
import { carriesRow, noSuchField, structOf, withHeaders } from '../common/records.js';
import { basicsOf, fieldReader, membersOf, Shape } from '../common/shape.js';

const options = defineOptions({
  title: 'Transform `HeaderFrom`',
  prefix: PREFIX,
  options: { ...headerPairs, useDefaults },
  check: (values) => checkPairs(values),
});

export default definePartTransform({
  options,
  create({ fields, headers, operation, useDefaults }, { part }) {
    /** Or the name of a field that is missing. */
    const sourcesIn = memoize(
      (schema: StructSchema) =>
        fields.find((name) => fieldIndex(schema, name) < 0) ??
        fields.map((name, at) => {
          const index = fieldIndex(schema, name);
          const field = schema.fields[index]!;
          const read = fieldReader(field, index, useDefaults);
          return { name: headers[at]!, schema: field.schema, read };
        }),
    );
    const remove = hider(part, (schema) => {
      const kept = membersOf(schema, useDefaults).filter(({ name }) => !fields.includes(name));
      const hidden = schema.fields.filter(({ name }) => fields.includes(name));
      return { shape: new Shape(basicsOf(schema), kept), hidden };
    });
    return {
      apply(record) {
        const input = structOf(part, record);
        const sources = input ? sourcesIn(input.schema) : [];
        if (typeof sources === 'string') {
          if (!carriesRow(record)) return record;
          throw noSuchField(sources, `the ${part.name}`);
        }
        const added = sources.map(({ name, schema, read }) => ({
          name,
          schema,
          value: read(input!),
        }));
        const rest = operation === 'move' ? remove(record) : record;
        return withHeaders(rest, rest.headers.concat(added));
      },
    };
  },
});
