import type { KeyPart, TableDefinition } from './definitions.js';

/**
 * The key that Debezium gives a table's records: the primary key, or else the first unique key
 * that has no nullable column or was declared on its column. Empty if there is none.
 */
export function keyOf(definition: TableDefinition): readonly KeyPart[] {
  const { primaryKey, uniqueKeys, columns } = definition;
  if (primaryKey.length > 0) return primaryKey;
  const isRequired = (part: KeyPart) =>
    columns.some(({ name, nullable }) => name === part.column && !nullable);
  return uniqueKeys.find(({ inline, parts }) => inline || parts.every(isRequired))?.parts ?? [];
}
