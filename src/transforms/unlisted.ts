// A transform is often switched off by taking its name out of the list and leaving its keys.
import { text } from '../config/option-types.js';
import { dotted } from '../config/property.js';
import type { Settings } from '../config/settings.js';

const HIDING_TYPE = /(?:MaskField|Filter)(?:\$\w+)?$/;
const HIDING_KEY = /^(?:exclude|include|blacklist|whitelist|condition)$/;

const typeOnly = {
  title: '',
  prefix: '',
  options: { type: { key: 'type', type: text, doc: '' } },
};

/** Accepts the keys of names that are not listed, unless they would hide data. Returns those names. */
export function acceptUnlisted(
  settings: Settings,
  list: string,
  listed: readonly string[],
): string[] {
  const keysByAlias = new Map<string, string[]>();
  for (const key of settings.unreadKeys(`${list}.`)) {
    const [alias = '', ...rest] = key.split('.');
    const isListed = listed.some(
      (name) => key.startsWith(`${name}.`) || key.startsWith(`${dotted(name)}.`),
    );
    if (isListed || rest.length === 0) continue;
    keysByAlias.set(alias, [...(keysByAlias.get(alias) ?? []), rest.join('.')]);
  }
  for (const [alias, keys] of keysByAlias) {
    const prefix = `${list}.${alias}.`;
    const { type } = settings.read(typeOnly, prefix);
    settings.ignore(prefix);
    // Without a type, the name is more likely a listed one that is misspelt.
    const hides =
      keys.some((key) => HIDING_KEY.test(key)) ||
      (type === undefined ? keys.includes('fields') : HIDING_TYPE.test(type));
    if (hides) {
      settings.report(
        `${prefix}* would mask or drop data, but ${list} does not name ${alias}, so that data ` +
          'would be sent. Add it to the list, or remove its keys.',
      );
    }
  }
  return [...keysByAlias.keys()];
}
