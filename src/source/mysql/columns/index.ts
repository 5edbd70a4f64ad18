import type { ColumnDefinition, ColumnType } from '../schema/definitions.js';
import { addressCodec } from './addresses.js';
import { binaryCodec, bitCodec, vectorCodec } from './binary.js';
import type { ColumnCodec } from './codec.js';
import { booleanCodec, decimalCodec, floatCodec, integerCodec, yearCodec } from './numbers.js';
import type { ValueOptions } from './options.js';
import { spatialCodec } from './spatial.js';
import { jsonCodec, labelsCodec, textCodec } from './strings.js';
import { temporalCodec } from './temporal.js';

type CodecFactory = (column: ColumnDefinition, options: ValueOptions) => ColumnCodec;

const CODECS: Record<ColumnType, CodecFactory> = {
  tinyint: integerCodec,
  smallint: integerCodec,
  mediumint: integerCodec,
  int: integerCodec,
  bigint: integerCodec,
  decimal: decimalCodec,
  float: floatCodec,
  double: floatCodec,
  bit: bitCodec,
  char: textCodec,
  varchar: textCodec,
  tinytext: textCodec,
  text: textCodec,
  mediumtext: textCodec,
  longtext: textCodec,
  binary: binaryCodec,
  varbinary: binaryCodec,
  tinyblob: binaryCodec,
  blob: binaryCodec,
  mediumblob: binaryCodec,
  longblob: binaryCodec,
  enum: labelsCodec,
  set: labelsCodec,
  json: jsonCodec,
  year: yearCodec,
  date: temporalCodec,
  time: temporalCodec,
  datetime: temporalCodec,
  timestamp: temporalCodec,
  geometry: spatialCodec,
  point: spatialCodec,
  linestring: spatialCodec,
  polygon: spatialCodec,
  multipoint: spatialCodec,
  multilinestring: spatialCodec,
  multipolygon: spatialCodec,
  geometrycollection: spatialCodec,
  vector: vectorCodec,
  uuid: addressCodec,
  inet4: addressCodec,
  inet6: addressCodec,
};

/** Only streamed DDL says so: the server itself calls such a column TINYINT(1). */
export function isDeclaredBoolean({ declaredType }: ColumnDefinition): boolean {
  return declaredType === 'BOOL' || declaredType === 'BOOLEAN';
}

export function standardCodec(column: ColumnDefinition, options: ValueOptions): ColumnCodec {
  return isDeclaredBoolean(column) ? booleanCodec(column) : CODECS[column.type](column, options);
}
