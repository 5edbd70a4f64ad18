import { Fragment } from '../../bytes/byte-writer.js';
import { boolean, oneOf } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import type { Schema } from '../../record/schema.js';
import { defineConverter, type Encoder } from '../converter.js';
import { writeSchemaBlock } from './schema-block.js';
import { JsonWriter } from './writer.js';

const options = defineOptions({
  title: 'Format `json`',
  prefix: 'debezium.format.',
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

const CLOSING_BRACE = 0x7d;

export default defineConverter({
  options,
  create({ withSchemas, decimalFormat, replaceNullWithDefault }) {
    const numericDecimals = decimalFormat === 'numeric';
    const writer = new JsonWriter({ numericDecimals, replaceNullWithDefault });

    const wrapperStart = (schema: Schema): Buffer =>
      writer.render((out) => {
        out.text('{"schema":');
        writeSchemaBlock(writer, schema);
        out.text(',"payload":');
      });

    return {
      format: { content: 'json', mediaType: 'application/json' },
      encoderFor(_topic, schema): Encoder {
        const wrapper = withSchemas ? new Fragment(wrapperStart(schema)) : undefined;
        return (value, out) => {
          writer.out = out;
          if (wrapper) out.fragment(wrapper);
          writer.value(schema, value);
          if (wrapper) out.byte(CLOSING_BRACE);
          return true;
        };
      },
    };
  },
});
