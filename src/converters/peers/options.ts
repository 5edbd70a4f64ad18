import { boolean, integer, oneOf } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import { FORMAT_PREFIX } from '../format-settings.js';

const flag = <const Key extends string>(key: Key, doc: string, byDefault = 'false') => ({
  key,
  type: boolean,
  default: byDefault,
  doc,
});

/** Under Maxwell's own names. */
export const maxwellOptions = defineOptions({
  title: 'Format `maxwell`',
  prefix: FORMAT_PREFIX,
  options: {
    commitInfo: flag('output_commit_info', 'Adds `xid` and `commit`.', 'true'),
    nulls: flag('output_nulls', 'Keeps columns that are NULL in `data`.', 'true'),
    nullZeroDates: flag('output_null_zerodates', 'Sends zero dates as null.'),
    position: flag('output_binlog_position', 'Adds `position`.'),
    gtid: flag('output_gtid_position', 'Adds `gtid`.'),
    serverId: flag('output_server_id', 'Adds `server_id`.'),
    threadId: flag('output_thread_id', 'Adds `thread_id`.'),
    query: flag('output_row_query', 'Adds `query`, if `include.query` is set on the source.'),
    pushTime: flag('output_push_timestamp', 'Adds `push_ts`.'),
    keyValues: flag('output_primary_keys', 'Adds `primary_key`.'),
    keyNames: flag('output_primary_key_columns', 'Adds `primary_key_columns`.'),
    ddl: flag('output_ddl', 'Sends DDL that creates, alters or drops tables and databases.'),
    keyForm: {
      key: 'kafka_key_format',
      type: oneOf('hash', 'array'),
      default: 'hash',
      doc: 'The form of keys, when they are in this format too.',
    },
  },
});

export type MaxwellOptions = ValuesOf<typeof maxwellOptions>;

export const canalOptions = defineOptions({
  title: 'Format `canal`',
  prefix: FORMAT_PREFIX,
  options: {
    mostRows: {
      key: 'max.rows',
      type: integer(1),
      default: '100',
      doc: "The most rows in a message. Above 1, a message's key names its table, not a row.",
    },
  },
});
