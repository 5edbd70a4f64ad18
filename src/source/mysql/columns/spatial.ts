import { optional, required, structSchema, type Value } from '../../../record/schema.js';
import { PlainStruct } from '../../../record/values.js';
import type { ColumnDefinition } from '../schema/definitions.js';
import { logical, type ColumnCodec } from './codec.js';

const SRID_SIZE = 4;
const POINT_SIZE = 21;

/** A cell is the SRID, then WKB. */
export function spatialCodec({ type, nullable }: ColumnDefinition): ColumnCodec {
  const srid = optional('int32');
  const schema =
    type === 'point'
      ? structSchema(
          { x: required('float64'), y: required('float64'), wkb: optional('bytes'), srid },
          { ...logical('data.geometry.Point'), doc: 'Geometry (POINT)', optional: nullable },
        )
      : structSchema(
          { wkb: required('bytes'), srid },
          { ...logical('data.geometry.Geometry'), doc: 'Geometry', optional: true },
        );
  return {
    schema,
    decoder: () => (buffer, start, end, writer) => {
      // Adding a NOT NULL spatial column leaves existing rows with no bytes at all.
      const isEmpty = end - start < SRID_SIZE;
      const wkb = Buffer.from(buffer.subarray(isEmpty ? end : start + SRID_SIZE, end));
      const common = [wkb, isEmpty ? null : buffer.readInt32LE(start) || null];
      writer.struct(new PlainStruct(schema, type === 'point' ? [...xy(wkb), ...common] : common));
    },
  };
}

function xy(wkb: Buffer): Value[] {
  if (wkb.length < POINT_SIZE) return [Number.NaN, Number.NaN];
  return [5, 13].map((at) => (wkb[0] === 1 ? wkb.readDoubleLE(at) : wkb.readDoubleBE(at)));
}
