import { wholeMatch } from '../../../config/option-types.js';
import { defineOptions, type OptionType, type ValuesOf } from '../../../config/option.js';
import { patterns } from '../filter.js';
import { ALGORITHM_NAMES, digestNamed } from './hashes.js';

const LONGEST_MASK = 65_535;

/** A pattern on `database.table.column` for each key column, in order. */
const keyColumns: OptionType<readonly RegExp[]> = {
  expected: '`table:column,column`, with `;` between tables, each name a regular expression',
  parse(written) {
    const entries = written.split(';').filter((entry) => entry.trim() !== '');
    // The colon of `(?:…)` is part of a pattern.
    const tables = entries.map((entry) => /^(.+?)(?<!\(\?):(.+)$/s.exec(entry.trim()));
    if (tables.includes(null)) return undefined;
    const pattern = wholeMatch({ ignoreCase: true });
    return tables.flatMap((parts) =>
      parts![2]!
        .split(',')
        .map((column) => pattern.parse(`(?:${parts![1]!.trim()})\\.(?:${column.trim()})`)!),
    );
  },
};

export const columnOptions = defineOptions({
  title: 'Columns',
  prefix: 'debezium.source.',
  options: {
    keyColumns: {
      key: 'message.key.columns',
      type: keyColumns,
      doc: "The columns that make a table's key, in place of its primary key.",
    },
    masks: {
      key: 'column.mask.with.<length>.chars',
      type: patterns,
      doc: 'Text columns, as `database.table.column`, to send as that many asterisks.',
    },
    hashes: {
      key: 'column.mask.hash.v2.<algorithm>.with.salt.<salt>',
      type: patterns,
      doc: 'Text columns to send as the hex digest of the salt and the value.',
    },
    javaHashes: {
      key: 'column.mask.hash.<algorithm>.with.salt.<salt>',
      type: patterns,
      doc: 'The same, of the value as Java serializes it.',
    },
    truncations: {
      key: 'column.truncate.to.<length>.chars',
      type: patterns,
      doc: 'Text, JSON or binary columns to cut to that many characters or bytes.',
    },
    describedColumns: {
      key: 'column.propagate.source.type',
      type: patterns,
      doc: 'Columns whose schemas get their SQL type, length, scale and name as parameters.',
    },
    describedTypes: {
      key: 'datatype.propagate.source.type',
      type: patterns,
      doc: 'The same, for columns whose `database.table.TYPE` matches.',
    },
  },
  check: ({ masks, truncations, hashes, javaHashes }) => [
    ...masks
      .filter(({ parts }) => !isLength(parts[0]!, LONGEST_MASK))
      .map(({ parts }) => notLength(`column.mask.with.${parts[0]}.chars`, LONGEST_MASK)),
    ...truncations
      .filter(({ parts }) => !isLength(parts[0]!, 2 ** 31 - 1))
      .map(({ parts }) => notLength(`column.truncate.to.${parts[0]}.chars`, 2 ** 31 - 1)),
    ...[...hashes, ...javaHashes]
      .filter(({ parts }) => digestNamed(parts[0]!) === undefined)
      .map(
        ({ parts }) =>
          `debezium.source.column.mask.hash names the algorithm ${parts[0]}; use ${ALGORITHM_NAMES}.`,
      ),
  ],
});

export type ColumnOptions = ValuesOf<typeof columnOptions>;

function isLength(text: string, most: number): boolean {
  return /^\d+$/.test(text) && Number(text) <= most;
}

function notLength(key: string, most: number): string {
  return `The length in debezium.source.${key} must be a whole number from 0 to ${most}.`;
}
