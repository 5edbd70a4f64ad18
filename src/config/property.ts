/** One key and value, as a file or the environment has it. */
export interface Property {
  readonly key: string;
  /** Before `${...}` is expanded. */
  readonly text: string;
  /** For messages: a file and line, or "environment". */
  readonly origin: string;
  /** From the environment, most of which is meant for other programs. */
  readonly isAmbient?: boolean;
  /** A variable's name stands for a key in any letter case, with `_` for any punctuation. */
  readonly isVariable?: boolean;
  /** A letter whose backslash the file's syntax removed, as it does that of `\d`. */
  readonly lostEscape?: string | undefined;
}

/** The key that a variable stands for when nothing says how it is spelt. */
export function dotted(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '.');
}

/** The strongest property of a name; among variables, that of the very same spelling. */
export function findProperty(properties: readonly Property[], name: string): Property | undefined {
  const found = properties.filter((property) => standsFor(property, name));
  return found.find(({ key, origin }) => key === name && origin === found[0]?.origin) ?? found[0];
}

export function standsFor(property: Property, key: string): boolean {
  return property.isVariable ? dotted(property.key) === dotted(key) : property.key === key;
}
