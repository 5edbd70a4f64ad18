import type { TableName } from './definitions.js';
import { NotUnderstood } from './dialect.js';
import type { ServerTraits, Statement } from './dialect.js';
import { Lexer } from './lexer.js';
import type { Token } from './lexer.js';

/** A cursor over one statement. Nothing here or in its users recurses, so depth costs no stack. */
export class Tokens {
  readonly isMariadb: boolean;
  private readonly lexer: Lexer;
  private current: Token | undefined;
  private readonly ahead: Token[] = [];
  /** Where the last token taken ended. */
  offset = 0;

  constructor(
    readonly statement: Statement,
    readonly traits: ServerTraits,
  ) {
    this.lexer = new Lexer(statement, traits);
    this.isMariadb = traits.flavour === 'mariadb';
  }

  peek(distance = 0): Token {
    this.current ??= this.ahead.shift() ?? this.lexer.next();
    if (distance === 0) return this.current;
    while (this.ahead.length < distance) this.ahead.push(this.lexer.next());
    return this.ahead[distance - 1]!;
  }

  get keyword(): string {
    return this.peek().keyword;
  }

  get atEnd(): boolean {
    return this.peek().kind === 'end' || this.keyword === ';';
  }

  /** At the end of one item of a list. */
  get atItemEnd(): boolean {
    return this.atEnd || this.keyword === ',' || this.keyword === ')';
  }

  take(): Token {
    const token = this.peek();
    if (token.kind === 'end') throw this.unexpected();
    this.current = undefined;
    this.offset = token.end;
    return token;
  }

  sees(...keywords: string[]): boolean {
    for (let i = 0; i < keywords.length; i++) {
      if (this.peek(i).keyword !== keywords[i]) return false;
    }
    return true;
  }

  /** Takes the whole sequence, or nothing. */
  accept(...keywords: string[]): boolean {
    if (!this.sees(...keywords)) return false;
    for (let i = 0; i < keywords.length; i++) this.take();
    return true;
  }

  acceptAny(...keywords: string[]): string | undefined {
    return keywords.includes(this.keyword) ? this.take().keyword : undefined;
  }

  expect(keyword: string): void {
    if (this.keyword !== keyword) throw this.unexpected();
    this.take();
  }

  name(): string {
    const { kind } = this.peek();
    if (kind !== 'word' && kind !== 'quoted') throw this.unexpected();
    return this.take().text;
  }

  /** Character sets, collations and engines may be written either way. */
  nameOrString(): string {
    return this.peek().kind === 'string' ? this.take().text : this.name();
  }

  /** Older servers allow `table.column` wherever a column is named. */
  columnName(): string {
    this.accept('.');
    let name = this.name();
    while (this.accept('.')) name = this.name();
    return name;
  }

  databaseName(): string {
    return this.stored(this.name());
  }

  tableName(): TableName {
    this.accept('.');
    const first = this.stored(this.name());
    if (this.accept('.')) return { database: first, name: this.stored(this.name()) };
    return { database: this.stored(this.statement.database), name: first };
  }

  integer(): number {
    if (this.peek().kind !== 'number') throw this.unexpected();
    return Number.parseInt(this.take().text, 10);
  }

  /** Adjacent literals are one. */
  string(): string {
    if (this.peek().kind !== 'string') throw this.unexpected();
    let text = '';
    while (this.peek().kind === 'string') text += this.take().text;
    return text;
  }

  /** Passes one token, or a whole bracketed group. */
  skip(): void {
    let depth = 0;
    do {
      const { keyword } = this.take();
      if (keyword === '(' || keyword === '{') depth++;
      else if (keyword === ')' || keyword === '}') depth--;
    } while (depth > 0);
  }

  skipItem(): void {
    while (!this.atItemEnd) this.skip();
  }

  /** MariaDB's limit on waiting for a lock. */
  skipWait(): void {
    if (this.accept('WAIT')) this.take();
    else this.accept('NOWAIT');
  }

  unexpected(): NotUnderstood {
    const { kind, keyword, start } = this.peek();
    if (kind === 'end') return new NotUnderstood('the statement ends too soon');
    return new NotUnderstood(
      `unexpected ${keyword.slice(0, 64) || kind} at character ${start + 1}`,
    );
  }

  private stored(name: string): string {
    return this.traits.lowerCaseTableNames === 1 ? name.toLowerCase() : name;
  }
}
