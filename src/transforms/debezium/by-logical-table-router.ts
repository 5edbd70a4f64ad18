import { boolean, text } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import { adjustSchemaName } from '../../record/names.js';
import { required, type Schema, type Struct, type StructSchema } from '../../record/schema.js';
import { imagesOf } from '../common/envelope.js';
import { memoize, memoizeBy } from '../../memoize.js';
import { nameAdjustment, pattern, PREFIX } from '../common/options.js';
import { copyOf, KEY, structOf } from '../common/records.js';
import { replacementProblems, replacer } from '../common/replacement.js';
import { membersOf, nested, Shape } from '../common/shape.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `ByLogicalTableRouter`',
  prefix: PREFIX,
  options: {
    regex: { key: 'topic.regex', type: pattern, required: true, doc: 'The topics to merge.' },
    replacement: { key: 'topic.replacement', type: text, required: true, doc: 'The new topic.' },
    addsKeyField: {
      key: 'key.enforce.uniqueness',
      type: boolean,
      default: 'true',
      doc: 'Adds the old topic to the key, so that rows of different tables stay apart.',
    },
    keyField: {
      key: 'key.field.name',
      type: text,
      default: '__dbz__physicalTableIdentifier',
      doc: 'The name of that field.',
    },
    keyRegex: { key: 'key.field.regex', type: pattern, doc: 'Matches the old topic.' },
    keyReplacement: {
      key: 'key.field.replacement',
      type: text,
      doc: 'What the field holds if it matches.',
    },
    adjust: {
      key: 'schema.name.adjustment.mode',
      ...nameAdjustment,
      doc: 'Makes the new schema names valid in Avro.',
    },
  },
  ignored: ['logical.table.cache.size'],
  check({ regex, replacement, keyRegex, keyReplacement }) {
    const problems = replacementProblems('topic.replacement', regex, replacement);
    if (!keyRegex) return problems;
    if (!keyReplacement) return [...problems, 'key.field.regex needs key.field.replacement.'];
    return [...problems, ...replacementProblems('key.field.replacement', keyRegex, keyReplacement)];
  },
});

function routeOf(oldTopic: string, topic: string, settings: ValuesOf<typeof options>) {
  const { addsKeyField, keyField, keyRegex, keyReplacement, adjust } = settings;
  const renamed = (schema: StructSchema, part: string) => ({
    ...schema,
    name: adjustSchemaName(`${topic}.${part}`, adjust),
  });
  const identifier = (keyRegex && replacer(keyRegex, keyReplacement!)(oldTopic)) || oldTopic;
  const added = { name: keyField, schema: required('string'), constant: identifier };
  return {
    topic,
    keyShape: memoize(
      (key: StructSchema) =>
        new Shape(renamed(key, 'Key'), [...membersOf(key), ...(addsKeyField ? [added] : [])]),
    ),
    valueShape: memoize((schema: Schema) => {
      const images = imagesOf(schema);
      if (!images) return undefined;
      const row = new Shape(renamed(images.row, 'Value'), membersOf(images.row));
      const members = membersOf(images.envelope).map((member, index) =>
        index === images.before || index === images.after ? nested(member, index, row) : member,
      );
      return new Shape(renamed(images.envelope, 'Envelope'), members);
    }),
  };
}

export default defineTransform({
  options,
  create(settings) {
    const rename = replacer(settings.regex, settings.replacement);
    const routeFor = memoizeBy((oldTopic: string) => {
      const topic = rename(oldTopic);
      return topic ? routeOf(oldTopic, topic, settings) : false;
    });
    return {
      apply(record) {
        const route = routeFor(record.topic);
        if (!route) return record;
        const output = copyOf(record);
        output.topic = route.topic;
        const key = structOf(KEY, record);
        if (key) {
          const shape = route.keyShape(key.schema);
          output.keySchema = shape.schema;
          output.key = shape.view(key, record);
        }
        const shape = record.value === null ? undefined : route.valueShape(record.valueSchema!);
        if (shape) {
          output.valueSchema = shape.schema;
          output.value = shape.view(record.value as Struct, record);
        }
        return output;
      },
    };
  },
});
