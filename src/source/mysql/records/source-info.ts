// The `source` block.
import { thousandfold } from '../../../bytes/numbers.js';
import type { RecordOrigin } from '../../../record/change-record.js';
import { optional, required, structSchema } from '../../../record/schema.js';
import type { Struct, StructSchema, Value, ValueWriter } from '../../../record/schema.js';
import { writeValue } from '../../../record/values.js';
import type { LoggedGtid } from '../binlog/gtid-event.js';
import { logical } from '../columns/codec.js';
import { describeLocation, type BinlogLocation } from '../position.js';

/** The release whose records ours equal. Consumers that look at it expect one of Debezium's. */
const DEBEZIUM_VERSION = '3.6.1.Final';

const MARKERS = [
  'true',
  'first',
  'first_in_data_collection',
  'last_in_data_collection',
  'last',
  'false',
  'incremental',
] as const;

export type SnapshotMarker = (typeof MARKERS)[number];

export function sourceSchema(connector: string): StructSchema {
  const marker = {
    ...logical('data.Enum'),
    parameters: { allowed: MARKERS.join() },
    default: 'false',
  };
  const fields = {
    version: required('string'),
    connector: required('string'),
    name: required('string'),
    ts_ms: required('int64'),
    snapshot: optional('string', marker),
    db: required('string'),
    sequence: optional('string'),
    ts_us: optional('int64'),
    ts_ns: optional('int64'),
    table: optional('string'),
    server_id: required('int64'),
    gtid: optional('string'),
    file: required('string'),
    pos: required('int64'),
    row: required('int32'),
    thread: optional('int64'),
    query: optional('string'),
  };
  return structSchema(fields, logical(`connector.${connector}.Source`));
}

/** When and by whom. Most often one object serves all the events of a transaction. */
export interface Stamp {
  /** No other stamp has the same. */
  readonly serial: number;
  readonly micros: number;
  readonly serverId: number;
  readonly gtid: LoggedGtid | undefined;
  readonly thread: number | null;
  readonly query: string | null;
  /** Where its transaction starts, in the file of its events. */
  readonly transactionOffset: number;
  readonly transactionNumber: number | undefined;
}

/** Where the server logged an event, or a snapshot was read. */
export interface Provenance extends BinlogLocation {
  readonly stamp: Stamp;
  /** How many changes its transaction made to the same table before this event. */
  readonly changesBefore: number;
  /** Which of the event's rows is the transaction's last, if one is. Set once they are counted. */
  lastRow: number | undefined;
}

let stamps = 0;

export function nextStampSerial(): number {
  return ++stamps;
}

export function snapshotProvenance({ file, offset }: BinlogLocation, micros: number): Provenance {
  const stamp: Stamp = {
    serial: nextStampSerial(),
    micros,
    serverId: 0,
    gtid: undefined,
    thread: null,
    query: null,
    transactionOffset: offset,
    transactionNumber: undefined,
  };
  return { file, offset, stamp, changesBefore: 0, lastRow: undefined };
}

export interface SourceIdentity {
  readonly schema: StructSchema;
  readonly connector: string;
  readonly prefix: string;
  readonly includeQuery: boolean;
}

export interface Subject {
  readonly database: string;
  readonly table: string | null;
  readonly hasSecretKey: boolean;
  readonly ddl?: string | undefined;
}

/** The part of the block that many records share, so that a writer can encode it once. */
export class SourceScope {
  readonly values: readonly (Value | undefined)[];
  readonly fixedFields: readonly boolean[];
  readonly tableId: string | null;

  constructor(
    readonly identity: SourceIdentity,
    readonly subject: Subject,
    readonly file: string,
    /** Given if it is a snapshot's, whose rows all have the same. */
    snapshot?: Provenance,
  ) {
    const fixed: Record<string, Value | undefined> = {
      version: DEBEZIUM_VERSION,
      connector: identity.connector,
      name: identity.prefix,
      db: subject.database,
      sequence: null,
      table: subject.table,
      file,
      query: identity.includeQuery ? undefined : null,
      ...(snapshot ? snapshotValues(snapshot) : { snapshot: 'false' }),
    };
    this.values = Array.from(identity.schema.fields, ({ name }) => fixed[name]);
    this.fixedFields = Array.from(this.values, (value) => value !== undefined);
    this.tableId = subject.table === null ? null : `${subject.database}.${subject.table}`;
  }
}

function snapshotValues({ stamp: { micros }, offset }: Provenance): Record<string, Value> {
  const time = { ts_ms: Math.floor(micros / 1000), ts_us: micros, ts_ns: thousandfold(micros) };
  return { ...time, server_id: 0, gtid: null, pos: offset, row: 0, thread: null };
}

export class SourceInfo implements Struct, RecordOrigin {
  readonly schema: StructSchema;
  readonly fixedFields: readonly boolean[];

  constructor(
    private readonly scope: SourceScope,
    private readonly at: Provenance,
    readonly row: number,
    readonly marker: SnapshotMarker = 'false',
  ) {
    this.schema = scope.identity.schema;
    this.fixedFields = scope.fixedFields;
  }

  get epoch(): number {
    return this.at.stamp.serial;
  }

  get epochFields(): readonly boolean[] {
    return this.schema.fields.map(({ name }) => !['pos', 'row', 'snapshot'].includes(name));
  }

  get table(): string | null {
    return this.scope.tableId;
  }

  get hasSecretKey(): boolean {
    return this.scope.subject.hasSecretKey;
  }

  get ddl(): string | undefined {
    return this.scope.subject.ddl;
  }

  get transactionNumber(): number | undefined {
    return this.at.stamp.transactionNumber;
  }

  get committedAt(): number | undefined {
    return this.marker === 'false' ? this.at.stamp.micros / 1000 : undefined;
  }

  get endsTransaction(): boolean {
    return this.at.lastRow === this.row;
  }

  describePosition(): string {
    const location = describeLocation(this.at);
    return this.marker === 'false' ? `${location} row ${this.row}` : `the snapshot of ${location}`;
  }

  /** By counting a table's rows, which unlike offsets and events are the same on a replica. */
  identify(): string {
    const { stamp, file, changesBefore } = this.at;
    const transaction = stamp.gtid?.text ?? `${file}:${stamp.transactionOffset}`;
    const change = this.marker === 'false' ? changesBefore + this.row : 'snapshot';
    return `${this.scope.identity.prefix}/${transaction}/${this.scope.subject.database}.${this.scope.subject.table ?? ''}/${change}`;
  }

  writeField(index: number, writer: ValueWriter): void {
    const { stamp, offset } = this.at;
    const { name, schema } = this.schema.fields[index]!;
    switch (name) {
      case 'ts_ms':
        return writer.int(Math.floor(stamp.micros / 1000));
      case 'ts_us':
        return writer.int(stamp.micros);
      case 'ts_ns':
        return writer.bigint(thousandfold(stamp.micros));
      case 'server_id':
        return writer.int(stamp.serverId);
      case 'gtid':
        return stamp.gtid ? stamp.gtid.writeTo(writer) : writer.null();
      case 'pos':
        return writer.int(offset);
      case 'row':
        return writer.int(this.row);
      case 'thread':
        return stamp.thread === null ? writer.null() : writer.int(stamp.thread);
      case 'snapshot':
        return writer.string(this.marker);
      case 'query':
        return writeValue(schema, stamp.query, writer);
      default:
        return writeValue(schema, this.scope.values[index]!, writer);
    }
  }
}
