// Gathers the rows of one binlog event into one message, as Canal does.
import { isBookkeeping, type ChangeRecord } from '../../record/change-record.js';
import { required, structSchema } from '../../record/schema.js';
import type { Struct, StructSchema, ValueWriter } from '../../record/schema.js';
import { PlainStruct, readField } from '../../record/values.js';
import { envelopeLayoutOf, PerTable, withJson } from './changes.js';
import type { EnvelopeLayout, TableName } from './changes.js';
import { statementOf, tableOf, wordsOf } from './statements.js';

const TABLE_KEY = structSchema(
  { database: required('string'), table: required('string') },
  { name: 'io.tailrace.TableKey' },
);

const DDL_TYPES: readonly (readonly [RegExp, string])[] = [
  [/^CREATE\s+(?:OR\s+REPLACE\s+)?TABLE\b/, 'CREATE'],
  [/^ALTER\s+(?:\w+\s+){0,2}TABLE\b/, 'ALTER'],
  [/^DROP\s+TABLES?\b/, 'ERASE'],
  [/^TRUNCATE\b/, 'TRUNCATE'],
  [/^RENAME\s+TABLES?\b/, 'RENAME'],
  [/^CREATE\s+(?:\w+\s+)?INDEX\b/, 'CINDEX'],
  [/^DROP\s+INDEX\b/, 'DINDEX'],
];

/** The value of a message. As a struct, it is its first record's envelope. */
export class RowGroup implements Struct {
  readonly schema: StructSchema;
  readonly records: ChangeRecord[];

  constructor(
    readonly first: ChangeRecord,
    readonly source: Struct,
    readonly op: string,
    readonly batch: number,
  ) {
    this.schema = (first.value as Struct).schema;
    this.records = [first];
  }

  writeField(index: number, writer: ValueWriter): void {
    (this.first.value as Struct).writeField(index, writer);
  }

  /** Its id. A replay that groups the rows otherwise must not be taken for a duplicate. */
  toString(): string {
    const { first, records } = this;
    const id = first.id.toString();
    return records.length > 1 ? `${id}..${records.at(-1)!.id.toString()}` : id;
  }
}

function tableKey({ database, table }: TableName): Struct {
  return new PlainStruct(TABLE_KEY, [database, table]);
}

export class CanalMessages {
  private batch = 0;
  private readonly tableKeys = new PerTable(tableKey);

  constructor(private readonly mostRows: number) {}

  arrange(records: readonly ChangeRecord[]): ChangeRecord[] {
    const arranged: ChangeRecord[] = [];
    if (records.length > 0) this.batch++;
    let group: RowGroup | undefined;
    for (const record of records) {
      const { kind, valueSchema } = record;
      if (valueSchema === null || isBookkeeping(kind)) continue;
      const layout = kind === 'truncate' ? undefined : envelopeLayoutOf(valueSchema);
      if (!layout) {
        group = undefined;
        arranged.push(...(kind === 'ddl' || kind === 'truncate' ? this.ddl(record) : [record]));
        continue;
      }
      const source = readField(record.value as Struct, layout.source) as Struct;
      const op = readField(record.value as Struct, layout.op) as string;
      if (group?.op === op && this.belongs(record, source, group, layout)) {
        group.records.push(record);
        continue;
      }
      group = new RowGroup(record, source, op, this.batch);
      const message = { ...record, id: group, value: group };
      arranged.push(this.keyed(message, this.tableKeys.get(source, layout)));
    }
    return arranged;
  }

  /** An event is a few kilobytes unless it has one row, which bounds the size of a message. */
  private belongs(
    record: ChangeRecord,
    source: Struct,
    { first, records, source: firstSource }: RowGroup,
    { inSource }: EnvelopeLayout,
  ): boolean {
    return (
      records.length < this.mostRows &&
      record.valueSchema === first.valueSchema &&
      record.topic === first.topic &&
      record.partition === first.partition &&
      (record.headers === first.headers || record.headers.length + first.headers.length === 0) &&
      record.origin.table === first.origin.table &&
      readField(source, inSource.pos) === readField(firstSource, inSource.pos) &&
      // The events of a compressed transaction share a position, and a snapshot's rows are all 0.
      Number(readField(source, inSource.row)) - Number(readField(firstSource, inSource.row)) >=
        records.length
    );
  }

  /** Rows of many keys share a message, so only a whole table can keep to one partition. */
  private keyed(record: ChangeRecord, key: Struct): ChangeRecord {
    return this.mostRows === 1 ? record : { ...record, keySchema: TABLE_KEY, key };
  }

  private ddl(record: ChangeRecord): ChangeRecord[] {
    const isTruncate = record.kind === 'truncate';
    if (isTruncate && !envelopeLayoutOf(record.valueSchema!)) return [record];
    const statement = statementOf(record);
    if (!statement) return [];
    const { db: database, ts_ms: es, gtid } = statement.source;
    const table = (isTruncate ? statement.source.table : tableOf(statement)) ?? '';
    const quoted = [database, table].map((name) => `\`${name.replaceAll('`', '``')}\``);
    const sql = isTruncate ? `TRUNCATE TABLE ${quoted.join('.')}` : statement.ddl;
    const message = {
      data: null,
      database,
      es,
      gtid: gtid ?? '',
      id: this.batch,
      isDdl: true,
      mysqlType: null,
      old: null,
      pkNames: null,
      sql,
      sqlType: null,
      table,
      ts: Date.now(),
      type: DDL_TYPES.find(([words]) => words.test(wordsOf(sql)))?.[1] ?? 'QUERY',
    };
    return [this.keyed(withJson(record, message), tableKey({ database, table }))];
  }
}
