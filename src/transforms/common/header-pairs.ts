// The options of the two transforms that carry values between fields and headers.
import { oneOf } from '../../config/option-types.js';
import type { Values } from '../../config/option.js';
import { names } from './options.js';

export const headerPairs = {
  fields: { key: 'fields', type: names, required: true, doc: 'The fields.' },
  headers: { key: 'headers', type: names, required: true, doc: 'The header of each, in order.' },
  operation: {
    key: 'operation',
    type: oneOf('move', 'copy'),
    required: true,
    doc: 'Whether the original goes or stays.',
  },
} as const;

export function checkPairs({ fields, headers }: Values<typeof headerPairs>): string[] {
  return fields.length === headers.length ? [] : ['fields and headers must be equally many.'];
}
