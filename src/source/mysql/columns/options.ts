import { boolean, oneOf, verbatim } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';

export const valueOptions = defineOptions({
  title: 'Values',
  prefix: 'debezium.source.',
  options: {
    decimalMode: {
      key: 'decimal.handling.mode',
      type: oneOf('precise', 'double', 'string'),
      default: 'precise',
      doc: 'Sends DECIMAL as a Connect Decimal, as a float64 that may round, or as text.',
    },
    timeMode: {
      key: 'time.precision.mode',
      type: oneOf(
        'adaptive_time_microseconds',
        'microseconds',
        'nanoseconds',
        'connect',
        'isostring',
        'structured',
      ),
      default: 'adaptive_time_microseconds',
      doc: 'The logical types of DATE, TIME and DATETIME.',
    },
    unsignedBigintMode: {
      key: 'bigint.unsigned.handling.mode',
      type: oneOf('long', 'precise'),
      default: 'long',
      doc: 'Sends BIGINT UNSIGNED as an int64, which JSON writes exactly, or as a Decimal.',
    },
    binaryMode: {
      key: 'binary.handling.mode',
      type: oneOf('bytes', 'base64', 'base64-url-safe', 'hex'),
      default: 'bytes',
      doc: 'Sends binary columns as bytes, or as text in one of these encodings.',
    },
    adjustYears: {
      key: 'enable.time.adjuster',
      type: boolean,
      default: 'false',
      doc: 'Moves dates in the years 0 to 99 to between 1970 and 2069.',
    },
    unavailableValue: {
      key: 'unavailable.value.placeholder',
      type: verbatim,
      default: '__debezium_unavailable_value',
      doc: 'Stands for a BLOB or TEXT that a NOBLOB row image left out; `hex:` starts raw bytes.',
    },
  },
});

export type ValueOptions = ValuesOf<typeof valueOptions>;
