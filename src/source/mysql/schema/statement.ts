// Sorts the statements found in a binlog by what they mean for capture.
import type { TableName } from './definitions.js';
import { NotUnderstood } from './dialect.js';
import type { ServerTraits, Statement } from './dialect.js';
import { readHead, skipStatementSettings } from './statement-head.js';
import { Tokens } from './tokens.js';
import { isFilledByQuery, writeTargets } from './write-targets.js';

export type { ServerTraits, Statement } from './dialect.js';

export type Classification =
  | { readonly kind: 'begin' | 'commit' | 'rollback' }
  /** `name` is normalised for comparing. */
  | { readonly kind: 'savepoint' | 'rollback-to'; readonly name: string }
  | {
      readonly kind: 'xa-start' | 'xa-end' | 'xa-commit' | 'xa-rollback';
      /** `X'..',X'..',n`, with lower-case digits. */
      readonly xid: string;
      readonly onePhase?: true;
    }
  /** Rows changed with no row events. `tables` is undefined if they cannot be told. */
  | { readonly kind: 'write'; readonly tables: TableName[] | undefined }
  | { readonly kind: 'truncate'; readonly table: TableName }
  | { readonly kind: 'ddl' }
  | { readonly kind: 'other' };

const WRITES = new Set('INSERT REPLACE UPDATE DELETE LOAD SELECT DO WITH ('.split(' '));
/** What MySQL 5.7 logs, in any format, for a MEMORY table. Whoever wrote it, no row is left. */
const EMPTIED_BY_RESTART = /^DELETE FROM `[^`]+`\.`[^`]+`$/;
const XA_KINDS = {
  START: 'xa-start',
  BEGIN: 'xa-start',
  END: 'xa-end',
  COMMIT: 'xa-commit',
  ROLLBACK: 'xa-rollback',
} as const;

/** Never throws. A statement that may change rows but cannot be read is a write to any table. */
export function classify(statement: Statement, traits: ServerTraits): Classification {
  // These open and close nearly every transaction.
  if (statement.sql === 'BEGIN') return { kind: 'begin' };
  if (statement.sql === 'COMMIT') return { kind: 'commit' };
  const tokens = new Tokens(statement, traits);
  return readOr({ kind: 'write', tables: undefined }, () => read(tokens));
}

function readOr(fallback: Classification, attempt: () => Classification): Classification {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof NotUnderstood) return fallback;
    throw error;
  }
}

function read(tokens: Tokens): Classification {
  skipStatementSettings(tokens);
  // MariaDB's ANALYZE runs the statement that it explains.
  if (tokens.accept('ANALYZE') && tokens.accept('FORMAT', '=')) tokens.take();
  if (EMPTIED_BY_RESTART.test(tokens.statement.sql) && tokens.accept('DELETE', 'FROM')) {
    return { kind: 'truncate', table: tokens.tableName() };
  }
  if (WRITES.has(tokens.keyword)) return { kind: 'write', tables: writeTargets(tokens) };
  if (tokens.accept('BEGIN') || tokens.accept('START', 'TRANSACTION')) return { kind: 'begin' };
  if (tokens.accept('COMMIT')) return { kind: 'commit' };
  if (tokens.accept('SAVEPOINT')) return { kind: 'savepoint', name: savepointName(tokens) };
  if (tokens.accept('ROLLBACK')) {
    tokens.accept('WORK');
    if (!tokens.accept('TO')) return { kind: 'rollback' };
    if (tokens.peek(1).kind !== 'end') tokens.accept('SAVEPOINT');
    return { kind: 'rollback-to', name: savepointName(tokens) };
  }
  if (tokens.accept('XA')) return readXa(tokens);
  if (tokens.accept('TRUNCATE')) {
    tokens.accept('TABLE');
    return { kind: 'truncate', table: tokens.tableName() };
  }
  const head = readHead(tokens);
  if (!head) return { kind: 'other' };
  if (head.verb !== 'CREATE' || head.object !== 'TABLE') return { kind: 'ddl' };
  return readOr({ kind: 'ddl' }, () => {
    tokens.accept('IF', 'NOT', 'EXISTS');
    const table = tokens.tableName();
    return isFilledByQuery(tokens) ? { kind: 'write', tables: [table] } : { kind: 'ddl' };
  });
}

/** The server compares savepoints without regard to case or accents. */
function savepointName(tokens: Tokens): string {
  return tokens
    .nameOrString()
    .replace(/[\u00c0-\u024f\u0370-\u03ff\u1e00-\u1fff]/g, (letter) => letter.normalize('NFD')[0]!)
    .replaceAll('ß', 's')
    .toLowerCase();
}

function readXa(tokens: Tokens): Classification {
  const verb = tokens.acceptAny(...Object.keys(XA_KINDS)) as keyof typeof XA_KINDS | undefined;
  if (!verb) return { kind: 'other' };
  const part = () => {
    const { kind, text } = tokens.take();
    return kind === 'hex' ? text.toLowerCase() : Buffer.from(text).toString('hex');
  };
  const transaction = part();
  const branch = tokens.accept(',') ? part() : '';
  const format = tokens.accept(',') ? tokens.take().text : '1';
  const xid = `X'${transaction}',X'${branch}',${format}`;
  const kind = XA_KINDS[verb];
  return tokens.accept('ONE', 'PHASE') ? { kind, xid, onePhase: true } : { kind, xid };
}
