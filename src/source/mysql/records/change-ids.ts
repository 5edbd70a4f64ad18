// Ids that are unique per record, and the same each time that it is read again.
import { hash } from 'node:crypto';
import { JsonWriter } from '../../../converters/json/writer.js';
import type { ChangeId, RecordKind } from '../../../record/change-record.js';
import type { Schema, Struct } from '../../../record/schema.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import type { CapturedTable } from './captured-table.js';
import type { SourceInfo } from './source-info.js';

const json = new JsonWriter({ numericDecimals: false, replaceNullWithDefault: false });

/** A key change makes three records of one row, so the kind is part of the id. */
export class StreamedId implements ChangeId {
  constructor(
    private readonly source: SourceInfo,
    private readonly kind: RecordKind,
  ) {}

  /** The row's place in its event. */
  get row(): number {
    return this.source.row;
  }

  toString(): string {
    return `${this.source.identify()}/${this.kind}`;
  }
}

/** By key, since a resumed snapshot may meet other rows than the first attempt would have. */
export class SnapshotRowId implements ChangeId {
  constructor(
    private readonly source: SourceInfo,
    /** The key, or the whole row if that does not identify it. As sent, so that masks apply. */
    private readonly content: Struct,
    /** Tells equal rows apart where no key does; else 0. */
    private readonly ordinal: number,
  ) {}

  toString(): string {
    const { content, ordinal } = this;
    const { out } = json;
    out.clear();
    json.struct(content);
    const digest = hash('sha256', out.buffer.subarray(0, out.length), 'base64url');
    return `${this.source.identify()}/${digest.slice(0, 22)}${ordinal > 0 ? `/${ordinal}` : ''}`;
  }
}

const DIGITS_IN_A_DOUBLE = 15;
const IN_MILLISECONDS = /^org\.apache\.kafka\.connect\.data\.Time(?:stamp)?$/;

/** Whether the key that is sent has the whole primary key, with every digit. */
export function hasUniqueKey({ definition, fields: { key } }: CapturedTable): boolean {
  const { primaryKey, columns } = definition;
  return (
    primaryKey.length > 0 &&
    primaryKey.every((part) => key.some(({ column }) => columns[column]!.name === part.column)) &&
    !key.some(({ column, schema }) => isRounded(columns[column]!, schema))
  );
}

/** Whether the schema drops digits, so that a key with this column may not identify its row. */
function isRounded({ type, length = 0 }: ColumnDefinition, schema: Schema): boolean {
  if (type === 'decimal') return schema.type === 'float64' && length > DIGITS_IN_A_DOUBLE;
  if (type === 'double') return schema.type === 'float32';
  return length > 3 && IN_MILLISECONDS.test(schema.name ?? '');
}
