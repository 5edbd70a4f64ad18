import { defineOptions } from '../../config/option.js';
import type { Header } from '../../record/change-record.js';
import type { StructSchema } from '../../record/schema.js';
import { checkPairs, headerPairs } from '../common/header-pairs.js';
import { memoize } from '../../memoize.js';
import { PREFIX } from '../common/options.js';
import { requireStruct, structOf, VALUE, withoutHeaders } from '../common/records.js';
import { basicsOf, type Member, membersOf, nested, Shape } from '../common/shape.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `HeaderToValue`',
  prefix: PREFIX,
  options: headerPairs,
  check: checkPairs,
});

const NEW_STRUCT: StructSchema = { type: 'struct', fields: [], optional: true };

type Entry = Pick<Header, 'name' | 'schema'> & { readonly path: readonly string[] };

function membersWith(input: StructSchema, entries: readonly Entry[]): Member[] {
  const members = new Map(membersOf(input).map((member) => [member.name, member]));
  for (const { name: header, schema, path } of entries.filter((entry) => entry.path.length === 1)) {
    const name = path[0]!;
    const compute: Member['compute'] = (_, { headers }) =>
      headers.findLast((found) => found.name === header)!.value;
    members.set(name, { name, schema, compute });
  }
  const deeper = entries.filter(({ path }) => path.length > 1);
  for (const name of new Set(deeper.map(({ path }) => path[0]!))) {
    const inside = deeper
      .filter(({ path }) => path[0] === name)
      .map((entry) => ({ ...entry, path: entry.path.slice(1) }));
    const parent = members.get(name);
    const struct = parent ? requireStruct(parent.schema, name) : NEW_STRUCT;
    const shape = new Shape(struct, membersWith(struct, inside));
    members.set(
      name,
      parent?.from === undefined
        ? { name, schema: shape.schema, compute: (outer, record) => shape.view(outer, record) }
        : nested(parent, parent.from, shape),
    );
  }
  return [...members.values()];
}

export default defineTransform({
  options,
  create({ fields, headers, operation }) {
    /** One for each set of headers that has come with the schema. */
    const variantsOf = memoize((_schema: StructSchema): { entries: Entry[]; shape: Shape }[] => []);
    const shapeFor = (input: StructSchema, found: readonly Header[]): Shape => {
      const variants = variantsOf(input);
      const isFound = ({ name, schema }: Entry, at: number): boolean =>
        name === found[at]!.name && schema === found[at]!.schema;
      const known = variants.find(
        ({ entries }) => entries.length === found.length && entries.every(isFound),
      );
      if (known) return known.shape;
      const pathOf = (name: string): string[] => fields[headers.indexOf(name)]!.split('.');
      const entries = found.map(({ name, schema }) => ({ name, schema, path: pathOf(name) }));
      const shape = new Shape(basicsOf(input), membersWith(input, entries));
      if (variants.push({ entries, shape }) > 64) variants.shift();
      return shape;
    };
    return {
      apply(record) {
        const input = structOf(VALUE, record);
        const found = record.headers.filter(({ name }) => headers.includes(name));
        if (!input || found.length === 0) return record;
        const shape = shapeFor(input.schema, found);
        const output = VALUE.replace(record, shape.schema, shape.view(input, record));
        return operation === 'move' ? withoutHeaders(output, headers) : output;
      },
    };
  },
});
