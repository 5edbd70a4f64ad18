import { boolean, listOf, oneOf, text, wholeMatch } from '../../config/option-types.js';
import type { Options, OptionType } from '../../config/option.js';
import { assertBare } from '../../config/slips.js';
import type { Plugin, PluginContext } from '../../plugin.js';
import type { Transform } from '../transform.js';
import type { Part } from './records.js';

export const PREFIX = 'debezium.transforms.<name>.';

export const pattern = wholeMatch({ ignoreCase: false });

export const names: OptionType<readonly string[]> = {
  expected: 'a comma-separated list of names',
  parse(written) {
    assertBare(written, 'names');
    if (written.includes(';')) throw new Error('only a comma separates names');
    return listOf(text).parse(written);
  },
};

/** A list whose items have parts with colons between them. */
export function tuples<T>(
  form: string,
  read: (...parts: (string | undefined)[]) => T | undefined,
): OptionType<readonly T[]> {
  return listOf({
    expected: form,
    parse(item) {
      const parts = item.split(':').map((part) => part.trim());
      return parts.includes('') || parts.length > read.length ? undefined : read(...parts);
    },
  });
}

export const useDefaults = {
  key: 'replace.null.with.default',
  type: boolean,
  default: 'false',
  doc: "Takes a column's default in place of NULL.",
} as const;

export const nameAdjustment = {
  type: oneOf('none', 'avro', 'avro_unicode'),
  default: 'none',
} as const;

export interface PartContext extends PluginContext {
  readonly part: Part;
}

export type PartPlugin<O extends Options = Options> = Plugin<Transform, O, PartContext>;

/** For a transform whose class is followed by `$Key` or `$Value`. */
export function definePartTransform<O extends Options>(plugin: PartPlugin<O>): PartPlugin<O> {
  return plugin;
}
