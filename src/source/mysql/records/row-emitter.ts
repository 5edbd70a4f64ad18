import type { ChangeId, ChangeRecord, Header, RecordKind } from '../../../record/change-record.js';
import { required, type Struct } from '../../../record/schema.js';
import type { RowTest } from '../row-filter/index.js';
import { binderFor, type Placement, type StoredTextCheck } from './bound-fields.js';
import type { CapturedTable } from './captured-table.js';
import { hasUniqueKey, SnapshotRowId, StreamedId } from './change-ids.js';
import { Envelope, type Clock, type Operation } from './envelope.js';
import { differ } from './row-difference.js';
import { Row, TaggedKey, type Cells, type RowLayout } from './row.js';
import type { SourceInfo } from './source-info.js';

/** Where records go, and what they share. */
export interface RecordOutput {
  readonly records: ChangeRecord[];
  readonly clock: Clock;
  /** Numbers the changes of a transaction, if that is asked for. */
  readonly numbering: { next(table: string): Struct } | undefined;
}

const KINDS: Record<Operation, RecordKind> = {
  r: 'read',
  c: 'create',
  u: 'update',
  d: 'delete',
  t: 'truncate',
};
const STORED_TEXT = required('string');

/** Makes the records for the rows of one table, as one wire lays them out. */
export class RowEmitter {
  /** The table's row filter, if it has one. */
  readonly admits: RowTest | undefined;
  private readonly rowLayout: RowLayout;
  private readonly keyLayout: RowLayout | undefined;
  private readonly storedTextChecks: readonly StoredTextCheck[];
  private readonly keyChecks: readonly StoredTextCheck[];
  /** Worked out at the first row of a snapshot. */
  private hasUniqueKey: boolean | undefined = undefined;
  private rowsRead = 0;

  constructor(
    readonly table: CapturedTable,
    place: Placement,
  ) {
    const { fields, keySchema, rowSchema } = table;
    this.admits = table.context.rowFilters.testFor(table.definition, place);
    const bound = binderFor(place)(fields);
    this.rowLayout = { schema: rowSchema, fields: bound.row };
    this.keyLayout = keySchema ? { schema: keySchema, fields: bound.key } : undefined;
    this.storedTextChecks = bound.rowChecks;
    this.keyChecks = bound.keyChecks;
  }

  /** An image outside the filter is no image, which makes an update a create or a delete. */
  admitted(row: Cells | undefined, before?: Cells): Cells | undefined {
    return row && this.admits?.(row, before) === false ? undefined : row;
  }

  read(row: Cells, source: SourceInfo, out: RecordOutput): void {
    if (!this.admitted(row)) return;
    const { table, rowLayout } = this;
    const key = this.keyOf(row);
    const after = new Row(rowLayout, row);
    const id =
      key && this.isIdentifiedByKey(row)
        ? new SnapshotRowId(source, key, 0)
        : new SnapshotRowId(source, after, ++this.rowsRead);
    const headers = this.withStoredText(table.context.headers, 'after', row);
    emitEnvelope(table, 'r', id, key, null, after, source, headers, out);
  }

  create(row: Cells, source: SourceInfo, out: RecordOutput): void {
    this.emit('c', null, row, source, out);
  }

  update(before: Cells, after: Cells, source: SourceInfo, out: RecordOutput): void {
    const { keyLayout } = this;
    if (keyLayout && differ(keyLayout, before, after)) {
      const { schema } = keyLayout;
      const newKey = { name: '__debezium.newkey', schema, value: this.keyOf(after) };
      const oldKey = { name: '__debezium.oldkey', schema, value: this.keyOf(before) };
      this.delete(before, source, out, newKey);
      this.emit('c', null, after, source, out, oldKey);
    } else if (!this.table.context.options.skipUnchanged || differ(this.rowLayout, before, after)) {
      this.emit('u', before, after, source, out);
    }
  }

  delete(row: Cells, source: SourceInfo, out: RecordOutput, keyHeader?: Header): void {
    const { origin, topic, keySchema, key, headers } = this.emit(
      'd',
      row,
      null,
      source,
      out,
      keyHeader,
    );
    if (!this.table.context.options.tombstones) return;
    out.records.push({
      kind: 'tombstone',
      origin,
      id: new StreamedId(source, 'tombstone'),
      topic,
      partition: null,
      keySchema,
      key,
      valueSchema: null,
      value: null,
      headers,
    });
  }

  private emit(
    op: Operation,
    before: Cells | null,
    after: Cells | null,
    source: SourceInfo,
    out: RecordOutput,
    keyHeader?: Header,
  ): ChangeRecord {
    const { table, rowLayout } = this;
    let { headers } = table.context;
    if (keyHeader) headers = [keyHeader, ...headers];
    if (before) headers = this.withStoredText(headers, 'before', before);
    if (after) headers = this.withStoredText(headers, 'after', after);
    const key = this.keyOf((after ?? before)!);
    const id = new StreamedId(source, KINDS[op]);
    const beforeRow = before && new Row(rowLayout, before);
    const afterRow = after && new Row(rowLayout, after);
    return emitEnvelope(table, op, id, key, beforeRow, afterRow, source, headers, out);
  }

  /** Whether no other row's key is sent as the same value, as two zero dates may be. */
  private isIdentifiedByKey({ buffer, bounds }: Cells): boolean {
    if (!(this.hasUniqueKey ??= hasUniqueKey(this.table))) return false;
    for (const { slot, read } of this.keyChecks) {
      const start = bounds[slot]!;
      if (start >= 0 && read(buffer, start, bounds[slot + 1]!) !== undefined) return false;
    }
    return true;
  }

  private keyOf(row: Cells): Struct | null {
    const { keyLayout, table } = this;
    if (!keyLayout) return null;
    return table.keyTag
      ? new TaggedKey(keyLayout, row, table.keyTag.value)
      : new Row(keyLayout, row);
  }

  /** A zero date, say, is sent as null; a header then has what the server really holds. */
  private withStoredText(
    headers: readonly Header[],
    image: string,
    { buffer, bounds }: Cells,
  ): readonly Header[] {
    for (const { name, slot, read } of this.storedTextChecks) {
      const value = bounds[slot]! < 0 ? undefined : read(buffer, bounds[slot]!, bounds[slot + 1]!);
      if (value === undefined) continue;
      headers = [
        ...headers,
        { name: `__tailrace.stored.${image}.${name}`, schema: STORED_TEXT, value },
      ];
    }
    return headers;
  }
}

export function emitTruncate(table: CapturedTable, source: SourceInfo, out: RecordOutput): void {
  emitEnvelope(
    table,
    't',
    new StreamedId(source, 'truncate'),
    null,
    null,
    null,
    source,
    table.context.headers,
    out,
  );
}

function emitEnvelope(
  table: CapturedTable,
  op: Operation,
  id: ChangeId,
  key: Struct | null,
  before: Struct | null,
  after: Struct | null,
  source: SourceInfo,
  headers: readonly Header[],
  out: RecordOutput,
): ChangeRecord {
  const shape = table.envelopeFor(op);
  const transaction = out.numbering?.next(table.id) ?? null;
  const record: ChangeRecord = {
    kind: KINDS[op],
    origin: source,
    id,
    topic: table.topic,
    partition: null,
    keySchema: key && key.schema,
    key,
    valueSchema: shape.schema,
    value: new Envelope(shape, before, after, source, transaction, out.clock),
    headers,
  };
  out.records.push(record);
  return record;
}
