import { boolean, integer, matching, oneOf } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';

export const backfillOptions = defineOptions({
  title: 'Incremental snapshots',
  prefix: 'debezium.source.',
  options: {
    signalTable: {
      key: 'signal.data.collection',
      type: matching(/^[^.,]+\.[^,]+$/, 'one `database.table`'),
      doc: 'The table whose inserts are signals. It need not be captured, and is never written to.',
    },
    chunkRows: {
      key: 'incremental.snapshot.chunk.size',
      type: integer(1),
      doc: 'The most rows in a chunk. Unless it is set, chunks adapt to the rows and the server.',
    },
    readOnly: {
      key: 'read.only',
      type: boolean,
      doc: 'Has no effect, as no snapshot writes to the server.',
    },
    watermarking: {
      key: 'incremental.snapshot.watermarking.strategy',
      type: oneOf('insert_insert', 'insert_delete'),
      doc: 'Has no effect, as watermarks are positions in the binlog.',
    },
    allowsDdl: {
      key: 'incremental.snapshot.allow.schema.changes',
      type: boolean,
      doc: 'Has no effect, as DDL is always allowed.',
    },
  },
});

export const loadOptions = defineOptions({
  title: 'Snapshot load',
  prefix: 'tailrace.snapshot.',
  options: {
    rowsPerSecond: {
      key: 'max.rows.per.second',
      type: integer(),
      default: '0',
      doc: 'The most rows that snapshots of any kind read in a second; 0 is no limit.',
    },
  },
});

export type BackfillOptions = ValuesOf<typeof backfillOptions> &
  ValuesOf<typeof loadOptions> & { readonly readsSignalTable: boolean };
