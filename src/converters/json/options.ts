import { boolean, oneOf } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import { FORMAT_PREFIX } from '../format-settings.js';

export const jsonOptions = defineOptions({
  title: 'Formats `json` and `jsonbytearray`',
  prefix: FORMAT_PREFIX,
  options: {
    withSchemas: {
      key: 'schemas.enable',
      type: boolean,
      default: 'true',
      doc: 'Wraps each key, value and header as `{"schema":…,"payload":…}`.',
    },
    decimalFormat: {
      key: 'decimal.format',
      type: oneOf('base64', 'numeric'),
      default: 'base64',
      doc: 'Writes a Decimal as the base64 of its unscaled value, or as a JSON number.',
    },
    replaceNullWithDefault: {
      key: 'replace.null.with.default',
      type: boolean,
      default: 'false',
      doc: "Sends a column's default in place of NULL, as Debezium does unless told not to.",
    },
  },
  ignored: ['schemas.cache.size'],
});
