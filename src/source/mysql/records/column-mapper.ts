import type { Field, Value } from '../../../record/schema.js';
import { decompressing } from '../columns/binary.js';
import type { ColumnCodec, ReadUnrepresentable, Wire } from '../columns/codec.js';
import type { Decode } from '../columns/decode.js';
import { standardCodec } from '../columns/index.js';
import type { ValueOptions } from '../columns/options.js';
import { catchValue } from '../../../record/values.js';
import type { Filter } from '../filter.js';
import type { ColumnDefinition, TableDefinition } from '../schema/definitions.js';
import { keyOf } from '../schema/keys.js';

/** One column as one field of a key or of a row. */
export interface MappedField extends Field {
  /** Its index in the table's definition. */
  readonly column: number;
  decoder(wire: Wire): Decode;
  readonly unrepresentable?: (wire: Wire) => ReadUnrepresentable;
  /** Sent for NULL. */
  readonly whenNull: Value;
  /** Sent if a row image leaves the column out. Undefined if nothing can stand for it. */
  readonly whenAbsent: Value | undefined;
}

export interface MappedFields {
  readonly key: readonly MappedField[];
  readonly row: readonly MappedField[];
  /** A key column is hashed, or left out of the row. */
  readonly hasSecretKey: boolean;
}

/** Decides which columns become which fields. */
export class ColumnMapper {
  constructor(
    private readonly filter: Filter,
    private readonly options: ValueOptions,
    private readonly includeComments: boolean,
  ) {}

  map(table: TableDefinition): MappedFields {
    const keyColumns = keyOf(table)
      .map((part) => table.columns.findIndex(({ name }) => name === part.column))
      .filter((index) => table.columns[index]!.period !== 'end');
    const rowColumns = table.columns.flatMap(({ name, internal, implicit }, index) =>
      !internal && !implicit && this.filter.capturesColumn(table, name) ? [index] : [],
    );
    const fieldOf = (index: number): MappedField => this.field(table.columns[index]!, index);
    return {
      key: keyColumns.map((index) => ({ ...fieldOf(index), whenAbsent: undefined })),
      row: rowColumns.map(fieldOf),
      hasSecretKey: keyColumns.some((index) => !rowColumns.includes(index)),
    };
  }

  private field(column: ColumnDefinition, index: number): MappedField {
    const codec = standardCodec(column, this.options);
    const defaultValue = defaultOf(column, codec);
    const schema = {
      ...codec.schema,
      optional: column.nullable || codec.schema.optional,
      ...(this.includeComments && column.comment !== undefined && { doc: column.comment }),
      ...(defaultValue !== null && { default: defaultValue }),
    };
    return {
      name: column.name,
      schema,
      column: index,
      decoder(wire) {
        const decode = codec.decoder(wire);
        return column.compressed && wire !== 'snapshot' ? decompressing(decode) : decode;
      },
      unrepresentable: codec.unrepresentable,
      whenNull: null,
      whenAbsent: this.placeholder(column, codec),
    };
  }

  private placeholder({ type }: ColumnDefinition, codec: ColumnCodec): Value | undefined {
    const { unavailableValue } = this.options;
    const bytes = unavailableValue.startsWith('hex:')
      ? Buffer.from(unavailableValue.slice(4), 'hex')
      : Buffer.from(unavailableValue);
    if (type.endsWith('text')) return bytes.toString();
    if (!type.endsWith('blob')) return undefined;
    return catchValue((writer) => codec.decoder('snapshot')(bytes, 0, bytes.length, writer));
  }
}

function defaultOf(column: ColumnDefinition, codec: ColumnCodec): Value {
  try {
    return (column.default && codec.defaultValue?.(column.default)) ?? null;
  } catch {
    // A default that the chosen mode cannot carry matters only once a row holds it.
    return null;
  }
}
