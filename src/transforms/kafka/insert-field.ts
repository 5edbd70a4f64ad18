import { matching, text, verbatim } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { PrimitiveType, StructSchema } from '../../record/schema.js';
import { memoize } from '../../memoize.js';
import { definePartTransform, PREFIX, useDefaults } from '../common/options.js';
import { basicsOf, type Member, membersOf, reshape, Shape } from '../common/shape.js';
import { CONNECT_TIMESTAMP } from '../common/time.js';

const options = defineOptions({
  title: 'Transform `InsertField`',
  prefix: PREFIX,
  options: {
    staticField: {
      key: 'static.field',
      type: text,
      doc: 'A field for `static.value`. A `!` after any name here makes the field required.',
    },
    staticValue: { key: 'static.value', type: verbatim, keepEmpty: true, doc: 'Its text.' },
    topicField: { key: 'topic.field', type: text, doc: 'A field for the topic.' },
    partitionField: {
      key: 'partition.field',
      type: text,
      doc: 'A field for the partition, which is null unless a transform has chosen one.',
    },
    timestampField: {
      key: 'timestamp.field',
      type: matching(/[^!]$/, 'the name of an optional field'),
      doc: "A field for the record's timestamp, which is null because only the sink sets one.",
    },
    useDefaults,
  },
  refused: { 'offset.field': 'A record has no offset before it is sent. Remove the key.' },
  check: ({ staticField, staticValue, topicField, partitionField, timestampField }) => {
    if ((staticField === undefined) !== (staticValue === undefined)) {
      return ['static.field and static.value must be set together.'];
    }
    return (staticField ?? topicField ?? partitionField ?? timestampField)
      ? []
      : ['name a field to insert, such as static.field.'];
  },
});

function inserted(
  written: string | undefined,
  type: PrimitiveType,
  source: Pick<Member, 'constant' | 'compute'>,
  traits = {},
): Member[] {
  if (written === undefined) return [];
  const schema = { type, optional: !written.endsWith('!'), ...traits };
  return [{ name: written.replace(/[!?]$/, ''), schema, ...source }];
}

export default definePartTransform({
  options,
  create(values, { part }) {
    const timestamp = { name: CONNECT_TIMESTAMP, version: 1 };
    const added = [
      ...inserted(values.topicField, 'string', { compute: (_, { topic }) => topic }),
      ...inserted(values.partitionField, 'int32', {
        compute(_, { partition }) {
          if (partition !== null || !values.partitionField!.endsWith('!')) return partition;
          throw new Error('no partition has been chosen, so partition.field must be optional.');
        },
      }),
      ...inserted(values.timestampField, 'int64', { constant: null }, timestamp),
      ...inserted(values.staticField, 'string', { constant: values.staticValue }),
    ];
    const shapeFor = memoize(
      (schema: StructSchema) =>
        new Shape(basicsOf(schema), [...membersOf(schema, values.useDefaults), ...added]),
    );
    return { apply: (record) => reshape(part, record, shapeFor) };
  },
});
