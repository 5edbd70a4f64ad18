import { ByteWriter, Fragment } from '../bytes/byte-writer.js';
import type { Struct } from '../record/schema.js';

/** A struct's bytes in a binary format: those of its fixed fields, and between them the others. */
export interface StructPlan<Field> {
  readonly steps: readonly Step<Field>[];
  readonly end: Fragment | undefined;
}

interface Step<Field> {
  readonly before: Fragment | undefined;
  readonly index: number;
  readonly field: Field;
}

/** `writeFixed` writes one of the struct's fields to whatever `writer.out` is. */
export function planStruct<Field>(
  writer: { out: ByteWriter },
  struct: Struct,
  fields: readonly Field[],
  writeFixed: (field: Field, index: number) => void,
): StructPlan<Field> {
  const { out } = writer;
  const fixed = (writer.out = new ByteWriter());
  const take = (): Fragment | undefined => {
    const bytes = fixed.copy();
    fixed.clear();
    return bytes.length > 0 ? new Fragment(bytes) : undefined;
  };
  try {
    const steps: Step<Field>[] = [];
    fields.forEach((field, index) => {
      if (struct.fixedFields?.[index]) writeFixed(field, index);
      else steps.push({ before: take(), index, field });
    });
    return { steps, end: take() };
  } finally {
    writer.out = out;
  }
}
