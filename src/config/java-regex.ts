// Users' patterns were written for Java. They are compiled in Unicode mode, whose strictness turns
// whatever is not translated here into an error instead of another meaning.

const SPACE = ' \\t-\\r';
/** Java's POSIX classes cover ASCII only. */
const POSIX_CLASSES = new Map([
  ['Lower', 'a-z'],
  ['Upper', 'A-Z'],
  ['Alpha', 'a-zA-Z'],
  ['Digit', '0-9'],
  ['Alnum', 'a-zA-Z0-9'],
  ['XDigit', '0-9a-fA-F'],
  ['Punct', '!-\\/:-@\\[-`\\{-~'],
  ['Graph', '!-~'],
  ['Print', ' -~'],
  ['Blank', ' \\t'],
  ['Space', SPACE],
  ['Cntrl', '\\x00-\\x1f\\x7f'],
  ['ASCII', '\\x00-\\x7f'],
]);
const ANCHORS = new Map([
  ['\\A', '^'],
  ['\\z', '$'],
  ['\\Z', '(?=\\n?$)'],
]);

const LEADING_FLAGS = /^\(\?([isu]*)(?:-([isu]+))?\)/;
const TOKEN = /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\[pP].|\\.|\{\d+(?:,\d*)?\}|&&|./gsu;
const QUANTIFIER = /^(?:[*+?]|\{\d.*\})$/;
const CLASS_ESCAPE = /^\\[dDsSwWpP]/;

/** Throws, with the reason, if the pattern is malformed or JavaScript has no equal of it. */
export function compileWholeMatch(pattern: string, ignoreCase: boolean): RegExp {
  const [leading = '', on = '', off = ''] = LEADING_FLAGS.exec(pattern) ?? [];
  const caseless = (ignoreCase || on.includes('i')) && !off.includes('i');
  const flags = `u${caseless ? 'i' : ''}${on.includes('s') ? 's' : ''}`;
  const source = translate(pattern.slice(leading.length));
  try {
    // Compiled alone first: `a)|(b` would be valid once wrapped.
    return new RegExp(`^(?:${new RegExp(source, flags).source})$`, flags);
  } catch (error) {
    const reason = (error as SyntaxError).message.split(': ').at(-1)?.toLowerCase();
    throw new Error(`it is malformed (${reason})`, { cause: error });
  }
}

function translate(pattern: string): string {
  let source = '';
  let classStart = -1;
  let previous = '';
  for (const { 0: token, index } of pattern.matchAll(TOKEN)) {
    const inClass = classStart >= 0;
    if (token.startsWith('\\')) {
      source += translateEscape(token, inClass);
    } else if (inClass) {
      if (token === '[' || token === '&&') throw unsupported('a class within a class');
      const first = /^\[\^?$/.test(pattern.slice(classStart, index));
      if (token === ']' && !first) classStart = -1;
      const plain = token === ']' ? first : token === '-' && CLASS_ESCAPE.test(previous);
      source += plain ? literal(token) : token;
    } else {
      if (token === '+' && QUANTIFIER.test(previous)) throw unsupported('a possessive quantifier');
      if (token === '?' && previous === '(') checkGroup(pattern.slice(index + 1));
      if (token === '[') classStart = index;
      source += token === ']' || token === '}' ? literal(token) : token;
    }
    previous = token;
  }
  return source;
}

function checkGroup(rest: string): void {
  if (rest.startsWith('>')) throw unsupported('an atomic group');
  if (/^[a-zA-Z-]/.test(rest)) throw unsupported('a flag other than a leading (?i) or (?s)');
}

function translateEscape(token: string, inClass: boolean): string {
  const letter = token.charAt(1);
  if (letter === 'Q') return literal(token.slice(2).replace(/\\E$/, ''));
  if (letter === '') return token;
  if (!/[a-zA-Z0-9]/.test(letter)) return literal(token.slice(1));
  if (token.startsWith('\\x{')) return `\\u${token.slice(2)}`;
  if (letter === 's') return inClass ? SPACE : `[${SPACE}]`;
  if (letter === 'S' && !inClass) return `[^${SPACE}]`;
  if (letter === 'p' || letter === 'P') return translateProperty(token, inClass);
  const anchor = inClass ? undefined : ANCHORS.get(token);
  if (anchor !== undefined) return anchor;
  if (/[dDSwWbBtnrfcxuk1-9]/.test(letter)) return token;
  throw unsupported(token);
}

function translateProperty(token: string, inClass: boolean): string {
  const name = token.slice(2).replace(/[{}]/g, '');
  const negated = token.startsWith('\\P');
  const ranges = POSIX_CLASSES.get(name);
  if (ranges !== undefined && !inClass) return `[${negated ? '^' : ''}${ranges}]`;
  if (ranges !== undefined && !negated) return ranges;
  const category = /^(?:Is)?([CLMNPSZ][a-z]?)$/.exec(name)?.[1];
  if (category === undefined) throw unsupported(token);
  return `${token.slice(0, 2)}{${category}}`;
}

function literal(text: string): string {
  return text.replace(/./gsu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

function unsupported(what: string): Error {
  return new Error(`${what} is Java syntax that Tailrace does not support; write it another way`);
}
