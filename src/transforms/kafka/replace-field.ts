import { defineOptions } from '../../config/option.js';
import { definePartTransform, names, PREFIX, tuples, useDefaults } from '../common/options.js';
import { hider, refuseNearMisses } from '../common/privacy.js';
import { basicsOf, lineageOf, membersOf, Shape } from '../common/shape.js';

const options = defineOptions({
  title: 'Transform `ReplaceField`',
  prefix: PREFIX,
  options: {
    exclude: { key: 'exclude', aliases: ['blacklist'], type: names, doc: 'Fields to drop.' },
    include: {
      key: 'include',
      aliases: ['whitelist'],
      type: names,
      doc: 'The only fields to keep; `exclude` wins.',
    },
    renames: {
      key: 'renames',
      type: tuples('old:new', (from, to) => (from && to ? ([from, to] as const) : undefined)),
      doc: 'Fields to rename.',
    },
    useDefaults,
  },
});

export default definePartTransform({
  options,
  create({ exclude = [], include = [], renames, useDefaults }, { part }) {
    const newNames = new Map(renames);
    const keeps = ({ name }: { name: string }): boolean =>
      !exclude.includes(name) && (include.length === 0 || include.includes(name));
    return {
      hidesKeys: exclude.length + include.length > 0,
      apply: hider(part, (schema) => {
        refuseNearMisses(schema, exclude);
        const members = membersOf(schema, useDefaults)
          .filter(keeps)
          .map((member) => ({
            ...member,
            name: newNames.get(member.name) ?? member.name,
            lineage: lineageOf(member),
          }));
        const hidden = schema.fields.filter((field) => !keeps(field));
        return { shape: new Shape(basicsOf(schema), members), hidden };
      }),
    };
  },
});
