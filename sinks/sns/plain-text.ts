import { DECIMAL_NAME, decimalText, readField } from '../../src/index.js';
import type { Schema, Struct, Value } from '../../src/index.js';

/**
 * A value as Java prints it, such as `Struct{id=1}`. Bytes are in base64, where Java prints an
 * address that differs each time.
 */
export function plainText(schema: Schema, value: Value): string {
  if (value === null) return 'null';
  switch (schema.type) {
    case 'struct': {
      const fields = schema.fields.flatMap((field, index) => {
        const member = readField(value as Struct, index);
        return member === null ? [] : `${field.name}=${plainText(field.schema, member)}`;
      });
      return `Struct{${fields.join(',')}}`;
    }
    case 'array':
      return `[${(value as Value[]).map((item) => plainText(schema.items, item)).join(', ')}]`;
    case 'map': {
      const pairs = [...(value as ReadonlyMap<Value, Value>)].map(
        ([key, item]) => `${plainText(schema.keys, key)}=${plainText(schema.values, item)}`,
      );
      return `{${pairs.join(', ')}}`;
    }
    case 'bytes':
      if (schema.name === DECIMAL_NAME) return decimalText(schema, value as Buffer);
      return (value as Buffer).toString('base64');
    default:
      return String(value as string | number | bigint | boolean);
  }
}
