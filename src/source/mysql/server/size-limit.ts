// The one limit on what is taken from the server at once: a row, a statement or any other event.
import { integer } from '../../../config/option-types.js';
import { defineOptions } from '../../../config/option.js';
import { FatalError } from '../../../errors.js';
import { LARGE_PAYLOAD_BYTES } from './frames.js';

const MIB = 1 << 20;

export const sizeLimitOptions = defineOptions({
  title: 'Limits',
  prefix: 'tailrace.',
  options: {
    mostEventBytes: {
      key: 'max.event.bytes',
      type: integer(LARGE_PAYLOAD_BYTES, 2 ** 31 - 1),
      // An update holds two images, each of up to 64 MiB on a server with default settings.
      default: String(256 * MIB),
      doc: 'The [largest](limits.md) row, change, statement or compressed transaction that is read.',
    },
  },
});

/** Without a size, as the rows of a SELECT do not state theirs. */
export function describeExcess(limit: number, size?: number): string {
  const excess = size === undefined ? 'is' : `has ${size} bytes, which is`;
  return `${excess} over the limit of ${limit} bytes`;
}

/** Starts a sentence. */
export function raiseLimit(size?: number): string {
  const target = size === undefined ? '' : ` to ${Math.ceil(size / MIB) * MIB} or more`;
  return `Raise tailrace.max.event.bytes${target}, and the process's memory with it`;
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
