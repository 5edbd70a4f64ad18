// What `binlog_row_metadata` adds to a table map: signs and character sets under MySQL's default,
// and names, labels and the key as well under FULL.
import { ByteReader } from './byte-reader.js';
import type { MappedColumn, MappedColumns } from './table-map.js';
import { WireType } from './wire-types.js';

export interface DescribedColumn extends MappedColumn {
  unsigned?: boolean;
  collation?: number;
  name?: string;
  /** In the column's character set. */
  labels?: Buffer[];
  geometryType?: number;
  dimensions?: number;
}

export interface DescribedTable {
  readonly columns: readonly DescribedColumn[];
  readonly primaryKey: readonly { readonly index: number; readonly isPrefix: boolean }[];
}

const Field = {
  signs: 1,
  usualCharset: 2,
  charsets: 3,
  names: 4,
  setLabels: 5,
  enumLabels: 6,
  geometryTypes: 7,
  key: 8,
  keyWithPrefixes: 9,
  usualLabelCharset: 10,
  labelCharsets: 11,
  dimensions: 13,
} as const;

const { tiny, short, int24, long, longlong, float, double, decimal, year } = WireType;
const NUMERIC = [tiny, short, int24, long, longlong, float, double, decimal, year];
const { string, varchar, blob, compressedBlob, compressedVarchar, vector, geometry } = WireType;
const CHARACTER = [string, varchar, blob, compressedBlob, compressedVarchar, vector];

export function describeColumns(mapped: MappedColumns, isMariaDb: boolean): DescribedTable {
  const columns: DescribedColumn[] = mapped.columns.map((column) => ({ ...column }));
  const primaryKey: { index: number; isPrefix: boolean }[] = [];
  const ofType = (...types: number[]) => columns.filter(({ type }) => types.includes(type));
  const characters = ofType(...CHARACTER, ...(isMariaDb ? [geometry] : []));
  const labelled = ofType(WireType.enum, WireType.set);

  const { buffer, at, end } = mapped.optionalMetadata;
  for (const fields = new ByteReader(buffer, at, end); fields.remaining > 0;) {
    const field = fields.byte();
    const value = fields.section(fields.packedInt());
    switch (field) {
      case Field.signs: {
        const bits = value.bytes(value.remaining);
        ofType(...NUMERIC).forEach((column, index) => {
          column.unsigned = ((bits[index >> 3] ?? 0) & (0x80 >> (index & 7))) !== 0;
        });
        break;
      }
      case Field.usualCharset:
      case Field.usualLabelCharset:
        readUsualCollation(value, field === Field.usualCharset ? characters : labelled);
        break;
      case Field.charsets:
      case Field.labelCharsets:
        for (const column of field === Field.charsets ? characters : labelled) {
          column.collation = value.packedInt();
        }
        break;
      case Field.names:
        for (const column of columns) column.name = value.text(value.packedInt());
        break;
      case Field.setLabels:
      case Field.enumLabels:
        for (const column of ofType(field === Field.setLabels ? WireType.set : WireType.enum)) {
          column.labels = [];
          for (let left = value.packedInt(); left > 0; left--) {
            column.labels.push(value.bytes(value.packedInt()));
          }
        }
        break;
      case Field.geometryTypes:
        for (const column of ofType(geometry)) column.geometryType = value.packedInt();
        break;
      case Field.dimensions:
        for (const column of ofType(vector)) column.dimensions = value.packedInt();
        break;
      case Field.key:
      case Field.keyWithPrefixes:
        while (value.remaining > 0) {
          const index = value.packedInt();
          primaryKey.push({ index, isPrefix: field !== Field.key && value.packedInt() > 0 });
        }
    }
  }
  return { columns, primaryKey };
}

/** The commonest collation, then the exceptions by their index among these columns. */
function readUsualCollation(value: ByteReader, columns: readonly DescribedColumn[]): void {
  const usual = value.packedInt();
  for (const column of columns) column.collation = usual;
  while (value.remaining > 0) {
    const column = columns[value.packedInt()];
    if (!column) throw new Error('it gives a character set to a column that has none');
    column.collation = value.packedInt();
  }
}
