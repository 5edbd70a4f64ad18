import { Fragment, type ByteWriter } from '../../bytes/byte-writer.js';
import type { ChangeRecord } from '../../record/change-record.js';
import type { PrintedColumn } from '../../record/printed.js';
import type { Schema, Struct, StructSchema } from '../../record/schema.js';
import { readField } from '../../record/values.js';
import { JSON_FORMAT, type Converter, type Encoder } from '../converter.js';
import type { ConfigureFormat } from '../format-settings.js';
import { canalSpelling, CanalWriter, columnOf, sqlTypeOf } from './canal-cells.js';
import { CanalMessages, type RowGroup } from './canal-messages.js';
import { encodeReadyJson, PerTable, READY_JSON, requireEnvelope } from './changes.js';
import { canalOptions } from './options.js';
import { RowPrinter } from './row-printer.js';

const endOf = (type: string): Fragment => Fragment.of(`,"type":"${type}"}`);
const ENDS: Record<string, Fragment | undefined> = {
  c: endOf('INSERT'),
  r: endOf('INSERT'),
  u: endOf('UPDATE'),
  d: endOf('DELETE'),
};
const START = Fragment.of('{"data":[');
const GTID = Fragment.of(',"gtid":');
const ID = Fragment.of(',"id":');

export const configure: ConfigureFormat = (settings) => {
  const { mostRows } = settings.read(canalOptions);
  return () => new CanalConverter(new CanalMessages(mostRows));
};

/** Canal's "flat message", whose members are in alphabetical order. */
class CanalConverter implements Converter {
  readonly format = JSON_FORMAT;
  private readonly writer = new CanalWriter();
  private readonly names = new PerTable(({ database, table }) => ({
    database: Fragment.of(`],"database":${JSON.stringify(database)},"es":`),
    table: Fragment.of(`,"table":${JSON.stringify(table)},"ts":`),
  }));

  constructor(private readonly messages: CanalMessages) {}

  arrange(records: readonly ChangeRecord[]): readonly ChangeRecord[] {
    return this.messages.arrange(records);
  }

  encoderFor(_topic: string, schema: Schema, first: ChangeRecord): Encoder {
    if (schema === READY_JSON) return encodeReadyJson;
    const { writer } = this;
    const layout = requireEnvelope(schema, 'canal');
    const { row, inSource } = layout;
    const printer = new RowPrinter(row, writer, canalSpelling);
    const { keySchema } = (first.value as RowGroup).first;
    const keyNames = keySchema?.type === 'struct' ? keySchema.fields.map(({ name }) => name) : null;
    const beforeOld = Fragment.of(
      `,"isDdl":false,"mysqlType":${byColumn(row, ({ declared }) => declared)},"old":`,
    );
    const afterOld = Fragment.of(
      `,"pkNames":${JSON.stringify(keyNames)},"sql":"","sqlType":${byColumn(row, sqlTypeOf)}`,
    );
    const imageOf = ({ value }: ChangeRecord, field: number): Struct =>
      readField(value as Struct, field) as Struct;

    const writeOld = (out: ByteWriter, records: ChangeRecord[], bounds: number[]): void => {
      records.forEach((record, nth) => {
        out.text(nth === 0 ? '[' : ',');
        printer.changes(out, imageOf(record, layout.before), bounds, nth);
      });
      out.text(']');
    };

    return (value, out) => {
      const { records, source, op, batch } = value as RowGroup;
      const end = ENDS[op];
      if (!end) throw new Error(`Canal has no message for the operation ${op}.`);
      const names = this.names.get(source, layout);
      const bounds = op === 'u' ? [] : undefined;
      writer.out = out;
      out.fragment(START);
      for (let nth = 0; nth < records.length; nth++) {
        if (nth > 0) out.byte(0x2c);
        printer.row(
          out,
          imageOf(records[nth]!, op === 'd' ? layout.before : layout.after),
          true,
          bounds,
        );
      }
      out.fragment(names.database);
      out.decimal(Number(readField(source, inSource.ts_ms)));
      out.fragment(GTID);
      writer.string((readField(source, inSource.gtid) as string | null) ?? '');
      out.fragment(ID);
      out.decimal(batch);
      out.fragment(beforeOld);
      if (bounds) writeOld(out, records, bounds);
      else writer.null();
      out.fragment(afterOld);
      out.fragment(names.table);
      out.decimal(Date.now());
      out.fragment(end);
      return true;
    };
  }
}

/** Not through an object, which would reorder a column named `7`. */
function byColumn({ fields }: StructSchema, factOf: (column: PrintedColumn) => unknown): string {
  const members = fields.map(
    ({ name, schema }) => `${JSON.stringify(name)}:${JSON.stringify(factOf(columnOf(schema)))}`,
  );
  return `{${members.join()}}`;
}
