// The one limit on what is taken from the server at once: a row, a statement or any other event.
import { FatalError } from '../../../errors.js';

const SIZE_LIMIT_KEY = 'tailrace.max.event.bytes';

const MIB = 1 << 20;

/** Without a size, as the rows of a SELECT do not state theirs. */
export function describeExcess(limit: number, size?: number): string {
  const excess = size === undefined ? 'is' : `has ${size} bytes, which is`;
  return `${excess} over the limit of ${limit} bytes`;
}

/** Starts a sentence. */
export function raiseLimit(size?: number): string {
  const target = size === undefined ? '' : ` to ${Math.ceil(size / MIB) * MIB} or more`;
  return `Raise ${SIZE_LIMIT_KEY}${target}, and the process's memory with it`;
}

/** In the result of a SELECT. */
export class RowTooLarge extends FatalError {
  constructor(limit: number, table = 'a result') {
    super(
      `A row of ${table} ${describeExcess(limit)}.`,
      `${raiseLimit()}; or exclude the table, or its largest column.`,
    );
  }
}
