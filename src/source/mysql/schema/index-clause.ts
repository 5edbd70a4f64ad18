// Reads keys, indexes and constraints.
import type { KeyPart } from './definitions.js';

import type { Mutable } from './dialect.js';
import type { Tokens } from './tokens.js';

export interface IndexSpec {
  /** `foreign` is the index that a foreign key gets unless another can serve. */
  kind: 'primary' | 'unique' | 'plain' | 'special' | 'foreign' | 'period';
  name?: string;
  /** An expression has an empty `column`. */
  parts: readonly KeyPart[];
  inline?: true;
  usingHash?: true;
  ifNotExists?: boolean;
}

const OPENERS = new Set(
  'CONSTRAINT PRIMARY UNIQUE KEY INDEX FULLTEXT SPATIAL FOREIGN CHECK'.split(' '),
);
const CONSTRAINT_KINDS = ['PRIMARY', 'UNIQUE', 'FOREIGN', 'CHECK'];

/** Whether an item of a table's definition is anything but a column. */
export function seesConstraint(tokens: Tokens): boolean {
  const { keyword } = tokens;
  if (keyword === 'PERIOD') return ['FOR', 'IF'].includes(tokens.peek(1).keyword);
  if (keyword === 'VECTOR' && tokens.isMariadb && tokens.traits.version >= 110700) return true;
  return OPENERS.has(keyword);
}

/** Undefined for a check, and for the period of system versioning. */
export function readConstraint(tokens: Tokens): IndexSpec | undefined {
  let symbol: string | undefined;
  if (tokens.accept('CONSTRAINT')) {
    tokens.accept('IF', 'NOT', 'EXISTS');
    if (!CONSTRAINT_KINDS.includes(tokens.keyword)) symbol = tokens.name();
  }
  const opener = tokens.take().keyword;
  if (opener === 'CHECK' || tokens.sees('FOR', 'SYSTEM_TIME')) {
    tokens.skipItem();
    return undefined;
  }
  tokens.acceptAny('KEY', 'INDEX');
  const index: IndexSpec = { kind: indexKind(opener), parts: [] };
  index.ifNotExists = tokens.accept('IF', 'NOT', 'EXISTS');
  if (opener === 'PERIOD') tokens.expect('FOR');
  const name = tokens.sees('(') || tokens.sees('USING') ? undefined : tokens.name();
  index.name = index.kind === 'foreign' ? (symbol ?? name) : (name ?? symbol);
  readAlgorithm(tokens, index);
  readPartsAndOptions(tokens, index);
  return index;
}

export function indexKind(opener: string): IndexSpec['kind'] {
  if (opener === 'PRIMARY') return 'primary';
  if (opener === 'UNIQUE') return 'unique';
  if (opener === 'PERIOD') return 'period';
  if (opener === 'FOREIGN') return 'foreign';
  return opener === 'KEY' || opener === 'INDEX' ? 'plain' : 'special';
}

export function readAlgorithm(tokens: Tokens, index: IndexSpec): boolean {
  if (!tokens.acceptAny('USING', 'TYPE')) return false;
  if (tokens.take().keyword === 'HASH') index.usingHash = true;
  return true;
}

export function readPartsAndOptions(tokens: Tokens, index: IndexSpec): void {
  const parts: KeyPart[] = [];
  tokens.expect('(');
  do parts.push(readPart(tokens));
  while (tokens.accept(','));
  tokens.expect(')');
  index.parts = parts;
  while (!tokens.atItemEnd) if (!readAlgorithm(tokens, index)) tokens.skip();
}

function readPart(tokens: Tokens): KeyPart {
  const part: Mutable<KeyPart> = { column: '' };
  if (tokens.sees('(')) tokens.skip();
  else part.column = tokens.name();
  tokens.accept('WITHOUT', 'OVERLAPS');
  if (tokens.accept('(')) {
    part.prefix = true;
    part.length = tokens.integer();
    tokens.expect(')');
  }
  if (tokens.acceptAny('ASC', 'DESC') === 'DESC') part.descending = true;
  return part;
}
