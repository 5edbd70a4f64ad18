import type { ChangeRecord } from '../record/change-record.js';
import type { Schema, Struct, Value } from '../record/schema.js';
import { PlainStruct, readField } from '../record/values.js';

/** What a value costs beside its text or bytes. */
const VALUE_OVERHEAD = 8;

/**
 * A copy that pins no network buffer, and roughly its size: a record that waits for a sink must
 * count against the queue's limit like a message's bytes.
 */
export function detach(record: ChangeRecord): { record: ChangeRecord; size: number } {
  let size = 0;
  const copy = (schema: Schema | null, value: Value): Value => {
    size += VALUE_OVERHEAD;
    if (schema === null || value === null) return null;
    switch (schema.type) {
      case 'struct': {
        const struct = value as Struct;
        const { fields } = struct.schema;
        const values = fields.map((field, index) => copy(field.schema, readField(struct, index)));
        return new PlainStruct(struct.schema, values);
      }
      case 'array':
        return (value as readonly Value[]).map((item) => copy(schema.items, item));
      case 'map':
        return new Map(
          Array.from(value as ReadonlyMap<Value, Value>, ([key, item]) => [
            copy(schema.keys, key),
            copy(schema.values, item),
          ]),
        );
      case 'string':
      case 'bytes':
        size += (value as string | Buffer).length;
        return value;
      default:
        return value;
    }
  };
  const { kind, origin, topic, partition, keySchema, valueSchema } = record;
  const id = record.id.toString();
  const key = copy(keySchema, record.key);
  const value = copy(valueSchema, record.value);
  const headers = record.headers.map((item) => ({ ...item, value: copy(item.schema, item.value) }));
  return {
    record: { kind, origin, id, topic, partition, keySchema, key, valueSchema, value, headers },
    size,
  };
}
