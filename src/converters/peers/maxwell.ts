import { Fragment, type ByteWriter } from '../../bytes/byte-writer.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { Schema, Struct, StructSchema } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import { JSON_FORMAT, type Converter, type Encoder } from '../converter.js';
import type { ConfigureFormat } from '../format-settings.js';
import { CellWriter } from './cell-writer.js';
import { encodeReadyJson, envelopeLayoutOf, PerTable, READY_JSON } from './changes.js';
import { requireEnvelope, type EnvelopeLayout } from './changes.js';
import { maxwellSpelling } from './maxwell-cells.js';
import { MaxwellMessages } from './maxwell-messages.js';
import { maxwellOptions, type MaxwellOptions } from './options.js';
import { RowPrinter } from './row-printer.js';

const typeOf = (name: string): Fragment => Fragment.of(`,"type":"${name}","ts":`);
const TYPES: Record<string, Fragment | undefined> = {
  c: typeOf('insert'),
  u: typeOf('update'),
  d: typeOf('delete'),
  r: typeOf('bootstrap-insert'),
};
const XID = Fragment.of(',"xid":');
const COMMIT = Fragment.of(',"commit":true');
const DATA = Fragment.of(',"data":');
const OLD = Fragment.of(',"old":');

export const configure: ConfigureFormat = (settings) => {
  const options = settings.read(maxwellOptions);
  return ({ part }) => (part === 'key' ? new MaxwellKeys(options) : new MaxwellValues(options));
};

function printerOf(schema: StructSchema, writer: CellWriter, options: MaxwellOptions): RowPrinter {
  return new RowPrinter(schema, writer, (column) => maxwellSpelling(column, options.nullZeroDates));
}

class MaxwellValues implements Converter {
  readonly format = JSON_FORMAT;
  private readonly writer = new CellWriter();
  private readonly messages: MaxwellMessages;
  private readonly openings = new PerTable((name) =>
    Fragment.of(JSON.stringify(name).slice(0, -1)),
  );

  constructor(private readonly options: MaxwellOptions) {
    this.messages = new MaxwellMessages(options);
  }

  arrange(records: readonly ChangeRecord[]): readonly ChangeRecord[] {
    return this.messages.arrange(records);
  }

  encoderFor(_topic: string, schema: Schema, { keySchema }: ChangeRecord): Encoder {
    if (schema === READY_JSON) return encodeReadyJson;
    const { writer, options } = this;
    const layout = requireEnvelope(schema, 'maxwell');
    const { inSource } = layout;
    const printer = printerOf(layout.row, writer, options);
    const writeKey = this.keyMembers(keySchema);
    return (value, out, record) => {
      const envelope = value as Struct;
      const source = readField(envelope, layout.source) as Struct;
      const op = readField(envelope, layout.op) as string;
      const type = TYPES[op];
      if (!type) throw new Error(`Maxwell has no message for the operation ${op}.`);
      writer.out = out;
      out.fragment(this.openings.get(source, layout));
      if (options.query) this.member('query', source, inSource.query);
      out.fragment(type);
      out.decimal(Math.floor(Number(readField(source, inSource.ts_ms)) / 1000));
      if (options.commitInfo) this.writeCommitInfo(out, record);
      this.writePosition(out, source, layout);
      writeKey?.(out, record);

      out.fragment(DATA);
      const before = readField(envelope, layout.before) as Struct | null;
      const after = readField(envelope, layout.after) as Struct | null;
      const bounds = before && after ? [] : undefined;
      printer.row(out, (after ?? before)!, options.nulls, bounds);
      if (bounds) {
        const { length } = out;
        out.fragment(OLD);
        if (!printer.changes(out, before!, bounds)) out.length = length;
      }
      out.byte(0x7d);
      return true;
    };
  }

  private writeCommitInfo(out: ByteWriter, { origin, headers }: ChangeRecord): void {
    const { transactionNumber } = origin;
    if (transactionNumber !== undefined) {
      out.fragment(XID);
      out.decimal(transactionNumber);
    }
    // A key change is a delete and then an insert, which has the same origin.
    if (origin.endsTransaction && !headers.some(({ name }) => name === '__debezium.newkey')) {
      out.fragment(COMMIT);
    }
  }

  private writePosition(out: ByteWriter, source: Struct, { inSource }: EnvelopeLayout): void {
    const { options } = this;
    if (options.position) {
      out.text(',"position":');
      const file = readField(source, inSource.file) as string;
      this.writer.string(`${file}:${Number(readField(source, inSource.pos))}`);
    }
    if (options.gtid) this.member('gtid', source, inSource.gtid);
    if (options.serverId) this.member('server_id', source, inSource.server_id);
    if (options.threadId) this.member('thread_id', source, inSource.thread);
    if (options.pushTime) out.text(`,"push_ts":${Date.now() / 1000}`);
  }

  private member(name: string, source: Struct, index: number): void {
    if (readField(source, index) === null) return;
    this.writer.out.text(`,"${name}":`);
    source.writeField(index, this.writer);
  }

  private keyMembers(
    keySchema: Schema | null,
  ): ((out: ByteWriter, record: ChangeRecord) => void) | undefined {
    const { keyValues, keyNames } = this.options;
    if (!keyValues && !keyNames) return undefined;
    const isStruct = keySchema?.type === 'struct';
    const names = isStruct ? keySchema.fields.map(({ name }) => name) : [];
    const printer = isStruct ? printerOf(keySchema, this.writer, this.options) : undefined;
    const columns = Fragment.of(`,"primary_key_columns":${JSON.stringify(names)}`);
    return (out, { key }) => {
      if (keyValues) {
        out.text(',"primary_key":[');
        for (let index = 0; index < names.length; index++) {
          if (index > 0) out.text(',');
          printer!.cell(key as Struct, index);
        }
        out.text(']');
      }
      if (keyNames) out.fragment(columns);
    };
  }
}

class MaxwellKeys implements Converter {
  readonly format = JSON_FORMAT;
  private readonly writer = new CellWriter();
  private readonly openings = new PerTable(({ database, table }) =>
    Fragment.of(
      this.options.keyForm === 'hash'
        ? JSON.stringify({ database, table }).slice(0, -1)
        : JSON.stringify([database, table, []]).slice(0, -2),
    ),
  );

  constructor(private readonly options: MaxwellOptions) {}

  encoderFor(_topic: string, schema: Schema): Encoder {
    const { writer, options } = this;
    const isHash = options.keyForm === 'hash';
    const printer = schema.type === 'struct' ? printerOf(schema, writer, options) : undefined;
    const labels = (schema.type === 'struct' ? schema.fields : []).map(({ name }, index) => {
      const label = JSON.stringify(`${isHash ? 'pk.' : ''}${name.toLowerCase()}`);
      return Fragment.of(`${isHash ? ',' : index > 0 ? '},{' : '{'}${label}:`);
    });
    const end = Fragment.of(isHash ? '}' : '}]]');
    return (key, out, { valueSchema, value }) => {
      if (key === null) return false;
      writer.out = out;
      const layout = envelopeLayoutOf(valueSchema!);
      if (!layout || !printer) {
        writer.value(schema, key);
        return true;
      }
      out.fragment(this.openings.get(readField(value as Struct, layout.source) as Struct, layout));
      for (let index = 0; index < labels.length; index++) {
        out.fragment(labels[index]!);
        printer.cell(key as Struct, index);
      }
      out.fragment(end);
      return true;
    };
  }
}
