import { isDeepStrictEqual } from 'node:util';
import { text } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import { arraySchema, optional } from '../../record/schema.js';
import type { Schema, Struct, Value } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import { toPlain } from '../../record/plain.js';
import { imagesOf, readImage } from '../common/envelope.js';
import { PREFIX } from '../common/options.js';
import { withHeaders } from '../common/records.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `ExtractChangedRecordState`',
  prefix: PREFIX,
  options: {
    changed: {
      key: 'header.changed.name',
      type: text,
      doc: 'A header for the names of the columns that an update changed.',
    },
    unchanged: { key: 'header.unchanged.name', type: text, doc: 'One for the names of the rest.' },
  },
});

function isSame(schema: Schema, was: Value, is: Value): boolean {
  if (typeof was !== 'object') return was === is;
  return isDeepStrictEqual(toPlain(schema, was), toPlain(schema, is));
}

export default defineTransform({
  options,
  create({ changed, unchanged }) {
    const wanted = [changed, unchanged].flatMap((name, list) =>
      name
        ? [{ name, list, schema: arraySchema(optional('string'), { optional: true, name }) }]
        : [],
    );
    return {
      apply(record) {
        const images = record.value === null ? undefined : imagesOf(record.valueSchema!);
        if (!images) return record;
        const before = readImage(record.value as Struct, images.before);
        const after = readImage(record.value as Struct, images.after);
        const lists: [string[], string[]] = [[], []];
        if (before && after) {
          images.row.fields.forEach(({ name, schema }, index) => {
            const same = isSame(schema, readField(before, index), readField(after, index));
            lists[same ? 1 : 0].push(name);
          });
        }
        const added = wanted.map(({ name, schema, list }) => ({
          name,
          schema,
          value: lists[list]!,
        }));
        return withHeaders(record, record.headers.concat(added));
      },
    };
  },
});
