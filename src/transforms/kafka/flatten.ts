import { verbatim } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { StructSchema } from '../../record/schema.js';
import { memoize } from '../../memoize.js';
import { definePartTransform, PREFIX, useDefaults } from '../common/options.js';
import { FieldPath } from '../common/path.js';
import { basicsOf, type Member, reshape, Shape } from '../common/shape.js';

const options = defineOptions({
  title: 'Transform `Flatten`',
  prefix: PREFIX,
  options: {
    delimiter: {
      key: 'delimiter',
      type: verbatim,
      default: '.',
      keepEmpty: true,
      doc: 'Joins the names of a struct and of its field.',
    },
    useDefaults,
  },
});

function flatten(root: StructSchema, delimiter: string, useDefaults: boolean): Shape {
  const leaves = (struct: StructSchema, parents: string[], isOptional: boolean): Member[] =>
    struct.fields.flatMap(({ name, schema }, index) => {
      const names = [...parents, name];
      const optional = isOptional || schema.optional;
      if (schema.type === 'struct') return leaves(schema, names, optional);
      const path = FieldPath.find(root, names)!;
      let source: Partial<Member> =
        parents.length === 0 ? { from: index } : { pull: (input, to) => path.write(input, to) };
      const fallback = useDefaults ? schema.default : undefined;
      if (fallback !== undefined) source = { compute: (input) => path.read(input) ?? fallback };
      const { lineage } = path;
      return { name: names.join(delimiter), schema: { ...schema, optional }, lineage, ...source };
    });
  return new Shape(basicsOf(root), leaves(root, [], root.optional));
}

export default definePartTransform({
  options,
  create({ delimiter, useDefaults }, { part }) {
    const shapeFor = memoize((schema: StructSchema) => flatten(schema, delimiter, useDefaults));
    return { apply: (record) => reshape(part, record, shapeFor) };
  },
});
