// What a record asks of its target table.
import { FatalError, fieldIndex, messageOf, readField } from '../../src/index.js';
import type { ChangeRecord, Struct, StructSchema, Value } from '../../src/index.js';
import type { Cell } from './columns.js';
import { asStruct, type Layout, Layouts, NO_FIELDS, type Shape } from './layouts.js';
import type { JdbcOptions } from './options.js';

/** Undefined leaves a column as it is. */
export type Row = (Cell | undefined)[];

export interface Change {
  readonly shape: Shape;
  /** A delete's row has only the key, if there is one. */
  readonly action: 'write' | 'delete' | 'truncate';
  readonly row: Row;
}

export function keyText({ shape, row }: Change): string {
  return JSON.stringify(row.slice(0, shape.keySize));
}

/** The decoders' own errors name no value; the runtime's, such as a RangeError, may quote one. */
export function withoutValues(error: unknown): string {
  return error instanceof Error && error.name !== 'Error' ? error.name : messageOf(error);
}

export class ChangeReader {
  private readonly layouts: Layouts;

  constructor(private readonly options: JdbcOptions) {
    this.layouts = new Layouts(options);
  }

  changesOf(record: ChangeRecord): Change[] {
    const { insertMode, deletes, truncates } = this.options;
    const { before, after, rowSchema } = imagesOf(record);
    // A delete that a transform has emptied has only its key to be found by.
    const shape = this.layouts.of(
      record,
      before || after || record.kind === 'truncate' ? rowSchema : NO_FIELDS,
    );
    const change = (action: Change['action'], image: Struct | null): Change => ({
      shape,
      action,
      row: rowOf(
        shape,
        action === 'delete' && shape.keySize > 0 ? shape.keySize : undefined,
        image,
        record.key as Struct,
      ),
    });
    if (insertMode === 'insert') return after ? [change('write', after)] : [];
    if (record.kind === 'truncate') {
      if (truncates === undefined) this.assertUnshared(record, shape.table);
      return truncates === false ? [] : [{ shape, action: 'truncate', row: [] }];
    }
    const removesRow = record.kind === 'delete' ? deletes : record.kind === 'update';
    if (removesRow && !before && shape.keySize === 0) {
      throw new FatalError(
        `The ${record.kind} of ${record.origin.table} at ${record.origin.describePosition()} has neither a key nor the old row, so its row in ${shape.table} cannot be found.`,
        'Remove ExtractNewRecordState, which this sink does not need; or set debezium.sink.jdbc.insert.mode=insert.',
      );
    }
    if (!after) return deletes && (before || shape.keySize > 0) ? [change('delete', before)] : [];

    const write = change('write', after);
    // With a key of our own choosing, or none, the source does not say when a row moves.
    if (!before || (shape.keySize > 0 && !this.options.keyFields)) return [write];
    const removal = change('delete', before);
    return shape.keySize > 0 && keyText(removal) === keyText(write) ? [write] : [removal, write];
  }

  /** Only its name can tell, since the other tables' rows may have come in an earlier run. */
  private assertUnshared({ topic, origin }: ChangeRecord, target: string): void {
    const { tableFormat = '${topic}' } = this.options;
    const has = (part: string) => tableFormat.includes(`\${${part}}`);
    if (has('source.db') && has('source.table')) return;
    if (has('topic') && wordsOf(topic).endsWith(wordsOf(origin.table ?? ''))) return;
    throw new FatalError(
      `The truncate of ${origin.table} at ${origin.describePosition()} would empty ${target}, which may hold other tables' rows too.`,
      'Set debezium.sink.jdbc.truncate.enabled to true if it holds none, or to false to leave its rows.',
    );
  }
}

/** What is left of a name whatever the topic's case and delimiters. */
function wordsOf(name: string): string {
  return `_${name}`.replace(/[^a-z\d]+/gi, '_').toLowerCase();
}

/** From an envelope, or from a row that a transform has taken out of one. */
function imagesOf({ topic, valueSchema, value }: ChangeRecord): {
  before: Struct | null;
  after: Struct | null;
  rowSchema: StructSchema;
} {
  const schema = asStruct(valueSchema ?? NO_FIELDS, 'value', topic);
  const struct = value as Struct | null;
  const after = fieldIndex(schema, 'after');
  if (!schema.name?.endsWith('.Envelope') || after < 0)
    return { before: null, after: struct, rowSchema: schema };
  const image = (index: number) =>
    struct && index >= 0 ? (readField(struct, index) as Struct | null) : null;
  const rowSchema = asStruct(schema.fields[after]!.schema, 'row', topic);
  return { before: image(fieldIndex(schema, 'before')), after: image(after), rowSchema };
}

function rowOf(
  { columns, fields }: Layout,
  size = columns.length,
  image: Struct | null,
  key: Struct,
): Row {
  const row: Row = [];
  for (let index = 0; index < size; index++) {
    const [inRow, inKey] = fields[index]!;
    const value: Value = inRow < 0 ? readField(key, inKey) : image && readField(image, inRow);
    row.push(value === null ? null : columns[index]!.cell(value));
  }
  return row;
}
