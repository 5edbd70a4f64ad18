// Which messages Maxwell sends beside rows, and which records it has no message for.
import { isBookkeeping, type ChangeRecord } from '../../record/change-record.js';
import type { Struct } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import { envelopeLayoutOf, withJson } from './changes.js';
import type { MaxwellOptions } from './options.js';
import {
  statementOf,
  tableOf,
  wordsOf,
  type DescribedColumn,
  type Statement,
} from './statements.js';

export class MaxwellMessages {
  /** The tables whose `bootstrap-start` has gone out, and whose `bootstrap-complete` has not. */
  private readonly bootstrapping = new Set<string | null>();

  constructor(private readonly options: MaxwellOptions) {}

  arrange(records: readonly ChangeRecord[]): ChangeRecord[] {
    const arranged: ChangeRecord[] = [];
    for (const record of records) {
      const { kind, valueSchema } = record;
      if (valueSchema === null || isBookkeeping(kind)) continue;
      if (kind === 'read') this.addSnapshotRow(record, arranged);
      else if (kind === 'truncate') arranged.push(withoutRow(record, 'truncate'));
      else if (kind !== 'ddl') arranged.push(record);
      else if (this.options.ddl) arranged.push(...this.ddl(record));
    }
    return arranged;
  }

  private addSnapshotRow(record: ChangeRecord, arranged: ChangeRecord[]): void {
    const layout = envelopeLayoutOf(record.valueSchema!);
    const source = layout && (readField(record.value as Struct, layout.source) as Struct);
    const marker = source && (readField(source, layout.inSource.snapshot) as string | null);
    const { table } = record.origin;
    // An incremental snapshot does not mark its last row, so it gets neither message.
    if (marker && marker !== 'incremental' && !this.bootstrapping.has(table)) {
      this.bootstrapping.add(table);
      arranged.push(withoutRow(record, 'bootstrap-start'));
    }
    arranged.push(record);
    if (marker?.startsWith('last')) {
      this.bootstrapping.delete(table);
      arranged.push(withoutRow(record, 'bootstrap-complete'));
    }
  }

  private ddl(record: ChangeRecord): ChangeRecord[] {
    const statement = statementOf(record);
    const subject = statement && subjectOf(statement);
    if (!statement || !subject) return [];
    const { ts_ms: ts, file, pos, gtid } = statement.source;
    const { options } = this;
    const message = {
      ...subject,
      ts,
      sql: statement.ddl,
      ...(options.position && { position: `${file}:${pos}` }),
      ...(options.gtid && { gtid }),
    };
    return [withJson(record, message)];
  }
}

/** With no key: under a row's key, it would replace that row in a compacted topic. */
function withoutRow(record: ChangeRecord, type: string): ChangeRecord {
  const layout = envelopeLayoutOf(record.valueSchema!);
  if (!layout) return record;
  const source = readField(record.value as Struct, layout.source) as Struct;
  const { db, table, ts_ms: millis } = layout.inSource;
  const message = {
    database: readField(source, db),
    table: readField(source, table),
    type,
    ts: Math.floor(Number(readField(source, millis)) / 1000),
    data: {},
  };
  const id = `${record.id.toString()}/${type}`;
  return { ...withJson(record, message), id, keySchema: null, key: null };
}

function subjectOf(statement: Statement): object | undefined {
  const database = statement.source.db;
  const [change] = statement.tableChanges;
  if (!change) {
    const verb = /^(CREATE|ALTER|DROP)\s+(?:DATABASE|SCHEMA)\b/.exec(wordsOf(statement.ddl))?.[1];
    return verb === undefined ? undefined : { type: `database-${verb.toLowerCase()}`, database };
  }
  const table = tableOf(statement);
  const def = change.table && {
    database,
    charset: change.table.defaultCharsetName,
    table,
    columns: change.table.columns.map(definitionOf),
    'primary-key': change.table.primaryKeyColumnNames ?? [],
  };
  return { type: `table-${change.type.toLowerCase()}`, database, table, ...(def && { def }) };
}

function definitionOf({
  name,
  typeName,
  charsetName,
  length,
  enumValues,
}: DescribedColumn): object {
  const word = typeName.toLowerCase().replace(/ .*/, '');
  const type = word.replace(/^bool(?:ean)?$/, 'tinyint').replace(/^integer$/, 'int');
  return {
    type,
    name,
    ...(/^(?:tiny|small|medium|big)?int$/.test(type) && { signed: !typeName.includes('UNSIGNED') }),
    ...(charsetName && !enumValues && { charset: charsetName }),
    ...(type.includes('time') && { 'column-length': length ?? 0 }),
    ...(enumValues && {
      'enum-values': enumValues.map((label) => label.slice(1, -1).replaceAll("''", "'")),
    }),
  };
}
