import type { ByteWriter } from '../bytes/byte-writer.js';
import type { Options } from '../config/option.js';
import type { Plugin, PluginContext } from '../plugin.js';
import type { ChangeRecord } from '../record/change-record.js';
import type { Schema, Value } from '../record/schema.js';

export type RecordPart = 'key' | 'value' | 'header';

/** What a converter's bytes are. JSON is compact: it has no line breaks. */
export interface Format {
  readonly content: 'json' | 'text' | 'binary';
  readonly mediaType: string;
}

/** Appends one value's bytes to `out`. Returns false, with nothing written, to send a null. */
export type Encoder = (value: Value, out: ByteWriter, record: ChangeRecord) => boolean;

export interface Converter {
  readonly format: Format;
  /** Called once per topic and schema, so this is the place for slow work such as registering. */
  encoderFor(topic: string, schema: Schema): Encoder | Promise<Encoder>;
}

export interface ConverterContext extends PluginContext {
  readonly part: RecordPart;
}

export type ConverterPlugin<O extends Options = Options> = Plugin<Converter, O, ConverterContext>;

export function defineConverter<O extends Options>(plugin: ConverterPlugin<O>): ConverterPlugin<O> {
  return plugin;
}
