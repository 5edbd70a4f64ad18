// SHOW CREATE TABLE and information_schema print `?` for a character that takes four bytes, so a
// label that holds one is asked for again, as a value of the column's own type.
import { FatalError } from '../../../errors.js';
import type { ColumnDefinition, TableDefinition } from './definitions.js';
import { mayHideCharacters } from './stored-label.js';

type Query = (sql: string) => Promise<unknown[][]>;

/**
 * Needs only SELECT on the table, and reads none of its rows. Gives the same object if no label
 * holds a `?`, and throws a FatalError that names the column if the server cannot tell.
 */
export async function exactLabels(
  definition: TableDefinition,
  query: Query,
): Promise<TableDefinition> {
  let { columns } = definition;
  for (const [place, column] of definition.columns.entries()) {
    if (!column.hasDoubtfulLabels && !mayHideCharacters(column)) continue;
    const labels = await askForLabels(definition, column, query);
    const { hasDoubtfulLabels: _, ...sure } = column;
    columns = columns.with(place, withLabels(sure, labels));
  }
  return columns === definition.columns ? definition : { ...definition, columns };
}

async function askForLabels(
  table: TableDefinition,
  column: ColumnDefinition,
  query: Query,
): Promise<string[]> {
  const version = String((await query('SELECT VERSION()'))[0]?.[0]);
  const isMariadb = version.includes('MariaDB');
  if (!isMariadb && version.startsWith('5.')) throw unreadable(table, column);
  const source = `${quote(table.database)}.${quote(table.name)}`;
  const ask = isMariadb ? throughVariable : throughRecursion;
  const labels: string[] = [];
  for (const [i, shown] of column.labels!.entries()) {
    if (!shown.includes('?')) {
      labels.push(shown);
      continue;
    }
    const number = column.type === 'enum' ? BigInt(i + 1) : 1n << BigInt(i);
    // A procedure's rows come first in a list of results.
    const [hex] = (await query(ask(source, quote(column.name), number))).flat(2);
    const label = Buffer.from(String(hex), 'hex').toString();
    if (!couldBeShownAs(label, shown)) throw unreadable(table, column);
    labels.push(label);
  }
  return labels;
}

// In hexadecimal, so that the connection's character set cannot touch it.
const LABEL = 'HEX(CONVERT(label USING utf8mb4))';

/**
 * A recursive query stores its rows in the type of its opening parts, so a number turns into a
 * label. Only a union with NULL keeps that type an ENUM or a SET; alone it would be VARCHAR.
 */
function throughRecursion(table: string, column: string, number: bigint): string {
  return `WITH RECURSIVE labels (step, label) AS (
    SELECT -1, NULL
    UNION ALL SELECT 0, t.${column} FROM (SELECT 1) AS one LEFT JOIN ${table} AS t ON FALSE
    UNION ALL SELECT 1, ${number} FROM labels WHERE step = 0
  ) SELECT ${LABEL} FROM labels WHERE step = 1`;
}

function throughVariable(table: string, column: string, number: bigint): string {
  return `BEGIN NOT ATOMIC
    DECLARE label TYPE OF ${table}.${column} DEFAULT ${number}; SELECT ${LABEL};
  END`;
}

/** Some servers print one `?` for such a character, and others one for each byte. */
function couldBeShownAs(label: string, shown: string): boolean {
  const outline = (text: string) => text.replace(/[?\P{ASCII}]+/gu, '?');
  return outline(label) === outline(shown) && !label.includes('\ufffd');
}

function withLabels(column: ColumnDefinition, labels: string[]): ColumnDefinition {
  const { default: value, ...rest } = column;
  if (value?.kind !== 'string' || !value.text.includes('?')) return { ...column, labels };
  const parts = column.type === 'set' ? value.text.split(',') : [value.text];
  const matches = parts.map((part) => labels.filter((_, i) => column.labels![i] === part));
  // A default that could be either of two labels is left out.
  if (matches.some((match) => match.length !== 1)) return { ...rest, labels };
  return { ...rest, labels, default: { ...value, text: matches.join(',') } };
}

function unreadable(table: TableDefinition, column: ColumnDefinition): FatalError {
  return new FatalError(
    `The server does not tell the exact labels of ${table.database}.${table.name}.${column.name}: it shows "?" in place of some characters.`,
    'Change the column to VARCHAR, or leave it out with column.exclude.list.',
  );
}

function quote(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}
