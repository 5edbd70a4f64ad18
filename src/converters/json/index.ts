import { Fragment } from '../../bytes/byte-writer.js';
import type { ValuesOf } from '../../config/option.js';
import type { Schema, Struct } from '../../record/schema.js';
import { JSON_FORMAT, defineConverter, type Converter, type Encoder } from '../converter.js';
import type { ConfigureFormat } from '../format-settings.js';
import { apicurioOptions } from '../registry/options.js';
import { jsonOptions } from './options.js';
import { writeSchemaBlock } from './schema-block.js';
import { JsonWriter } from './writer.js';

const CLOSING_BRACE = 0x7d;

export default defineConverter({ options: jsonOptions, create: jsonConverter });

export const configure: ConfigureFormat = (settings) => {
  const values = settings.read(jsonOptions);
  const { url } = apicurioOptions.options;
  const registry = settings.read({ title: '', prefix: '', options: { url } });
  // With that key, Debezium turns to Apicurio's converter, whose messages are not these.
  if (registry.url !== undefined && settings.part !== 'header') {
    settings.report(
      `JSON with schemas in Apicurio is not supported, and ${url.key} applies to the JSON ${settings.part}s. ` +
        'Use avro for them, or set that key only for the parts that do.',
    );
  }
  return () => jsonConverter(values);
};

export function jsonConverter(options: ValuesOf<typeof jsonOptions>): Converter {
  const { withSchemas, decimalFormat, replaceNullWithDefault } = options;
  const numericDecimals = decimalFormat === 'numeric';
  const writer = new JsonWriter({ numericDecimals, replaceNullWithDefault });

  const wrapperStart = (schema: Schema): Buffer =>
    writer.render((out) => {
      out.text('{"schema":');
      writeSchemaBlock(writer, schema);
      out.text(',"payload":');
    });

  // One for thousands of tables, as a struct knows its own schema.
  const encodeStruct: Encoder = (value, out) => {
    writer.out = out;
    if (value === null) writer.null();
    else writer.struct(value as Struct);
    return true;
  };

  return {
    format: JSON_FORMAT,
    encoderFor(_topic, schema): Encoder {
      const isBareStruct = !withSchemas && schema.type === 'struct' && schema.default === undefined;
      if (isBareStruct) return encodeStruct;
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
}
