import { replacementProblem, rewrite } from '../../config/java-replacement.js';
import { memoizeBy } from '../../memoize.js';

/** The replacement for a text that matches, or false. Cached, since topics are few. */
export function replacer(regex: RegExp, replacement: string): (text: string) => string | false {
  // Many texts may have one replacement, and a string compares fastest with itself.
  const shared = memoizeBy((result: string) => result);
  return memoizeBy((text: string) => {
    const result = rewrite(text, regex, replacement);
    return result === undefined ? false : shared(result);
  });
}

export function replacementProblems(key: string, regex: RegExp, replacement: string): string[] {
  const problem = replacementProblem(regex, replacement);
  return problem === undefined ? [] : [`in ${key}, ${problem}.`];
}
