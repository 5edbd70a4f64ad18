import { KeyPattern } from './key-pattern.js';
import type { Option, OptionGroup } from './option.js';
import type { Property } from './property.js';

/** A key of a group under one prefix: an option's, or else one that is ignored or refused. */
export interface Declaration {
  readonly pattern: KeyPattern;
  readonly prefix: string;
  readonly option?: Option;
  readonly refusal?: string;
  readonly acceptedAt?: string;
}

export interface Match extends Declaration {
  readonly property: Property;
  readonly parts: readonly string[];
}

export function declare(group: OptionGroup, prefixes: readonly string[]): Declaration[] {
  return prefixes.flatMap((prefix) => {
    const at = (key: string) => ({ prefix, pattern: new KeyPattern(prefix + key) });
    return [
      ...Object.values(group.options).flatMap((option) =>
        [option.key, ...(option.aliases ?? [])].map((key) => ({ ...at(key), option })),
      ),
      ...Object.entries(group.refused ?? {}).map(([key, refusal]) => ({ ...at(key), refusal })),
      ...Object.entries(group.acceptedAt ?? {}).map(([key, value]) => ({
        ...at(key),
        refusal: `Only ${value} is accepted.`,
        acceptedAt: value,
      })),
      ...(group.ignored ?? []).map(at),
    ];
  });
}

/** For each property that has one, in order, the declarations that fit it most closely. */
export function matchAll(
  properties: readonly Property[],
  declarations: readonly Declaration[],
): Match[] {
  return properties.flatMap((property) => {
    const matches: Match[] = [];
    for (const declaration of declarations) {
      const parts = declaration.pattern.match(property);
      if (parts) matches.push({ ...declaration, property, parts });
    }
    const closest = Math.max(...matches.map(({ pattern }) => pattern.specificity));
    return matches.filter(({ pattern }) => pattern.specificity === closest);
  });
}
