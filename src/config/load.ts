import { FatalError, reasonOf } from '../errors.js';
import { expand, type Provider, UnresolvedName } from './expand.js';
import { type Declaration, declare, type Match, matchAll } from './match-group.js';
import type { Option, OptionGroup, Options, Values } from './option.js';
import { verbatim } from './option-types.js';
import { dotted, findProperty, type Property, standsFor } from './property.js';
import { createProviders, profileOptions, providerOptions } from './providers.js';
import { publicValue } from './public-value.js';
import { Redactor, SECRET_NAME } from './redactor.js';
import type { EffectiveSetting, Settings } from './settings.js';
import { readSources, type SettingsSources } from './sources.js';
import { describeUnknown, isForeign } from './unknown-keys.js';
import { type Field, validate } from './validate.js';

/** The groups that `loadSettings` reads for itself. */
export const settingsOptionGroups: readonly OptionGroup[] = [profileOptions, providerOptions];

/** Throws a FatalError only if a file cannot be read; all else waits for `assertValid`. */
export function loadSettings(sources: SettingsSources): Settings {
  return new LoadedSettings(sources);
}

interface Member extends Field {
  readonly parts: readonly string[];
  /** Its problem has been reported. */
  readonly broken?: true;
}

class LoadedSettings implements Settings {
  /** Strongest first. */
  private readonly properties: readonly Property[];
  private readonly files: readonly string[];
  private readonly references: Set<string>;
  private readonly declarations: Declaration[] = [];
  private readonly ignoredPrefixes: string[] = [];
  private readonly claimed = new Set<Property>();
  private readonly problems = new Set<string>();
  private readonly redactor = new Redactor();
  /** By key; null for a value that is never shown. */
  private readonly given = new Map<string, string | null>();
  private readonly defaults = new Map<string, string | null>();
  private readonly hidden = new Set<Option>();
  private providers: ReadonlyMap<string, Provider>;

  constructor(sources: SettingsSources) {
    const { properties, files, references } = readSources(sources);
    this.properties = properties;
    this.files = files;
    this.references = new Set(references);
    this.providers = createProviders([], sources);
    this.read(profileOptions);
    this.providers = createProviders(this.read(providerOptions).classes, sources);
  }

  read<O extends Options>(group: OptionGroup<O>, ...given: string[]): Values<O> {
    const prefixes = given.length > 0 ? given : [group.prefix];
    const declarations = declare(group, prefixes);
    this.declarations.push(...declarations);
    const matches = matchAll(this.under(prefixes), declarations);
    const options = Object.entries(group.options);
    if (group.hidesValues) for (const [, option] of options) this.hidden.add(option);
    const members = options.flatMap(([, option]) => {
      const own = matches.filter((match) => match.option === option);
      return this.membersOf(option, own, prefixes);
    });

    const sound = members.filter((member) => !member.broken);
    const { values, problems } = validate(sound);
    const parsed = sound.map(({ option, parts }, index) => ({
      option,
      parts,
      value: values[index],
    }));
    for (const { option, value } of parsed) if (option.secret) this.redactor.addSecret(value);

    const result = Object.fromEntries(
      options.map(([name, option]) => {
        const own = parsed.filter((item) => item.option === option && item.value !== undefined);
        const family = own.map(({ parts, value }) => ({ parts, value }));
        return [name, isFamily(option) ? family : family[0]?.value];
      }),
    ) as Values<O>;
    const allParsed = problems.length === 0 && sound.length === members.length;
    for (const problem of allParsed ? (group.check?.(result) ?? []) : problems)
      this.report(problem);
    return result;
  }

  readRest(prefix: string): Record<string, string> {
    const option: Option = { key: '<key>', type: verbatim, doc: '', keepEmpty: true };
    const unread = this.under([prefix]).filter((property) => !this.claimed.has(property));
    const matches = matchAll(unread, declare({ title: '', prefix, options: { option } }, [prefix]));
    const entries = groupByMember(matches).flatMap((same) => {
      const key = spellingOf(same).join();
      const guessed: Option = SECRET_NAME.test(key) ? { ...option, secret: true } : option;
      const text = this.choose(guessed, same, [prefix])?.text;
      return text === undefined ? [] : [[key, text] as const];
    });
    return Object.fromEntries(entries);
  }

  unreadKeys(prefix: string): string[] {
    return this.under([prefix])
      .filter((property) => !this.claimed.has(property))
      .map(({ key, isVariable }) => (isVariable ? dotted(key) : key).slice(prefix.length));
  }

  ignore(prefix: string): void {
    this.ignoredPrefixes.push(prefix);
  }

  report(problem: string): void {
    this.problems.add(problem);
  }

  assertValid(): void {
    const problems = new Set([...this.unreadProblems(), ...this.problems]);
    if (problems.size === 0) return;
    const count = problems.size === 1 ? 'a problem' : `${problems.size} problems`;
    const lines = [
      `The configuration has ${count}:`,
      ...[...problems].map((text) => `  - ${text}`),
    ];
    if (this.files.length === 0) {
      lines.push('No file was read: create config/application.properties, or pass --config FILE.');
    }
    throw new FatalError(this.redact(lines.join('\n')));
  }

  effective(): EffectiveSetting[] {
    const defaults = [...this.defaults].filter(([key]) => !this.given.has(key));
    const given = [...this.given].map(([key, text]) => {
      return { key, value: text && this.redact(text), isDefault: false };
    });
    return [...given, ...defaults.map(([key, value]) => ({ key, value, isDefault: true }))].sort(
      (a, b) => (a.key < b.key ? -1 : 1),
    );
  }

  // An arrow function, because it is handed to the logger.
  readonly redact = (text: string): string => this.redactor.redact(text);

  private under(prefixes: readonly string[]): Property[] {
    return this.properties.filter((item) => prefixes.some((prefix) => isUnder(item, prefix)));
  }

  private membersOf(option: Option, matches: Match[], prefixes: readonly string[]): Member[] {
    if (isFamily(option)) {
      return groupByMember(matches).flatMap((same) => this.choose(option, same, prefixes) ?? []);
    }
    const label = `${prefixes[0]}${option.key}`;
    const member = this.choose(option, matches, prefixes);
    if (!member && option.default !== undefined && !option.secret) {
      this.defaults.set(label, this.hidden.has(option) ? null : option.default);
    }
    return [member ?? { option, label, parts: [] }];
  }

  /** The value that counts among all that were given for one key, or undefined if it is unset. */
  private choose(option: Option, same: Match[], prefixes: readonly string[]): Member | undefined {
    for (const { property, pattern, parts } of same) {
      this.claimed.add(property);
      for (const secret of pattern.secretsAmong(parts)) this.redactor.addSecret(secret);
    }
    const parts = spellingOf(same);
    for (const prefix of prefixes) {
      const match = same.find((candidate) => candidate.prefix === prefix);
      if (!match) continue;
      const { property } = match;
      const member = { option, parts, label: labelOf(match) };
      try {
        const text = this.textOf(property, option);
        if (text.trim() === '' && !option.keepEmpty) continue;
        if (option.secret) this.redactor.addSecret(text);
        else this.redactor.addPublic(`${match.pattern.key} ${text}`);
        const listed = this.hidden.has(option) ? null : publicValue(option, property.text);
        this.given.set(match.pattern.show(parts), listed);
        // As written, since what a reference expands to may be a secret.
        return { ...member, text, shown: option.secret ? undefined : property.text };
      } catch (error) {
        this.report(`${member.label}: ${explain(error, property, option)}.`);
        return { ...member, broken: true };
      }
    }
    return undefined;
  }

  private textOf({ text, lostEscape }: Property, option: Option): string {
    if (lostEscape !== undefined && !option.secret) {
      throw new Error(`the file's syntax drops the backslash of \\${lostEscape}; write it twice`);
    }
    const lookUp = (name: string) => {
      this.references.add(name);
      return findProperty(this.properties, name)?.text;
    };
    return expand(text, { lookUp, providers: this.providers });
  }

  private unreadProblems(): string[] {
    const known = this.declarations.filter((item) => item.option).map((item) => item.pattern);
    const others = this.declarations.filter((item) => !item.option);
    const unread = this.properties.filter((item) => !this.claimed.has(item) && !isForeign(item));
    return unread.toReversed().flatMap((property) => {
      const matches = matchAll([property], others);
      const refused = matches.find((match) => match.refusal !== undefined);
      if (refused) {
        const key = property.isVariable ? dotted(property.key) : property.key;
        const text = findProperty(this.properties, key)?.text.trim().toLowerCase();
        const harmless = [
          '',
          ...matches.flatMap(({ acceptedAt }) => acceptedAt?.toLowerCase() ?? []),
        ];
        if (text !== undefined && harmless.includes(text)) return [];
        return `${labelOf(refused)} is not supported. ${refused.refusal}`;
      }
      const accepted =
        matches.length > 0 ||
        isUnder(property, 'quarkus.') ||
        this.ignoredPrefixes.some((prefix) => isUnder(property, prefix)) ||
        [...this.references].some((name) => standsFor(property, name));
      return accepted ? [] : describeUnknown(property, known);
    });
  }
}

function isFamily(option: Option): boolean {
  return option.key.includes('<');
}

function isUnder({ key, isVariable }: Property, prefix: string): boolean {
  return isVariable ? dotted(key).startsWith(dotted(prefix)) : key.startsWith(prefix);
}

function labelOf({ property, pattern, parts }: Match): string {
  const key = property.isVariable && !pattern.hasSecret ? property.key : pattern.show(parts);
  return `${property.origin}: ${key}`;
}

/** A file spells a placeholder's text better than a variable's name can. */
function spellingOf(same: readonly Match[]): readonly string[] {
  return (same.find(({ property }) => !property.isVariable) ?? same[0])?.parts ?? [];
}

/** Gathers the matches that are one key of a family; keys come in the order they were written. */
function groupByMember(matches: readonly Match[]): Match[][] {
  const members = new Map<string, Match[]>();
  const loosely = ({ parts }: Match) => dotted(parts.join());
  for (const match of matches.toReversed()) {
    const spelt = match.property.isVariable
      ? matches.find((other) => !other.property.isVariable && loosely(other) === loosely(match))
      : undefined;
    const name = JSON.stringify((spelt ?? match).parts);
    members.set(name, [match, ...(members.get(name) ?? [])]);
  }
  return [...members.values()];
}

function explain(error: unknown, { text }: Property, option: Option): string {
  const mayQuoteSecret =
    option.secret && error instanceof UnresolvedName && text.trim() !== `\${${error.reference}}`;
  return mayQuoteSecret ? UnresolvedName.anonymous : reasonOf(error);
}
