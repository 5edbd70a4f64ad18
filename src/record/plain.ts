import { DECIMAL_NAME, decimalText } from './decimal.js';
import type { Schema, Struct, Value } from './schema.js';
import { readField } from './values.js';

/** A struct becomes an object, and a Decimal its exact text. All else stays as the schema has it. */
export function toPlain(schema: Schema | null, value: Value): unknown {
  if (schema === null || value === null) return null;
  switch (schema.type) {
    case 'array':
      return (value as Value[]).map((item) => toPlain(schema.items, item));
    case 'map':
      return new Map(
        Array.from(value as ReadonlyMap<Value, Value>, ([key, item]) => [
          toPlain(schema.keys, key),
          toPlain(schema.values, item),
        ]),
      );
    case 'struct':
      return Object.fromEntries(
        schema.fields.map((field, index) => [
          field.name,
          toPlain(field.schema, readField(value as Struct, index)),
        ]),
      );
    default:
      return schema.name === DECIMAL_NAME ? decimalText(schema, value as Buffer) : value;
  }
}
