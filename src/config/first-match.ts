// Lists of thousands of patterns are mostly plain names, which are looked up and not tried in turn.
import { memoize, memoizeBy } from '../memoize.js';

/** Below this, trying each is quicker. */
const FEWEST_TO_INDEX = 16;
/** What `compileWholeMatch` makes of a name: no operator but the dot. */
const PLAIN_NAME = /^\^\(\?:((?:[^\\^$*+?()[\]{}|]|\\u\{[\da-f]+\})*)\)\$$/;

/** The position of the first whole-match pattern that matches the name, or -1. */
export function firstMatch(patterns: readonly RegExp[], name: string): number {
  if (patterns.length < FEWEST_TO_INDEX) return patterns.findIndex((each) => each.test(name));
  const { names, byName, others } = indexOf(patterns)(countDots(name));
  // A pattern is compiled when it is first tried, which costs far more than the look-up.
  const matches = (at: number): boolean => names[at] === name || patterns[at]!.test(name);
  const named = byName.get(foldCase(name))?.find(matches);
  return others.find((at) => at < (named ?? Infinity) && matches(at)) ?? named ?? -1;
}

/**
 * For names with so many dots. A dot in a pattern stands for any character, but only dots match the
 * name's own: a plain pattern with none to spare matches nothing but itself.
 */
const indexOf = memoize((patterns: readonly RegExp[]) =>
  memoizeBy((dots: number) => {
    const names = patterns.map(plainNameOf);
    const byName = new Map<string, number[]>();
    const others: number[] = [];
    for (const [at, name] of names.entries()) {
      if (name === undefined || countDots(name) > dots) others.push(at);
      else byName.set(foldCase(name), [...(byName.get(foldCase(name)) ?? []), at]);
    }
    return { names, byName, others };
  }),
);

function plainNameOf({ source }: RegExp): string | undefined {
  return PLAIN_NAME.exec(source)?.[1]!.replace(/\\u\{(\w+)\}/g, (_, code: string) =>
    String.fromCodePoint(Number.parseInt(code, 16)),
  );
}

function countDots(name: string): number {
  return name.split('.').length - 1;
}

/** Either step alone leaves some letters apart that a pattern takes as one, such as σ and ς. */
function foldCase(name: string): string {
  return name.toLowerCase().toUpperCase();
}
