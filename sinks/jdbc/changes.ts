// What a record asks of its target table.
import { FatalError, fieldIndex, messageOf, readField } from '../../src/index.js';
import type { ChangeRecord, Schema, Struct, StructSchema, Value } from '../../src/index.js';
import { columnFor, type Cell, type Column } from './columns.js';
import type { JdbcOptions } from './options.js';

/** The columns that one version of a topic's records fills, the key's first. */
export interface Shape {
  readonly table: string;
  readonly columns: readonly Column[];
  readonly keySize: number;
}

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

interface Layout extends Shape {
  /** For each column, its field in the row, or else -1 and its field in the key. */
  readonly fields: readonly (readonly [inRow: number, inKey: number])[];
}

const NO_FIELDS: StructSchema = { type: 'struct', optional: true, fields: [] };

export class ChangeReader {
  private readonly layouts = new WeakMap<Schema, WeakMap<Schema, Map<string, Layout>>>();
  private readonly topicOfTable = new Map<string, string>();

  constructor(private readonly options: JdbcOptions) {}

  changesOf(record: ChangeRecord): Change[] {
    const { insertMode, deletes, truncates } = this.options;
    const { before, after, rowSchema } = imagesOf(record);
    // A delete that a transform has emptied has only its key to be found by.
    const shape = this.layoutOf(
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

  private layoutOf(record: ChangeRecord, rowSchema: StructSchema): Layout {
    const keySchema = record.keySchema ?? NO_FIELDS;
    const byKey = this.layouts.get(rowSchema) ?? new WeakMap<Schema, Map<string, Layout>>();
    const byTable = byKey.get(keySchema) ?? new Map<string, Layout>();
    const name = this.options.tableFormat ? `${record.topic} ${record.origin.table}` : record.topic;
    let layout = byTable.get(name);
    if (!layout) {
      layout = this.newLayout(record, rowSchema, keySchema);
      this.layouts.set(rowSchema, byKey.set(keySchema, byTable.set(name, layout)));
    }
    return layout;
  }

  private newLayout(record: ChangeRecord, rowSchema: StructSchema, given: Schema): Layout {
    const { keyMode, keyFields, includeFields, excludeFields, insertMode } = this.options;
    const { topic } = record;
    const usesKey =
      keyMode === 'record_key' || (rowSchema === NO_FIELDS && given.type === 'struct');
    const keySchema = usesKey ? asStruct(given, 'key', topic) : NO_FIELDS;
    const fieldNamed = (name: string) =>
      rowSchema.fields[fieldIndex(rowSchema, name)] ??
      keySchema.fields[fieldIndex(keySchema, name)];
    let keyNames =
      keyMode === 'none' || insertMode === 'insert'
        ? []
        : (keyFields ?? keySchema.fields.map(({ name }) => name));
    const missing = keyNames.find((name) => !fieldNamed(name));
    // A tombstone has no row, and needs no key: the delete before it had the fields.
    if (missing && rowSchema === NO_FIELDS) keyNames = [];
    else if (missing)
      throw new FatalError(
        `The records of ${topic} have no field ${missing}.`,
        'Correct debezium.sink.jdbc.primary.key.fields.',
      );

    const isListed = (list: readonly string[] | undefined, name: string) =>
      list?.includes(name) || list?.includes(`${topic}:${name}`);
    const others = rowSchema.fields
      .map(({ name }) => name)
      .filter(
        (name) =>
          !keyNames.includes(name) &&
          (includeFields ? isListed(includeFields, name) : !isListed(excludeFields, name)),
      );
    const names = [...keyNames, ...others];
    // The key's own value, where there is a choice: a hashed key is whole there, and cut in the row.
    const isFromKey = (name: string) => keyNames.includes(name) && fieldIndex(keySchema, name) >= 0;
    return {
      table: this.tableFor(record),
      keySize: keyNames.length,
      columns: names.map((name) =>
        columnFor(
          isFromKey(name) ? keySchema.fields[fieldIndex(keySchema, name)]! : fieldNamed(name)!,
          topic,
        ),
      ),
      fields: names.map((name) =>
        isFromKey(name) ? [-1, fieldIndex(keySchema, name)] : [fieldIndex(rowSchema, name), -1],
      ),
    };
  }

  private tableFor({ topic, origin }: ChangeRecord): string {
    const { tableFormat = '${topic}' } = this.options;
    const [, db = '', table = ''] = /^(.*?)\.(.*)$/s.exec(origin.table ?? '') ?? [];
    const parts: Record<string, string> = {
      topic: topic.replaceAll('.', '_'),
      'source.db': db,
      'source.table': table,
    };
    const name = tableFormat.replace(/\$\{(.+?)\}/g, (_, part: string) => parts[part]!);
    const other = this.topicOfTable.get(name) ?? topic;
    if (other !== topic && tableFormat.includes('${topic}')) {
      throw new FatalError(
        `The topics ${other} and ${topic} would both be written to the table ${name}.`,
        'Rename one with a routing transform.',
      );
    }
    this.topicOfTable.set(name, topic);
    return name;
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

function asStruct(schema: Schema, part: string, topic: string): StructSchema {
  if (schema.type === 'struct') return schema;
  throw new FatalError(
    `The ${part} of ${topic} is a bare ${schema.type}, which has no column names.`,
    'Remove the transform that extracts it.',
  );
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
