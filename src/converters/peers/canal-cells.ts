import { printedColumnOf, type PrintedColumn } from '../../record/printed.js';
import type { Schema } from '../../record/schema.js';
import { float32Text, float64Text } from '../json/floats.js';
import { CellWriter, type Respell } from './cell-writer.js';

const QUOTE = 0x22;
const BLOB = 2004;

/** The numbers are java.sql.Types. An unsigned type has the code of the next wider one. */
const SQL_TYPES: readonly (readonly [RegExp, signed: number, unsigned?: number])[] = [
  [/^tinyint$/, -6, 5],
  [/^smallint$/, 5, 4],
  [/^mediumint$|^enum$/, 4],
  [/^int$/, 4, -5],
  [/^bigint$/, -5, 3],
  [/^decimal$/, 3],
  [/^float$/, 7],
  [/^double$/, 8],
  [/^bit$|^set$/, -7],
  [/^char$/, 1],
  [/^(?:varchar|year|json|uuid|inet.)$/, 12],
  [/text$/, 2005],
  [/^date$/, 91],
  [/^time$/, 92],
  [/^datetime$|^timestamp$/, 93],
];

/** For a field that a transform made. */
const STAND_INS: Partial<Record<Schema['type'], string>> = {
  int8: 'tinyint',
  int16: 'smallint',
  int32: 'int',
  int64: 'bigint',
  float32: 'float',
  float64: 'double',
  boolean: 'tinyint',
  bytes: 'blob',
};

export function columnOf(schema: Schema): PrintedColumn {
  const type = STAND_INS[schema.type] ?? 'text';
  return printedColumnOf(schema) ?? { type, declared: type };
}

export function sqlTypeOf({ type, declared }: PrintedColumn): number {
  const [, signed = BLOB, unsigned = signed] = SQL_TYPES.find(([types]) => types.test(type)) ?? [];
  return declared.includes(' unsigned') ? unsigned : signed;
}

/** Every value is a string or null. */
export class CanalWriter extends CellWriter {
  override boolean(value: boolean): void {
    this.int(value ? 1 : 0);
  }

  override int(value: number): void {
    const { out } = this;
    if (value === 0 && this.respell === zeroYear) return out.text('"0000"');
    out.byte(QUOTE);
    out.decimal(value);
    out.byte(QUOTE);
  }

  override bigint(value: bigint): void {
    this.string(value.toString());
  }

  override float32(value: number): void {
    this.string(float32Text(value));
  }

  override float64(value: number): void {
    this.string(float64Text(value));
  }

  override bytes(buffer: Buffer, start: number, end: number): void {
    this.string(buffer.toString('latin1', start, end));
  }
}

/** Only marks the column, whose cells are integers. */
const zeroYear: Respell = (buffer, start, end, writer) => writer.utf8(buffer, start, end);

export function canalSpelling({ type, labels = [] }: PrintedColumn): Respell | undefined {
  if (type === 'year') return zeroYear;
  if (type !== 'enum' && type !== 'set') return undefined;
  const places = new Map(labels.map((label, place) => [label, place]));
  if (type === 'enum') {
    return (buffer, start, end, writer) =>
      writer.int((places.get(buffer.toString('utf8', start, end)) ?? -1) + 1);
  }
  return (buffer, start, end, writer) => {
    const chosen = start < end ? buffer.toString('utf8', start, end).split(',') : [];
    const bitOf = (label: string): bigint => 1n << BigInt(places.get(label) ?? -1);
    writer.bigint(chosen.reduce((mask, label) => mask | bitOf(label), 0n));
  };
}
