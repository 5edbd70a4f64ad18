// Schemas that are inferred from data. Encoders are cached by a schema's identity, so equal
// schemas must be the same object.
import type { ArraySchema, Field, Schema, StructSchema } from '../../record/schema.js';
import type { SchemaTraits } from '../../record/schema.js';
import { BoundedCache, memoize } from './memoize.js';

let count = 0;
const numberOf = memoize((_schema: Schema) => count++);
const structs = new BoundedCache<string, StructSchema>();

type Traits = Pick<SchemaTraits, 'optional' | 'name' | 'version'>;

export function pooledStruct(
  { optional, name, version }: Traits,
  fields: readonly Field[],
): StructSchema {
  let key = `${optional} ${version} ${name?.length} ${name}`;
  for (const field of fields)
    key += ` ${numberOf(field.schema)} ${field.name.length} ${field.name}`;
  return structs.get(key, () => ({ type: 'struct', fields, optional, name, version }));
}

export const pooledArray = memoize((items: Schema): ArraySchema => ({
  type: 'array',
  items,
  optional: true,
}));
