// The opening words of a statement that can shape a table.
import type { Tokens } from './tokens.js';

export interface Head {
  readonly verb: 'CREATE' | 'ALTER' | 'DROP' | 'RENAME';
  readonly object: 'TABLE' | 'DATABASE' | 'INDEX' | 'SEQUENCE';
  /** The words between the two, such as REPLACE, IGNORE and UNIQUE. */
  readonly modifiers: readonly string[];
}

const MODIFIERS = 'OR REPLACE ONLINE OFFLINE IGNORE UNIQUE FULLTEXT SPATIAL VECTOR'.split(' ');
const OBJECTS = new Map<string, Head['object']>([
  ['TABLE', 'TABLE'],
  ['TABLES', 'TABLE'],
  ['DATABASE', 'DATABASE'],
  ['SCHEMA', 'DATABASE'],
  ['INDEX', 'INDEX'],
  ['SEQUENCE', 'SEQUENCE'],
]);

/** Passes MariaDB's `SET STATEMENT … FOR`. The query event already holds the values it set. */
export function skipStatementSettings(tokens: Tokens): void {
  while (tokens.accept('SET', 'STATEMENT')) {
    while (!tokens.accept('FOR')) tokens.skip();
  }
}

/** Undefined for any other statement, and for one about temporary tables. */
export function readHead(tokens: Tokens): Head | undefined {
  const verb = tokens.acceptAny('CREATE', 'ALTER', 'DROP', 'RENAME') as Head['verb'] | undefined;
  if (!verb) return undefined;
  const modifiers: string[] = [];
  while (MODIFIERS.includes(tokens.keyword)) modifiers.push(tokens.take().keyword);
  const object = OBJECTS.get(tokens.keyword);
  if (!object) return undefined;
  tokens.take();
  return { verb, object, modifiers };
}
