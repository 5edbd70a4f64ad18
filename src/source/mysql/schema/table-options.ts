// Reads the options of a table or a database, and passes those that shape nothing.
import { charsetNamed, charsetOfCollation } from './collations.js';
import type { Tokens } from './tokens.js';

export interface TableOptions {
  /** `default` stands for the enclosing database's or server's. */
  charset?: string;
  engine?: string;
  comment?: string;
  isVersioned?: boolean;
  isSequence?: boolean;
}

/** Takes at least one token. */
export function readOption(tokens: Tokens, options: TableOptions): void {
  const value = () => {
    tokens.accept('=');
    return tokens.nameOrString();
  };
  if (acceptCharsetKeyword(tokens)) {
    const charset = charsetNamed(value());
    if (charset !== 'default' || !options.charset) options.charset = charset;
  } else if (tokens.accept('COLLATE')) {
    options.charset = charsetOfCollation(value()) ?? options.charset;
  } else if (tokens.accept('ENGINE')) {
    options.engine = value().toLowerCase();
  } else if (tokens.accept('COMMENT')) {
    options.comment = value();
  } else if (tokens.accept('SEQUENCE')) {
    tokens.accept('=');
    options.isSequence = tokens.take().text === '1';
  } else if (tokens.accept('WITH', 'SYSTEM', 'VERSIONING')) {
    options.isVersioned = true;
  } else {
    // A value may be a word that would otherwise open an option.
    tokens.acceptAny('=', 'TABLESPACE');
    if (!tokens.sees('=')) tokens.skip();
  }
}

export function acceptCharsetKeyword(tokens: Tokens): boolean {
  return (
    tokens.accept('CHARSET') || tokens.accept('CHARACTER', 'SET') || tokens.accept('CHAR', 'SET')
  );
}
