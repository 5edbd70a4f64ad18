// Records that are not rows: DDL, heartbeats and the bounds of transactions.
import { hash, randomUUID } from 'node:crypto';
import type {
  ChangeRecord,
  Header,
  RecordKind,
  RecordOrigin,
} from '../../../record/change-record.js';
import { arraySchema, optional, required, structSchema } from '../../../record/schema.js';
import type { Struct, StructSchema } from '../../../record/schema.js';
import { PlainStruct } from '../../../record/values.js';
import { logical } from '../columns/codec.js';
import { describeLocation, type BinlogLocation } from '../position.js';
import type { SchemaChange } from '../schema/catalog.js';
import { tableChangeOf, tableChangeSchema } from '../schema/change-record.js';
import type { TableContext } from './captured-table.js';
import { TRANSACTION_BLOCK } from './envelope.js';
import { SourceInfo, SourceScope, type Provenance, type SnapshotMarker } from './source-info.js';

const common = (name: string) => logical(`connector.common.${name}`);

const HEARTBEAT_KEY = structSchema({ serverName: required('string') }, common('ServerNameKey'));
const HEARTBEAT_VALUE = structSchema({ ts_ms: required('int64') }, common('Heartbeat'));

const TRANSACTION_KEY = structSchema({ id: required('string') }, common('TransactionMetadataKey'));
const TABLE_COUNT = structSchema(
  { data_collection: required('string'), event_count: required('int64') },
  { name: 'event.collection', version: 1, optional: true },
);
const TRANSACTION_VALUE = structSchema(
  {
    status: required('string'),
    id: required('string'),
    event_count: optional('int64'),
    data_collections: arraySchema(TABLE_COUNT, { optional: true }),
    ts_ms: required('int64'),
  },
  common('TransactionMetadataValue'),
);

function sideRecord(
  kind: RecordKind,
  origin: RecordOrigin,
  id: string,
  topic: string,
  key: Struct,
  value: Struct,
  headers: readonly Header[] = [],
): ChangeRecord {
  return {
    kind,
    origin,
    id,
    topic,
    partition: null,
    keySchema: key.schema,
    key,
    valueSchema: value.schema,
    value,
    headers,
  };
}

function originAt({ file, offset }: BinlogLocation): RecordOrigin {
  return {
    table: null,
    hasSecretKey: false,
    describePosition: () => describeLocation({ file, offset }),
  };
}

export function heartbeatRecord({ naming }: TableContext, at: BinlogLocation): ChangeRecord {
  const key = new PlainStruct(HEARTBEAT_KEY, [naming.prefix]);
  const value = new PlainStruct(HEARTBEAT_VALUE, [Date.now()]);
  return sideRecord(
    'heartbeat',
    originAt(at),
    `${naming.prefix}/heartbeat/${randomUUID()}`,
    naming.heartbeatTopic,
    key,
    value,
  );
}

/** Counts one transaction's changes, for their `transaction` blocks and its END record. */
export class TransactionNumbering {
  private total = 0;
  private readonly byTable = new Map<string, number>();

  constructor(
    private readonly topic: string,
    private readonly id: string,
    private readonly at: BinlogLocation,
    private readonly millis: number,
  ) {}

  next(table: string): Struct {
    const inTable = (this.byTable.get(table) ?? 0) + 1;
    this.byTable.set(table, inTable);
    return new PlainStruct(TRANSACTION_BLOCK, [this.id, ++this.total, inTable]);
  }

  record(status: 'BEGIN' | 'END'): ChangeRecord {
    const tables = [...this.byTable].map((count) => new PlainStruct(TABLE_COUNT, count));
    const counts = status === 'END' ? [this.total, tables] : [null, null];
    const key = new PlainStruct(TRANSACTION_KEY, [this.id]);
    const value = new PlainStruct(TRANSACTION_VALUE, [status, this.id, ...counts, this.millis]);
    return sideRecord(
      'transaction',
      originAt(this.at),
      `${this.topic}/${this.id}/${status}`,
      this.topic,
      key,
      value,
    );
  }
}

export class DdlRecords {
  private readonly keySchema: StructSchema;
  private readonly valueSchema: StructSchema;

  constructor(private readonly context: TableContext) {
    const { connector, schema: source } = context.identity;
    const named = (name: string) => logical(`connector.${connector}.${name}`);
    this.keySchema = structSchema({ databaseName: required('string') }, named('SchemaChangeKey'));
    this.valueSchema = structSchema(
      {
        source,
        ts_ms: required('int64'),
        databaseName: optional('string'),
        schemaName: optional('string'),
        ddl: optional('string'),
        tableChanges: arraySchema(tableChangeSchema),
      },
      named('SchemaChangeValue'),
    );
  }

  /** `siblings` are all the changes of the same statement. */
  of(
    change: SchemaChange,
    siblings: readonly SchemaChange[],
    at: Provenance,
    marker?: SnapshotMarker,
  ): ChangeRecord {
    const { identity, naming, options, headers } = this.context;
    const { database } = change;
    const ddl = withoutPasswords(change.ddl);
    const names = new Set(
      siblings.flatMap(({ type, table }) => (table && type !== 'NONE' ? [table.name] : [])),
    );
    const subject = {
      database,
      table: change.table ? [...names].join() : null,
      hasSecretKey: false,
    };
    const source = new SourceInfo(
      new SourceScope(identity, subject, at.file, marker && at),
      at,
      0,
      marker,
    );
    const tableChange = tableChangeOf(change, options);
    const fields = [source, Date.now(), database, null, ddl, tableChange ? [tableChange] : []];
    const key = new PlainStruct(this.keySchema, [database]);
    const statement = hash('sha256', `${change.type} ${change.table?.name} ${ddl}`, 'base64url');
    return sideRecord(
      'ddl',
      source,
      `${source.identify()}/${statement.slice(0, 22)}`,
      naming.ddlTopicOf(change.table),
      key,
      new PlainStruct(this.valueSchema, fields),
      headers,
    );
  }
}

/** A FEDERATED or Spider table names its login to another server. */
function withoutPasswords(ddl: string): string {
  return ddl
    .replace(/(\bCONNECTION\s*=?\s*['"]\w+:\/\/[^:@'"]*:)(?:[^'"\\]|\\.)*@/gi, '$1***@')
    .replace(/(\b(?:COMMENT|CONNECTION)\s*=\s*'[^']*?\bpassword ")[^"]*/gi, '$1***');
}
