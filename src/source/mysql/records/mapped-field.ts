import type { Field, Value } from '../../../record/schema.js';
import type { ReadUnrepresentable, Wire } from '../columns/codec.js';
import type { Decode } from '../columns/decode.js';

/** One column as one field of a key or of a row. */
export interface MappedField extends Field {
  /** Its index in the table's definition. */
  readonly column: number;
  readonly decoder: (wire: Wire) => Decode;
  readonly unrepresentable?: (wire: Wire) => ReadUnrepresentable;
  /** Sent for NULL. */
  readonly whenNull: Value;
  /** Sent if a row image leaves the column out. Undefined if nothing can stand for it. */
  readonly whenAbsent: Value | undefined;
  /** Different cells may be sent as the same value. */
  readonly isRedacted: boolean;
}

export interface MappedFields {
  readonly key: readonly MappedField[];
  readonly row: readonly MappedField[];
  /** A key column is hashed, or left out of the row. */
  readonly hasSecretKey: boolean;
}
