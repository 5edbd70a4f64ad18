import type { OptionGroup, Options, Values } from './option.js';

export interface EffectiveSetting {
  readonly key: string;
  /** As written, so a reference stays one. Null if it is hidden. */
  readonly value: string | null;
  readonly isDefault: boolean;
}

/**
 * The user's properties, from all their sources. Reading collects problems instead of throwing, so
 * that all are reported together: use no value before `assertValid` has passed.
 */
export interface Settings {
  /**
   * `prefixes` replace the group's own, for a group that is mounted under a name of the user's or
   * that inherits: the first prefix under which a key is set wins.
   * A value that is missing or wrong comes back undefined.
   */
  read<O extends Options>(group: OptionGroup<O>, ...prefixes: string[]): Values<O>;
  /** Every key under a prefix that no group has read, without the prefix: for the user's modules. */
  readRest(prefix: string): Record<string, string>;
  /** The names alone of those keys, which stay unread. A variable's is in lower case, with dots. */
  unreadKeys(prefix: string): string[];
  /** Accepts every key under a prefix unread, such as those of a sink that is not selected. */
  ignore(prefix: string): void;
  /** Adds a problem that no single group can see. */
  report(problem: string): void;
  /** Throws one FatalError that lists every problem, and every key that nothing has read. */
  assertValid(): void;
  /** Every key that has been read and has a value, in order, as anyone may see it. */
  effective(): EffectiveSetting[];
  /** Masks the secrets that have been read; one as ordinary as `1`, only where it is labelled. */
  readonly redact: (text: string) => string;
}
