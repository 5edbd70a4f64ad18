import { compileWholeMatch } from './java-regex.js';
import type { OptionType } from './option.js';
import { assertBare, assertOnePattern } from './slips.js';

/** Exactly as written, outer spaces included: for passwords and the like. */
export const verbatim: OptionType<string> = { expected: 'text', parse: (written) => written };

export const text: OptionType<string> = { expected: 'text', parse: (written) => written.trim() };

export function matching(pattern: RegExp, expected: string): OptionType<string> {
  return {
    expected,
    parse: (written) => (pattern.test(written.trim()) ? written.trim() : undefined),
  };
}

export function integer(min = 0, max = Number.MAX_SAFE_INTEGER): OptionType<number> {
  const range = max === Number.MAX_SAFE_INTEGER ? `from ${min}` : `from ${min} to ${max}`;
  return {
    expected: `a whole number ${range}`,
    isPublic: true,
    parse(written) {
      const value = /^\s*[+-]?\d+\s*$/.test(written) ? Number(written) : Number.NaN;
      return value >= min && value <= max ? value : undefined;
    },
  };
}

/** Bounded by the longest delay that a timer takes. */
export const milliseconds: OptionType<number> = {
  ...integer(0, 2 ** 31 - 1),
  expected: 'a whole number of milliseconds, below 2^31',
};

/** Names in any letter case, each standing for a value. */
export function named<const T>(values: Readonly<Record<string, T>>): OptionType<T> {
  const byName = new Map(
    Object.entries(values).map(([name, value]) => [name.toLowerCase(), value]),
  );
  return {
    expected: Object.keys(values)
      .join(', ')
      .replace(/, (?!.*, )/, ' or '),
    isPublic: true,
    parse: (written) => byName.get(written.trim().toLowerCase()),
  };
}

export function oneOf<const T extends string>(...names: T[]): OptionType<T> {
  return named(Object.fromEntries(names.map((name) => [name, name])));
}

export const boolean: OptionType<boolean> = named({ true: true, false: false });

const LIST_SEPARATOR = /(?<!\\),(?!(?<=\{\d+,)\d*\})/;

/** Separated by commas, except that of a repetition, `{1,3}`; `\,` is a comma inside an item. */
export function listOf<T>(item: OptionType<T>): OptionType<readonly T[]> {
  return {
    expected: `a comma-separated list, each ${item.expected}`,
    isPublic: item.isPublic ?? false,
    parse(written) {
      assertBare(written, 'list');
      const parts = written.split(LIST_SEPARATOR).map((part) => part.replaceAll('\\,', ',').trim());
      const items = parts.filter((part) => part !== '').map((part) => item.parse(part));
      return items.every((value) => value !== undefined) ? items : undefined;
    },
  };
}

/** A Java regular expression that must match the whole subject. */
export function wholeMatch({ ignoreCase }: { ignoreCase: boolean }): OptionType<RegExp> {
  return {
    expected: 'a regular expression',
    isPublic: true,
    parse(written) {
      const pattern = written.trim();
      assertBare(pattern);
      assertOnePattern(pattern);
      return compileWholeMatch(pattern, ignoreCase);
    },
  };
}
