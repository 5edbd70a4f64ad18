// The tables that a statement-format write may change.
import type { TableName } from './definitions.js';
import type { Tokens } from './tokens.js';

const HINTS = ['LOW_PRIORITY', 'HIGH_PRIORITY', 'DELAYED', 'IGNORE'];

/** For a write over a join, every table joined. Undefined if they cannot be told. */
export function writeTargets(tokens: Tokens): TableName[] | undefined {
  const verb = tokens.take().keyword;
  while (HINTS.includes(tokens.keyword)) tokens.take();
  switch (verb) {
    case 'INSERT':
    case 'REPLACE':
      tokens.accept('INTO');
      return [tokens.tableName()];
    case 'LOAD':
      while (!tokens.accept('INTO', 'TABLE')) tokens.skip();
      return [tokens.tableName()];
    case 'UPDATE':
      return joinedTables(tokens);
    case 'DELETE': {
      while (!tokens.accept('FROM')) tokens.skip();
      const tables = joinedTables(tokens);
      return tokens.accept('USING') ? joinedTables(tokens) : tables;
    }
    default:
      return undefined;
  }
}

function joinedTables(tokens: Tokens): TableName[] | undefined {
  const tables: TableName[] = [];
  let expectsTable = true;
  let isJoined = false;
  while (!tokens.atEnd && !['SET', 'WHERE', 'ORDER', 'LIMIT'].includes(tokens.keyword)) {
    if (expectsTable) {
      if (tokens.sees('(') || tokens.sees('{')) return undefined;
      tables.push(tokens.tableName());
      expectsTable = false;
    } else if (tokens.sees('USING') && !isJoined) {
      break;
    } else if (tokens.accept('FOR')) {
      // An index hint's FOR JOIN or FOR ORDER BY.
      tokens.take();
    } else {
      expectsTable = [',', 'JOIN', 'STRAIGHT_JOIN'].includes(tokens.keyword);
      isJoined ||= expectsTable && !tokens.sees(',');
      tokens.skip();
    }
  }
  return tables;
}

/** After the name in CREATE TABLE: whether a query fills it. */
export function isFilledByQuery(tokens: Tokens): boolean {
  let depth = 0;
  let previous = '';
  while (!tokens.atEnd) {
    const { keyword } = tokens.take();
    if (keyword === '(') depth++;
    else if (keyword === ')') depth--;
    else if (keyword === 'SELECT' || keyword === 'TABLE') return true;
    else if (keyword === 'VALUES' && (depth === 0 || previous === '(')) return true;
    previous = keyword;
  }
  return false;
}
