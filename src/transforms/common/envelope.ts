import { fieldIndex, type Schema, type Struct, type StructSchema } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import { memoize } from '../../memoize.js';

/** Where an envelope has its two images of a row. */
interface Images {
  readonly envelope: StructSchema;
  readonly row: StructSchema;
  readonly before: number;
  readonly after: number;
}

/** Undefined unless it is an envelope. A flattened one keeps the name, but is none. */
export const imagesOf = memoize((envelope: Schema): Images | undefined => {
  if (envelope.type !== 'struct' || !envelope.name?.endsWith('.Envelope')) return undefined;
  const [before, after] = [fieldIndex(envelope, 'before'), fieldIndex(envelope, 'after')];
  const row = envelope.fields[after < 0 ? before : after]?.schema;
  return row?.type === 'struct' ? { envelope, row, before, after } : undefined;
});

/** Null also if an earlier transform has dropped that image. */
export function readImage(envelope: Struct, index: number): Struct | null {
  return index < 0 ? null : (readField(envelope, index) as Struct | null);
}
