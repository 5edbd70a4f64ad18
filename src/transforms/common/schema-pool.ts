// Schemas that are inferred from data. Encoders are cached by a schema's identity, so equal
// schemas must be the same object.
import type { ArraySchema, Field, Schema, StructSchema } from '../../record/schema.js';
import type { SchemaTraits } from '../../record/schema.js';
import { memoize } from '../../memoize.js';

const MOST_NODES = 100_000;

/** A schema is at the end of the path that its traits and fields spell. */
interface Node {
  readonly next: Map<unknown, Node>;
  schema?: StructSchema;
}

let root: Node = { next: new Map() };
let nodes = 0;

function follow(node: Node, step: unknown): Node {
  let next = node.next.get(step);
  if (!next) {
    node.next.set(step, (next = { next: new Map() }));
    nodes++;
  }
  return next;
}

export function pooledStruct(
  { optional, name, version }: Pick<SchemaTraits, 'optional' | 'name' | 'version'>,
  fields: readonly Field[],
): StructSchema {
  if (nodes > MOST_NODES) [root, nodes] = [{ next: new Map() }, 0];
  let node = follow(follow(follow(root, optional), version), name);
  for (const field of fields) node = follow(follow(node, field.name), field.schema);
  return (node.schema ??= { type: 'struct', fields, optional, name, version });
}

export const pooledArray = memoize((items: Schema): ArraySchema => ({
  type: 'array',
  items,
  optional: true,
}));
