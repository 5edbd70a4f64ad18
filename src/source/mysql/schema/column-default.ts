// Reads what follows DEFAULT or ON UPDATE.
import type { ColumnDefault } from './definitions.js';
import { hasMode } from './dialect.js';
import type { Tokens } from './tokens.js';

const INTRODUCERS_THAT_KEEP_TEXT = /^_(UTF8(MB[34])?|BINARY)$/;

/** Undefined for NULL and for an expression. */
export function readDefault(tokens: Tokens): ColumnDefault | undefined {
  if (tokens.acceptAny('CURRENT_TIMESTAMP', 'NOW', 'LOCALTIME', 'LOCALTIMESTAMP')) {
    if (tokens.sees('(')) tokens.skip();
    return { kind: 'now' };
  }
  const truth = tokens.acceptAny('TRUE', 'FALSE');
  if (truth) return { kind: 'number', text: truth };
  const sign = tokens.acceptAny('-', '+') ?? '';
  const introducer = readIntroducer(tokens);
  const { kind } = tokens.peek();
  if (kind === 'number') return { kind, text: sign + tokens.take().text };
  if (kind === 'hex' || kind === 'bits') return { kind, text: tokens.take().text };
  if (kind === 'string') return readString(tokens, introducer);
  skipExpression(tokens);
  return undefined;
}

/** `_latin1` or `DATE` before a literal. */
function readIntroducer(tokens: Tokens): string {
  if (!/^(_|(DATE|TIME|TIMESTAMP)$)/.test(tokens.keyword)) return '';
  return ['string', 'hex', 'bits'].includes(tokens.peek(1).kind) ? tokens.take().keyword : '';
}

function readString(tokens: Tokens, introducer: string): ColumnDefault | undefined {
  const { start } = tokens.peek();
  const text = tokens.string();
  const { statement, isMariadb } = tokens;
  if (text === '' && isMariadb && hasMode(statement, 'EMPTY_STRING_IS_NULL')) return undefined;
  // The server read the client's bytes in another character set, so the text is not its value.
  const isRecoded = introducer.startsWith('_') && !INTRODUCERS_THAT_KEEP_TEXT.test(introducer);
  if (isRecoded && /\P{ASCII}/u.test(text)) return undefined;
  const escaped = statement.sql.slice(start, tokens.offset).replace(/^n/i, '').slice(1, -1);
  return {
    kind: 'string',
    text,
    ...(escaped !== text && { escaped }),
  };
}

/** MariaDB allows one operand of any kind without brackets. */
function skipExpression(tokens: Tokens): void {
  if (tokens.sees('(') || tokens.sees('{')) return tokens.skip();
  if (tokens.sees('CASE')) {
    let depth = 0;
    do {
      if (tokens.sees('CASE')) depth++;
      else if (tokens.sees('END')) depth--;
      tokens.skip();
    } while (depth > 0);
    return;
  }
  if (!tokens.accept('NEXT', 'VALUE', 'FOR')) tokens.accept('PREVIOUS', 'VALUE', 'FOR');
  while (tokens.sees('@') || tokens.sees('\\')) tokens.take();
  tokens.columnName();
  if (tokens.sees('(')) tokens.skip();
}
