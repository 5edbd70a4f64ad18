import { replacementProblem, rewrite } from '../../config/java-replacement.js';
import { memoizeBy } from '../../memoize.js';

/** The replacement for a text that matches, or false. Cached, since topics are few. */
export function replacer(regex: RegExp, replacement: string): (text: string) => string | false {
  return memoizeBy((text: string) => rewrite(text, regex, replacement) ?? false);
}

export function replacementProblems(key: string, regex: RegExp, replacement: string): string[] {
  const problem = replacementProblem(regex, replacement);
  return problem === undefined ? [] : [`in ${key}, ${problem}.`];
}
