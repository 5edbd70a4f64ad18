// Each option is declared once, beside the code that reads it. Validation, redaction and the
// reference page all derive from the declaration.

export interface OptionType<T> {
  /** Completes "must be …", and is the type shown in the reference. */
  readonly expected: string;
  /** Its values are numbers, choices or patterns of names, which the status page may show. */
  readonly isPublic?: boolean;
  /** Returns undefined if the text is not of this type, or throws to say more than that. */
  parse(text: string): T | undefined;
}

export interface Option<T = unknown> {
  /**
   * After the group's prefix. With placeholders, as in `column.mask.with.<length>.chars`, it stands
   * for a family of keys, and its value is the list of those that are set. What stands in place of
   * `<salt>` or `<secret>` is never printed.
   */
  readonly key: string;
  /** Other spellings of the key. */
  readonly aliases?: readonly string[];
  readonly type: OptionType<T>;
  /** One sentence. */
  readonly doc: string;
  /** As it would be written in the file. */
  readonly default?: string;
  readonly required?: true;
  /** Never printed. */
  readonly secret?: true;
  /** An empty value is parsed like any other. Otherwise it means that the key is not set. */
  readonly keepEmpty?: true;
}

export interface FamilyMember<T> {
  /** The text in each placeholder's place, in order and in the letter case that was written. */
  readonly parts: readonly string[];
  readonly value: T;
}

export type Options = Readonly<Record<string, Option>>;

type ValueOf<O> =
  O extends Option<infer T>
    ? O['key'] extends `${string}<${string}`
      ? readonly FamilyMember<T>[]
      : O extends { default: string } | { required: true }
        ? T
        : T | undefined
    : never;

export type Values<O extends Options> = { readonly [Name in keyof O]: ValueOf<O[Name]> };

export interface OptionGroup<O extends Options = Options> {
  /** Its heading in the reference. */
  readonly title: string;
  /** Ends with a dot. */
  readonly prefix: string;
  readonly options: O;
  /** Keys that are accepted and have no effect, because they only matter on a JVM. */
  readonly ignored?: readonly string[];
  /** Keys of Debezium's that stop start-up, each with the reason and what to do instead. */
  readonly refused?: Readonly<Record<string, string>>;
  /** Values at which a refused key is accepted, as it then asks for what we do anyway. */
  readonly acceptedAt?: Readonly<Record<string, string>>;
  /** A user's module declared it, so nothing vouches for its values, and none is listed. */
  readonly hidesValues?: true;
  /** Problems between options, each a sentence that names the keys. Runs if all values parsed. */
  check?(values: Values<O>): readonly string[];
}

export type ValuesOf<Group> = Group extends OptionGroup<infer O> ? Values<O> : never;

export function defineOptions<const O extends Options>(group: OptionGroup<O>): OptionGroup<O> {
  return group;
}
