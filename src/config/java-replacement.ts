// The replacement text of Java's Matcher: `$1`, `${name}`, and a backslash before a literal.

const TOKEN = /\\(.)|\$\{(\w+)\}|\$(\d+)|[$\\]/gs;

/** Undefined if the pattern, one from `compileWholeMatch`, does not match. */
export function rewrite(subject: string, pattern: RegExp, replacement: string): string | undefined {
  const match = pattern.exec(subject);
  return match ? fill(replacement, match) : undefined;
}

/** What is wrong with the replacement, if anything. */
export function replacementProblem(pattern: RegExp, replacement: string): string | undefined {
  try {
    fill(replacement, new RegExp(`${pattern.source}|`, pattern.flags).exec('')!);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

function fill(replacement: string, match: RegExpExecArray): string {
  return replacement.replace(TOKEN, (token, literal?: string, name?: string, digits?: string) => {
    if (literal !== undefined) return literal;
    if (name !== undefined && match.groups && name in match.groups) return match.groups[name] ?? '';
    // As many digits as name a group; the rest are text.
    for (let size = digits?.length ?? 0; size > 0; size--) {
      const group = Number(digits!.slice(0, size));
      if (group < match.length) return (match[group] ?? '') + digits!.slice(size);
    }
    throw new Error(`${token} names no group of the pattern`);
  });
}
