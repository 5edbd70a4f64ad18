// The built-in formats, each loaded only when it is chosen.
import { configureUserConverter } from './client-provided.js';
import type { RecordPart } from './converter.js';
import type { ConfigureFormat, CreateConverter, FormatSettings } from './format-settings.js';
import { binaryOptions } from './options.js';

interface FormatEntry {
  readonly parts: readonly RecordPart[];
  /** The Java converters that it stands in for. */
  readonly classes?: readonly string[];
  readonly load: () => Promise<{ readonly configure: ConfigureFormat }>;
}

const ANY_PART = ['key', 'value', 'header'] as const;
const KEY_OR_VALUE = ['key', 'value'] as const;

export const FORMATS = {
  json: {
    parts: ANY_PART,
    classes: [
      'org.apache.kafka.connect.json.JsonConverter',
      'io.apicurio.registry.utils.converter.ExtJsonConverter',
    ],
    load: () => import('./json/index.js'),
  },
  jsonbytearray: { parts: ANY_PART, load: () => import('./json/index.js') },
  binary: {
    parts: KEY_OR_VALUE,
    classes: [
      'io.debezium.converters.BinaryDataConverter',
      'io.debezium.converters.ByteArrayConverter',
      'org.apache.kafka.connect.converters.ByteArrayConverter',
    ],
    load: async () => ({ configure: configureBinary }),
  },
  simplestring: {
    parts: KEY_OR_VALUE,
    classes: ['org.apache.kafka.connect.storage.StringConverter'],
    load: () => import('./simple-string.js'),
  },
  cloudevents: {
    parts: ['value'],
    classes: ['io.debezium.converters.CloudEventsConverter'],
    load: () => import('./cloudevents/index.js'),
  },
  avro: {
    parts: KEY_OR_VALUE,
    classes: [
      'io.confluent.connect.avro.AvroConverter',
      'io.apicurio.registry.utils.converter.AvroConverter',
    ],
    load: () => import('./avro/index.js'),
  },
  protobuf: {
    parts: KEY_OR_VALUE,
    classes: ['io.confluent.connect.protobuf.ProtobufConverter'],
    load: () => import('./protobuf/index.js'),
  },
  maxwell: { parts: KEY_OR_VALUE, load: () => import('./peers/maxwell.js') },
  canal: { parts: ['value'], load: () => import('./peers/canal.js') },
} satisfies Record<string, FormatEntry>;

export type FormatName = keyof typeof FORMATS;

export async function configureFormat(
  name: FormatName,
  settings: FormatSettings,
): Promise<CreateConverter> {
  return (await FORMATS[name].load()).configure(settings);
}

/** `key` holds `name`: a Java converter that has a counterpart here, or the user's module. */
export async function configureClass(
  name: string,
  key: string,
  settings: FormatSettings,
): Promise<CreateConverter> {
  const entries = Object.entries(FORMATS) as [FormatName, FormatEntry][];
  const [format, entry] = entries.find(([, { classes }]) => classes?.includes(name)) ?? [];
  if (!format) return configureUserConverter(name, key, settings);
  // Kafka's StringConverter is a header converter too, though Debezium has no format name for that.
  if (!entry!.parts.includes(settings.part) && format !== 'simplestring') {
    settings.report(`${key}: ${name} cannot convert a ${settings.part}.`);
  }
  return configureFormat(format, settings);
}

async function configureBinary(settings: FormatSettings): Promise<CreateConverter> {
  const { binaryConverter } = await import('./binary.js');
  const { delegate } = settings.read(binaryOptions);
  const { key } = binaryOptions.options.delegate;
  const createDelegate =
    delegate && (await configureClass(delegate, settings.keyOf(key), settings.under(`${key}.`)));
  return (context) =>
    binaryConverter(createDelegate ? createDelegate(context) : undefined, settings.keyOf(key));
}
