import { oneOf } from '../config/option-types.js';
import { defineOptions } from '../config/option.js';
import type { Settings } from '../config/settings.js';
import type { PluginContext } from '../plugin.js';
import type { Converter, ConverterPlugin, RecordPart } from './converter.js';

export type Converters = Readonly<Record<RecordPart, Converter>>;

export const converterLoaders = {
  json: () => import('./json/index.js'),
} satisfies Record<string, () => Promise<{ default: ConverterPlugin }>>;

const formatName = oneOf(...(Object.keys(converterLoaders) as (keyof typeof converterLoaders)[]));

export const formatOptions = defineOptions({
  title: 'Formats',
  prefix: 'debezium.format.',
  options: {
    key: { key: 'key', type: formatName, default: 'json', doc: 'The format of keys.' },
    value: { key: 'value', type: formatName, default: 'json', doc: 'The format of values.' },
    header: { key: 'header', type: formatName, default: 'json', doc: 'The format of headers.' },
  },
});

/** Reads the options now; call the result once they are known to be valid. */
export async function configureConverters(
  settings: Settings,
): Promise<(context: PluginContext) => Converters> {
  const names: Partial<Record<RecordPart, keyof typeof converterLoaders>> =
    settings.read(formatOptions);

  const configure = async (part: RecordPart): Promise<(context: PluginContext) => Converter> => {
    const plugin: ConverterPlugin = (await converterLoaders[names[part] ?? 'json']()).default;
    const { prefix } = formatOptions;
    const values = settings.read(plugin.options, `${prefix}${part}.`, prefix);
    return (context) => plugin.create(values, { ...context, part });
  };

  const key = await configure('key');
  const value = await configure('value');
  const header = await configure('header');
  return (context) => ({ key: key(context), value: value(context), header: header(context) });
}
