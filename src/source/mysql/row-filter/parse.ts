// The part of SQL's WHERE syntax whose meaning can be reproduced exactly.
import { NotUnderstood } from '../schema/dialect.js';
import { Tokens } from '../schema/tokens.js';

export type Literal =
  { readonly kind: 'null' } | { readonly kind: 'number' | 'string' | 'hex'; readonly text: string };

export interface ColumnName {
  readonly kind: 'column';
  readonly name: string;
}

export type Operand = ColumnName | Literal;
export type Comparator = '=' | '<=>' | '<' | '<=' | '>' | '>=';

export type Condition =
  | { readonly kind: 'and' | 'or'; readonly terms: readonly Condition[] }
  | { readonly kind: 'not'; readonly term: Condition }
  | { readonly kind: 'is'; readonly term: Condition; readonly truth: boolean }
  | { readonly kind: 'isNull'; readonly column: string; readonly negated: boolean }
  | { readonly kind: 'like'; readonly column: string; readonly pattern: string }
  | {
      readonly kind: 'compare';
      readonly column: string;
      readonly by: Comparator;
      readonly to: Operand;
    };

const DEEPEST = 100;
const TRAITS = {
  flavour: 'mysql',
  version: 0,
  lowerCaseTableNames: 0,
  charset: 'utf8mb4',
} as const;
const MIRRORED = { '=': '=', '<=>': '<=>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
const NOT_A_NAME =
  /^(?:AND|OR|NOT|XOR|IS|IN|LIKE|BETWEEN|SELECT|CASE|EXISTS|INTERVAL|BINARY|(?:CURRENT|UTC)_\w+|LOCALTIME\w*)$/;
const ZERO: Literal = { kind: 'number', text: '0' };

/** Throws, with the reason, if it is not in that part. */
export function parseCondition(sql: string): Condition {
  const tokens = new Tokens({ sql, database: '', sqlMode: 0n }, TRAITS);
  try {
    tokens.accept('WHERE');
    const condition = disjunction(tokens, 0);
    tokens.accept(';');
    if (tokens.peek().kind === 'end') return condition;
    throw tokens.unexpected();
  } catch (cause) {
    if (!(cause instanceof NotUnderstood)) throw cause;
    throw new Error(
      `${cause.message}. A filter compares columns with literals by =, <>, <, <=, >, >=, <=>, ` +
        'IN, BETWEEN, LIKE and IS, joined by AND, OR and NOT',
      { cause },
    );
  }
}

const not = (term: Condition): Condition => ({ kind: 'not', term });

function disjunction(tokens: Tokens, depth: number): Condition {
  const joined = (kind: 'and' | 'or', next: () => Condition): Condition => {
    const terms = [next()];
    while (tokens.accept(kind.toUpperCase())) terms.push(next());
    return terms.length === 1 ? terms[0]! : { kind, terms };
  };
  return joined('or', () => joined('and', () => negation(tokens, depth)));
}

function negation(tokens: Tokens, depth: number): Condition {
  if (depth > DEEPEST) throw new Error(`it is nested more than ${DEEPEST} deep`);
  if (tokens.accept('NOT')) return not(negation(tokens, depth + 1));
  let term: Condition;
  if (tokens.accept('(')) {
    term = disjunction(tokens, depth + 1);
    tokens.expect(')');
  } else {
    term = predicate(tokens);
  }
  if (!tokens.accept('IS')) return term;
  const negated = tokens.accept('NOT');
  const truth = tokens.acceptAny('TRUE', 'FALSE');
  if (!truth) throw tokens.unexpected();
  const test: Condition = { kind: 'is', term, truth: truth === 'TRUE' };
  return negated ? not(test) : test;
}

function predicate(tokens: Tokens): Condition {
  const left = operand(tokens);
  const by = comparator(tokens);
  if (by === '<>') return not(compare(left, '=', operand(tokens)));
  if (by) return compare(left, by, operand(tokens));
  if (left.kind !== 'column') throw tokens.unexpected();
  const column = left.name;
  if (tokens.accept('IS', 'NULL')) return { kind: 'isNull', column, negated: false };
  if (tokens.accept('IS', 'NOT', 'NULL')) return { kind: 'isNull', column, negated: true };
  if (tokens.accept('NOT')) {
    const term = membership(tokens, left);
    if (term) return not(term);
    throw tokens.unexpected();
  }
  return membership(tokens, left) ?? not(compare(left, '=', ZERO));
}

function membership(tokens: Tokens, left: ColumnName): Condition | undefined {
  if (tokens.accept('LIKE')) return { kind: 'like', column: left.name, pattern: tokens.string() };
  if (tokens.accept('BETWEEN')) {
    const low = compare(left, '>=', operand(tokens));
    tokens.expect('AND');
    return { kind: 'and', terms: [low, compare(left, '<=', operand(tokens))] };
  }
  if (!tokens.accept('IN')) return undefined;
  tokens.expect('(');
  const terms: Condition[] = [];
  do terms.push(compare(left, '=', operand(tokens)));
  while (tokens.accept(','));
  tokens.expect(')');
  return { kind: 'or', terms };
}

function compare(left: Operand, by: Comparator, right: Operand): Condition {
  if (left.kind === 'column') return { kind: 'compare', column: left.name, by, to: right };
  if (right.kind === 'column') return compare(right, MIRRORED[by], left);
  throw new NotUnderstood('a comparison names no column');
}

function comparator(tokens: Tokens): Comparator | '<>' | undefined {
  let text = '';
  while (
    /^[<>=!]$/.test(tokens.keyword) &&
    (text === '' || tokens.peek().start === tokens.offset)
  ) {
    text += tokens.take().text;
  }
  if (text === '<>' || text === '!=') return '<>';
  if (text === '' || text in MIRRORED) return (text as Comparator) || undefined;
  throw new NotUnderstood(`${text} is no comparison`);
}

function operand(tokens: Tokens): Operand {
  const sign = tokens.acceptAny('-', '+');
  const { kind, text, keyword } = tokens.peek();
  if (sign && kind !== 'number') throw tokens.unexpected();
  const isTyped = /^(?:DATE|TIME|TIMESTAMP)$/.test(keyword) && tokens.peek(1).kind === 'string';
  if (kind === 'word' && tokens.peek(1).keyword === '(') {
    throw new NotUnderstood(`${text}(…) is not supported`);
  }
  if (kind === 'symbol' || kind === 'bits' || NOT_A_NAME.test(keyword)) throw tokens.unexpected();
  tokens.take();
  if (isTyped) return { kind: 'string', text: tokens.string() };
  if (kind === 'number') return { kind, text: sign === '-' ? `-${text}` : text };
  if (kind === 'string' || kind === 'hex') return { kind, text };
  if (keyword === 'NULL') return { kind: 'null' };
  if (keyword === 'TRUE') return { kind: 'number', text: '1' };
  return keyword === 'FALSE' ? ZERO : { kind: 'column', name: text };
}

/** The strings that each column is compared with, by its name in lower case. */
export function textsIn(condition: Condition, found = new Map<string, string[]>()) {
  const add = (column: string, text: string): void => {
    const name = column.toLowerCase();
    if (!found.get(name)?.push(text)) found.set(name, [text]);
  };
  if ('terms' in condition) for (const term of condition.terms) textsIn(term, found);
  else if ('term' in condition) textsIn(condition.term, found);
  else if (condition.kind === 'like') add(condition.column, condition.pattern);
  else if (condition.kind === 'compare' && condition.to.kind === 'string') {
    add(condition.column, condition.to.text);
  }
  return found;
}
