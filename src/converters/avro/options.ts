import { boolean, oneOf } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import { FORMAT_PREFIX } from '../format-settings.js';

export const avroOptions = defineOptions({
  title: 'Format `avro`',
  prefix: FORMAT_PREFIX,
  options: {
    withMetadata: {
      key: 'connect.meta.data',
      type: boolean,
      default: 'true',
      doc: 'Keeps logical names, parameters and the like in the schema, as `connect.*` properties.',
    },
    keepsNulls: {
      key: 'ignore.default.for.nullables',
      type: oneOf('true'),
      doc: 'A NULL is always sent as null.',
    },
  },
  // Connect needs these for names and enums, which work here without them.
  ignored: ['scrub.invalid.names', 'enhanced.avro.schema.support'],
});
