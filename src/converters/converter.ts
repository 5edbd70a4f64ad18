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
  /**
   * Called once per topic and schema, with the first record that has them, so this is the place for
   * slow work such as registering. A FatalError stops capture; any other error is retried.
   */
  encoderFor(topic: string, schema: Schema, first: ChangeRecord): Encoder | Promise<Encoder>;
  /**
   * For a value format whose messages are not one to a record: drops, adds or merges the records of
   * a batch, after all transforms. It holds nothing back, so a position cannot pass an unsent row.
   */
  arrange?(records: readonly ChangeRecord[]): readonly ChangeRecord[];
}

export interface ConverterContext extends PluginContext {
  readonly part: RecordPart;
  /** The pipeline's topic prefix, and its kind of source, such as `mysql`. */
  readonly source: { readonly name: string; readonly connector: string };
}

export type ConverterPlugin<O extends Options = Options> = Plugin<Converter, O, ConverterContext>;

export function defineConverter<O extends Options>(plugin: ConverterPlugin<O>): ConverterPlugin<O> {
  return plugin;
}

/** The simple kind of converter that a user's module can make: see `ValueConverterFactory`. */
export interface ValueConverter {
  /** Opaque bytes unless given. */
  readonly format?: Format;
  /** A struct comes as an object. Null sends a null. */
  convert(topic: string, schema: Schema, value: unknown): Uint8Array | string | null;
}

/** The default export of a `clientprovided` module. It gets the part's other options. */
export type ValueConverterFactory = (options: Readonly<Record<string, string>>) => ValueConverter;

export const JSON_FORMAT: Format = { content: 'json', mediaType: 'application/json' };
export const BINARY_FORMAT: Format = { content: 'binary', mediaType: 'application/octet-stream' };
