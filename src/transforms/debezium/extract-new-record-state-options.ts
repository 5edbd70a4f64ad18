import { boolean, oneOf, text } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import { PREFIX, tuples, useDefaults } from '../common/options.js';

export interface Reference {
  /** Undefined if it was named without its struct. */
  readonly struct: string | undefined;
  readonly field: string;
  readonly alias: string;
}

const references = tuples('[struct.]field[:name]', (path, alias): Reference | undefined => {
  const [first, second, ...more] = path!.split('.');
  if (more.length > 0) return undefined;
  const struct = second && first;
  return { struct, field: second ?? first!, alias: alias ?? path!.replace('.', '_') };
});

const prefix = { type: text, default: '__', keepEmpty: true } as const;

export const options = defineOptions({
  title: 'Transform `ExtractNewRecordState`',
  prefix: PREFIX,
  options: {
    mode: {
      key: 'delete.tombstone.handling.mode',
      type: oneOf('tombstone', 'delete-to-tombstone', 'drop', 'rewrite', 'rewrite-with-tombstone'),
      doc: 'What becomes of a delete and its tombstone; `tombstone` if no such key is set.',
    },
    deletes: {
      key: 'delete.handling.mode',
      type: oneOf('drop', 'rewrite', 'none'),
      doc: 'The older key for deletes, with the meaning that it had up to Debezium 3.1.',
    },
    dropsTombstones: {
      key: 'drop.tombstones',
      type: boolean,
      doc: 'The older key for tombstones, likewise.',
    },
    addFields: {
      key: 'add.fields',
      type: references,
      doc: 'Fields of the envelope to add to the row, such as `op,table,source.ts_ms`.',
    },
    fieldPrefix: { key: 'add.fields.prefix', ...prefix, doc: 'Starts their names.' },
    addHeaders: { key: 'add.headers', type: references, doc: 'Likewise, to add as headers.' },
    headerPrefix: { key: 'add.headers.prefix', ...prefix, doc: 'Starts their names.' },
    routeBy: {
      key: 'route.by.field',
      type: text,
      doc: 'A text column whose value, unless blank, is the topic.',
    },
    dropHeader: {
      key: 'drop.fields.header.name',
      type: text,
      doc: 'A header that lists fields to drop, as ExtractChangedRecordState writes it.',
    },
    dropsFromKey: {
      key: 'drop.fields.from.key',
      type: boolean,
      default: 'false',
      doc: 'Drops them from the key too.',
    },
    dropsOnlyOptional: {
      key: 'drop.fields.keep.schema.compatible',
      type: boolean,
      default: 'true',
      doc: 'Drops only those that are optional.',
    },
    useDefaults,
  },
});

export type Settings = ValuesOf<typeof options>;

export interface DeleteHandling {
  /** `none` leaves a null value that has its schema. */
  readonly deletes: 'none' | 'tombstone' | 'drop' | 'rewrite';
  readonly keepsTombstones: boolean;
}

export function deleteHandlingOf({ mode, deletes, dropsTombstones }: Settings): DeleteHandling {
  if (mode === undefined) {
    const keepsTombstones = dropsTombstones === false;
    // A delete is left out by default only where its tombstone still tells of it.
    return { deletes: deletes ?? (keepsTombstones ? 'drop' : 'none'), keepsTombstones };
  }
  const byMode = {
    tombstone: 'none',
    'delete-to-tombstone': 'tombstone',
    drop: 'drop',
    rewrite: 'rewrite',
    'rewrite-with-tombstone': 'rewrite',
  } as const;
  return { deletes: byMode[mode], keepsTombstones: mode === 'rewrite-with-tombstone' };
}
