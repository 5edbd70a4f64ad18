// Columns that MariaDB adds to a row image although no DDL declares them.
import { maxBytesPerCharacter } from './collations.js';

import type { ColumnDefinition, ColumnType, KeyPart } from './definitions.js';
import type { IndexSpec } from './index-clause.js';

export const PERIOD_COLUMNS: readonly ColumnDefinition[] = (['start', 'end'] as const).map(
  (period) => ({
    name: `row_${period}`,
    type: 'timestamp',
    declaredType: 'TIMESTAMP',
    nullable: false,
    length: 6,
    period,
    implicit: true,
  }),
);

const MAX_KEY_BYTES = { innodb: 3072, myisam: 1000 };
const FIXED_BYTES: Partial<Record<ColumnType, number>> = {
  tinyint: 1,
  smallint: 2,
  mediumint: 3,
  int: 4,
  bigint: 8,
  float: 4,
  double: 8,
  year: 1,
  date: 3,
  inet4: 4,
  inet6: 16,
  uuid: 16,
};
const TEMPORAL_BYTES: Partial<Record<ColumnType, number>> = { time: 3, timestamp: 4, datetime: 5 };

/** One for each unique key that is too long for the engine, or that asks for a hash. */
export function hashColumns(
  indexes: readonly IndexSpec[],
  engine: string | undefined,
  columnOf: (part: KeyPart) => ColumnDefinition,
  lowerCaseNames: ReadonlyMap<string, unknown>,
): ColumnDefinition[] {
  if (engine === 'memory' || engine === 'heap') return [];
  const limit = MAX_KEY_BYTES[engine === 'myisam' ? engine : 'innodb'];
  let number = 0;
  return indexes
    .filter(({ kind }) => kind === 'unique')
    .filter(
      ({ parts, usingHash }) =>
        usingHash ||
        parts
          .filter((part) => part.column)
          .reduce((sum, part) => sum + keyBytes(part, columnOf(part)), 0) > limit,
    )
    .map(({ parts }) => {
      do number++;
      while (lowerCaseNames.has(`db_row_hash_${number}`));
      return {
        name: `DB_ROW_HASH_${number}`,
        type: 'bigint',
        declaredType: 'BIGINT',
        nullable: parts.some((part) => part.column !== '' && columnOf(part).nullable),
        unsigned: true,
        internal: true,
      };
    });
}

function keyBytes(part: KeyPart, column: ColumnDefinition): number {
  const { type, charset, labels, length = 0, scale = 0 } = column;
  const temporal = TEMPORAL_BYTES[type];
  if (temporal) return temporal + Math.ceil(length / 2);
  if (labels && type === 'enum') return labels.length > 255 ? 2 : 1;
  if (labels) return labels.length > 32 ? 8 : Math.ceil(labels.length / 8);
  if (type === 'bit') return Math.ceil(length / 8);
  if (type === 'decimal') return decimalBytes(length - scale) + decimalBytes(scale);
  if (!part.length && /text$|blob$|geometry|point|linestring|polygon/.test(type)) return Infinity;
  return FIXED_BYTES[type] ?? (part.length ?? length) * maxBytesPerCharacter(charset ?? 'binary');
}

function decimalBytes(digits: number): number {
  return Math.floor(digits / 9) * 4 + Math.ceil((digits % 9) / 2);
}
