// A DDL statement as it may be shown to anyone.
import { NotUnderstood, type ServerTraits, type Statement } from './dialect.js';
import { Lexer, type Token } from './lexer.js';

const LONGEST = 400;
const HIDDEN = '…';
/** An engine's own options may hold a password, with or without quotes. */
const PLAIN_SETTINGS = new Set('ENGINE CHARSET SET COLLATE ALGORITHM LOCK ROW_FORMAT'.split(' '));
const SIZED = /(?:CHAR|BINARY|INT|INTEGER|DECIMAL|NUMERIC|FLOAT|DOUBLE|BIT|TIME|TIMESTAMP|VECTOR)$/;

/** Its start, without comments and literals. The sizes of types stay. */
export function outlineOf(statement: Statement, traits: ServerTraits): string {
  const lexer = new Lexer(statement, traits);
  let text = '';
  let last: Token | undefined;
  let inSize = false;
  let inSetting = false;
  try {
    for (let token; (token = lexer.next()).kind !== 'end'; last = token) {
      if (text.length > LONGEST) return `${text} ${HIDDEN}`;
      const { kind, keyword, start, end } = token;
      const isName = kind === 'word' || kind === 'quoted';
      const isShown = kind === 'symbol' || (isName && !inSetting) || (kind === 'number' && inSize);
      if (last && last.end < start) text += ' ';
      text += isShown ? statement.sql.slice(start, end) : HIDDEN;
      inSetting = keyword === '=' && !PLAIN_SETTINGS.has(last?.keyword ?? '');
      if (keyword === '(') inSize = SIZED.test(last?.keyword ?? '');
      else if (kind !== 'number' && keyword !== ',') inSize = false;
    }
  } catch (error) {
    if (!(error instanceof NotUnderstood)) throw error;
    return `${text} ${HIDDEN}`;
  }
  return text;
}
