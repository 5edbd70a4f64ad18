// Java's replacement strings: `$1`, `${name}`, and a backslash before a character that is literal.
import { messageOf } from '../../errors.js';
import { memoizeBy } from './memoize.js';

type Piece = (match: RegExpExecArray) => string | undefined;

/** The replacement for a text that matches, or false. Cached, since topics are few. */
export function replacer(regex: RegExp, replacement: string): (text: string) => string | false {
  const pieces = compile(regex, replacement);
  return memoizeBy((text: string) => {
    const match = regex.exec(text);
    return match ? pieces.map((piece) => piece(match) ?? '').join('') : false;
  });
}

export function replacementProblems(key: string, regex: RegExp, replacement: string): string[] {
  try {
    compile(regex, replacement);
    return [];
  } catch (error) {
    return [`${key} ${messageOf(error)}.`];
  }
}

function compile(regex: RegExp, replacement: string): Piece[] {
  const empty = new RegExp(`${regex.source}|`, regex.flags).exec('')!;
  const tokens = replacement.matchAll(/\\(.)|\$(\d+)|\$\{(\w+)\}|[^\\$]+|./gs);
  return [...tokens].map(([token, escaped, digits, name]): Piece => {
    if (name !== undefined && name in (empty.groups ?? {})) return ({ groups }) => groups![name];
    if (digits !== undefined && Number(digits[0]) < empty.length) {
      // Digits belong to the number only while there is such a group.
      let length = digits.length;
      while (Number(digits.slice(0, length)) >= empty.length) length--;
      return (match) => (match[Number(digits.slice(0, length))] ?? '') + digits.slice(length);
    }
    if (escaped === undefined && /^[$\\]/.test(token)) {
      throw new Error(`has ${token}, which names no group of the regular expression`);
    }
    return () => escaped ?? token;
  });
}
