// Cuts SQL into tokens as the server does, one at a time, so a long statement costs only its start.
import { hasMode, NotUnderstood } from './dialect.js';
import type { ServerTraits, Statement } from './dialect.js';

export type TokenKind = 'word' | 'quoted' | 'string' | 'number' | 'hex' | 'bits' | 'symbol' | 'end';

export interface Token {
  readonly kind: TokenKind;
  /** Unquoted and unescaped. */
  readonly text: string;
  /** A word in upper case, or a symbol. Empty for all that can never be syntax. */
  readonly keyword: string;
  readonly start: number;
  readonly end: number;
}

const NUMBER = /(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?/iy;
const VERSIONED_COMMENT = /\/\*(M?)!(\d{5}\d?)?/y;
const ESCAPES: Readonly<Record<string, string>> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};

const isDigit = (code: number) => code >= 48 && code <= 57;

function isWordPart(code: number): boolean {
  const letter = code | 32;
  return (
    (letter >= 97 && letter <= 122) || isDigit(code) || code === 95 || code === 36 || code > 127
  );
}

export class Lexer {
  private readonly sql: string;
  private at = 0;
  private inVersionedComment = false;
  private last: Token | undefined;

  constructor(
    private readonly statement: Statement,
    private readonly traits: ServerTraits,
  ) {
    this.sql = statement.sql;
  }

  next(): Token {
    this.skipBlanks();
    return (this.last = this.read());
  }

  private read(): Token {
    const { sql, at, statement, last } = this;
    if (at >= sql.length) return this.token('end', '', at);
    const char = sql[at]!;
    if (char === '`') return this.quoted('quoted', at, '`');
    if (char === "'") return this.quoted('string', at, "'");
    if (char === '"') {
      return this.quoted(hasMode(statement, 'ANSI_QUOTES') ? 'quoted' : 'string', at, '"');
    }
    if (char === '[' && this.traits.flavour === 'mariadb' && hasMode(statement, 'MSSQL')) {
      return this.quoted('quoted', at, ']');
    }
    const touching = last?.end === at ? last : undefined;
    if (isWordPart(sql.charCodeAt(at))) return this.wordOrLiteral(touching?.keyword === '.');
    if (char === '.' && isDigit(sql.charCodeAt(at + 1))) {
      const qualifies =
        touching?.kind === 'quoted' ||
        (touching?.kind === 'word' && touching.keyword !== 'DEFAULT');
      if (!qualifies) return this.wordOrLiteral(false);
    }
    return this.token('symbol', char, at + 1, char);
  }

  private wordOrLiteral(isQualified: boolean): Token {
    const { sql, at } = this;
    let end = at;
    while (isWordPart(sql.charCodeAt(end))) end++;
    const text = sql.slice(at, end);
    // After a dot, even digits and reserved words are a name.
    if (isQualified) return this.token('quoted', text, end);
    if (text === '' || isDigit(sql.charCodeAt(at))) {
      if (/^0x[\da-fA-F]+$/.test(text)) return this.token('hex', text.slice(2), end);
      if (/^0b[01]+$/.test(text)) return this.token('bits', text.slice(2), end);
      NUMBER.lastIndex = at;
      const number = NUMBER.exec(sql)![0];
      if (number.length >= text.length || /\D/.test(number)) {
        return this.token('number', number, at + number.length);
      }
    }
    const keyword = text.toUpperCase();
    if (sql[end] === "'") {
      if (keyword === 'X') return this.quoted('hex', end, "'");
      if (keyword === 'B') return this.quoted('bits', end, "'");
      if (keyword === 'N') return this.quoted('string', end, "'");
    }
    return this.token('word', text, end, keyword);
  }

  private quoted(kind: TokenKind, open: number, quote: string): Token {
    const { sql } = this;
    const escapes = kind === 'string' && !hasMode(this.statement, 'NO_BACKSLASH_ESCAPES');
    let text = '';
    let from = open + 1;
    for (let at = from; at < sql.length; at++) {
      const char = sql[at];
      if (char === quote) {
        if (sql[at + 1] !== quote) return this.token(kind, text + sql.slice(from, at), at + 1);
        text += sql.slice(from, ++at);
        from = at + 1;
      } else if (escapes && char === '\\') {
        const escaped = sql.charAt(at + 1);
        text += sql.slice(from, at++) + (ESCAPES[escaped] ?? escaped);
        from = at + 1;
      }
    }
    throw new NotUnderstood('a quote is never closed');
  }

  private token(kind: TokenKind, text: string, end: number, keyword = ''): Token {
    const start = this.at;
    this.at = end;
    return { kind, text, keyword, start, end };
  }

  private skipBlanks(): void {
    const { sql } = this;
    while (this.at < sql.length) {
      const char = sql[this.at]!;
      if (char <= ' ') {
        this.at++;
      } else if (char === '#' || (char === '-' && this.atDashComment())) {
        this.at = sql.indexOf('\n', this.at) + 1 || sql.length;
      } else if (char === '/' && sql[this.at + 1] === '*') {
        this.openComment();
      } else if (char === '*' && this.inVersionedComment && sql[this.at + 1] === '/') {
        this.inVersionedComment = false;
        this.at += 2;
      } else {
        return;
      }
    }
  }

  private atDashComment(): boolean {
    return this.sql[this.at + 1] === '-' && this.sql.charAt(this.at + 2) <= ' ';
  }

  private openComment(): void {
    const { sql } = this;
    const { flavour, version } = this.traits;
    VERSIONED_COMMENT.lastIndex = this.at;
    const [opening, mariadbOnly, digits] = VERSIONED_COMMENT.exec(sql) ?? [];
    if (opening !== undefined) {
      const since = Number(digits ?? 0);
      const isForeign =
        flavour === 'mysql' ? mariadbOnly : !mariadbOnly && since >= 50700 && since <= 99999;
      if (!isForeign && since <= version) {
        this.inVersionedComment = true;
        this.at += opening.length;
        return;
      }
    }
    const close = sql.indexOf('*/', this.at + 2);
    if (close < 0) throw new NotUnderstood('a comment is never closed');
    this.at = close + 2;
  }
}
