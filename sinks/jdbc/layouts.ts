// Which table and columns a topic's records fill.
import { FatalError, fieldIndex } from '../../src/index.js';
import type { ChangeRecord, Schema, StructSchema } from '../../src/index.js';
import { columnFor, type Column } from './columns.js';
import type { JdbcOptions } from './options.js';

/** The columns that one version of a topic's records fills, the key's first. */
export interface Shape {
  readonly table: string;
  readonly columns: readonly Column[];
  readonly keySize: number;
}

export interface Layout extends Shape {
  /** For each column, its field in the row, or else -1 and its field in the key. */
  readonly fields: readonly (readonly [inRow: number, inKey: number])[];
}

export const NO_FIELDS: StructSchema = { type: 'struct', optional: true, fields: [] };

export class Layouts {
  private readonly layouts = new WeakMap<Schema, WeakMap<Schema, Map<string, Layout>>>();
  private readonly topicOfTable = new Map<string, string>();

  constructor(private readonly options: JdbcOptions) {}

  of(record: ChangeRecord, rowSchema: StructSchema): Layout {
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

export function asStruct(schema: Schema, part: string, topic: string): StructSchema {
  if (schema.type === 'struct') return schema;
  throw new FatalError(
    `The ${part} of ${topic} is a bare ${schema.type}, which has no column names.`,
    'Remove the transform that extracts it.',
  );
}
