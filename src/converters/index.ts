import { oneOf } from '../config/option-types.js';
import { defineOptions, type OptionGroup } from '../config/option.js';
import type { Settings } from '../config/settings.js';
import type { ValueForm } from '../record/printed.js';
import { avroOptions } from './avro/options.js';
import { cloudEventsOptions } from './cloudevents/options.js';
import type { Converter, ConverterContext, RecordPart } from './converter.js';
import { FORMAT_PREFIX, FormatSettings, type CreateConverter } from './format-settings.js';
import { configureClass, configureFormat, FORMATS, type FormatName } from './formats.js';
import { jsonOptions } from './json/options.js';
import { binaryOptions, classOptions } from './options.js';
import { canalOptions, maxwellOptions } from './peers/options.js';
import { protobufOptions } from './protobuf/options.js';
import { apicurioOptions, confluentOptions } from './registry/options.js';

export type Converters = Readonly<Record<RecordPart, Converter>>;

interface ConfiguredConverters {
  /** Call it once the options are known to be valid. */
  (context: Omit<ConverterContext, 'part'>): Converters;
  /** The form in which the source must give column values. */
  readonly valueForm: ValueForm;
}

type Choice = FormatName | 'clientprovided';

function choice(part: RecordPart) {
  const names = (Object.keys(FORMATS) as FormatName[]).filter((name) =>
    (FORMATS[name].parts as readonly RecordPart[]).includes(part),
  );
  const type = oneOf<Choice>(...names, 'clientprovided');
  return { key: part, type, default: 'json', doc: `The format of ${part}s.` };
}

const formatOptions = defineOptions({
  title: 'Formats',
  prefix: FORMAT_PREFIX,
  options: { key: choice('key'), value: choice('value'), header: choice('header') },
  check: ({ key, value }) =>
    key === 'maxwell' && value !== 'maxwell'
      ? [`${FORMAT_PREFIX}key=maxwell needs ${FORMAT_PREFIX}value=maxwell.`]
      : [],
});

/** Kafka Connect's way to choose a format, which Debezium Server passes over too. */
const connectKeys = defineOptions({
  title: 'Formats, as Kafka Connect chooses them',
  prefix: 'debezium.source.',
  options: {},
  ignored: ['key.converter', 'value.converter', 'header.converter'],
});

const converterGroups: readonly OptionGroup[] = [
  jsonOptions,
  binaryOptions,
  cloudEventsOptions,
  avroOptions,
  protobufOptions,
  confluentOptions,
  apicurioOptions,
  maxwellOptions,
  canalOptions,
  classOptions,
];

export const formatOptionGroups: readonly OptionGroup[] = [
  formatOptions,
  ...converterGroups,
  connectKeys,
];

export async function configureConverters(settings: Settings): Promise<ConfiguredConverters> {
  const choices: Partial<Record<RecordPart, Choice>> = settings.read(formatOptions);
  settings.read(connectKeys);
  const configure = (part: RecordPart): Promise<CreateConverter> =>
    configurePart(choices[part] ?? 'json', new FormatSettings(settings, part));
  const key = await configure('key');
  const value = await configure('value');
  const header = await configure('header');
  const create = (context: Omit<ConverterContext, 'part'>): Converters => ({
    key: key({ ...context, part: 'key' }),
    value: value({ ...context, part: 'value' }),
    header: header({ ...context, part: 'header' }),
  });
  const isPrinted = choices.value === 'maxwell' || choices.value === 'canal';
  return Object.assign(create, { valueForm: isPrinted ? 'printed' : 'connect' } as const);
}

async function configurePart(format: Choice, settings: FormatSettings): Promise<CreateConverter> {
  // Files keep the keys of formats that they no longer use, and Debezium lets them.
  settings.accept(converterGroups);
  settings.under('json.').accept([jsonOptions]);
  settings.under('avro.').accept([avroOptions, confluentOptions, apicurioOptions]);

  const { name } = settings.read(classOptions);
  if (name !== undefined) return configureClass(name, settings.keyOf('class'), settings);
  if (format !== 'clientprovided') return configureFormat(format, settings);
  settings.report(`${settings.keyOf('class')} is required by the format clientprovided.`);
  return configureFormat('json', settings);
}
