// A signal's SQL goes inside our own SELECT, between parentheses, on a read-only session.
import { SignalRefused } from '../../signal.js';
import { NotUnderstood, type ServerTraits } from '../schema/dialect.js';
import { Lexer, type Token } from '../schema/lexer.js';
import type { Selection } from '../snapshot/table-query.js';

const FORBIDDEN: ReadonlyMap<string, string> = new Map([
  [';', 'it has a second statement'],
  ['?', 'it has a placeholder'],
  ['INTO', 'INTO would write'],
  ['UPDATE', 'UPDATE would lock or write'],
  ['LOCK', 'LOCK would hold up writes'],
  ['FOR SHARE', 'FOR SHARE would hold up writes'],
  [': =', ':= would set a variable'],
]);

/** Throws SignalRefused, whose text quotes nothing of the filter. */
export function parseFilter(filter: string, traits: ServerTraits): Selection {
  // Tried only from the start of each run of blanks, or the time would be quadratic.
  const sql = filter.replace(/(?<![\s;])[\s;]+$/, '');
  const lexer = new Lexer({ sql, database: '', sqlMode: 0n }, traits);
  let first: Token | undefined;
  let start = 0;
  let last: Token | undefined;
  let depth = 0;
  try {
    do {
      const token = lexer.next();
      // Servers differ in which comments they run, so only without any is the text unambiguous.
      if (/[^ \t\r\n]/.test(sql.slice(last?.end ?? 0, token.start))) refuse('it has a comment');
      const { keyword } = token;
      const fault = FORBIDDEN.get(keyword) ?? FORBIDDEN.get(`${last?.keyword} ${keyword}`);
      if (fault) refuse(fault);
      if (keyword === '(') depth++;
      if (keyword === ')' && --depth < 0) break;
      if (!first && keyword === 'WHERE') start = token.end;
      else first ??= token;
      last = token;
    } while (last.kind !== 'end');
  } catch (error) {
    if (!(error instanceof NotUnderstood)) throw error;
    refuse(error.message);
  }
  if (depth !== 0) refuse('its parentheses do not match');
  if (first!.kind === 'end') refuse('it is empty');
  const text = sql.slice(start);
  return ['SELECT', 'WITH'].includes(first!.keyword) ? { select: text } : { condition: text };
}

function refuse(reason: string): never {
  throw new SignalRefused(`Its filter cannot be used: ${reason}.`);
}
