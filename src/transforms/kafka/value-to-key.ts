import { defineOptions } from '../../config/option.js';
import { fieldIndex, type Struct, type StructSchema } from '../../record/schema.js';
import { memoize } from '../../memoize.js';
import { names, PREFIX, useDefaults } from '../common/options.js';
import { carriesRow, KEY, noSuchField, structOf, VALUE } from '../common/records.js';
import { membersOf, Shape } from '../common/shape.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `ValueToKey`',
  prefix: PREFIX,
  options: {
    fields: { key: 'fields', type: names, required: true, doc: 'The fields of the new key.' },
    useDefaults,
  },
});

export default defineTransform({
  options,
  create({ fields, useDefaults }) {
    /** Or the name of a field that is missing. */
    const shapeFor = memoize((schema: StructSchema) => {
      const members = membersOf(schema, useDefaults);
      const chosen = (name: string) => members[fieldIndex(schema, name)]!;
      const missing = fields.find((name) => fieldIndex(schema, name) < 0);
      return missing ?? new Shape({ optional: false }, fields.map(chosen));
    });
    return {
      apply(record) {
        const value = structOf(VALUE, record);
        // A delete must get the key that its row had, and only the old key can still tell it.
        const input =
          value ?? (record.keySchema?.type === 'struct' ? (record.key as Struct) : null);
        const shape = input ? shapeFor(input.schema) : fields[0]!;
        if (shape instanceof Shape) {
          return KEY.replace(record, shape.schema, shape.view(input!, record));
        }
        if (!carriesRow(record)) return record;
        if (value) throw noSuchField(shape, 'the value');
        throw new Error(
          `a delete has no value to take ${shape} from. Give ExtractNewRecordState ` +
            'delete.tombstone.handling.mode=rewrite, or use debezium.source.message.key.columns.',
        );
      },
    };
  },
});
