import { boolean, listOf, milliseconds, named, oneOf, text } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';

export const recordOptions = defineOptions({
  title: 'Records',
  prefix: 'debezium.source.',
  options: {
    connector: {
      key: 'connector.class',
      type: named({
        'io.debezium.connector.mysql.MySqlConnector': 'mysql',
        'io.debezium.connector.mariadb.MariaDbConnector': 'mariadb',
      }),
      default: 'io.debezium.connector.mysql.MySqlConnector',
      doc: 'Names the connector in records and schemas; either reads either server.',
    },
    tombstones: {
      key: 'tombstones.on.delete',
      type: boolean,
      default: 'true',
      doc: 'Follows each delete with a record that has its key and no value.',
    },
    skippedOperations: {
      key: 'skipped.operations',
      type: listOf(oneOf('c', 'u', 'd', 't', 'none')),
      default: 'none',
      doc: 'Streamed creates, updates, deletes or truncates to leave out.',
    },
    skipUnchanged: {
      key: 'skip.messages.without.change',
      type: boolean,
      default: 'false',
      doc: 'Leaves out an update that changes no captured column.',
    },
    includeDdl: {
      key: 'include.schema.changes',
      type: boolean,
      default: 'true',
      doc: 'Publishes DDL to the topic that is named by the prefix alone.',
    },
    includeComments: {
      key: 'include.schema.comments',
      type: boolean,
      default: 'false',
      doc: 'Puts the comments of tables and columns in schemas and DDL records.',
    },
    includeQuery: {
      key: 'include.query',
      type: boolean,
      default: 'false',
      doc: 'Fills `source.query` with the statement, where the server logs it.',
    },
    transactionMetadata: {
      key: 'provide.transaction.metadata',
      type: boolean,
      default: 'false',
      doc: 'Sends BEGIN and END records, and numbers each change within its transaction.',
    },
    contextHeaders: {
      key: 'extended.headers.enabled',
      type: boolean,
      default: 'false',
      doc: 'Adds the `__debezium.context.*` headers.',
    },
    heartbeatIntervalMs: {
      key: 'heartbeat.interval.ms',
      type: milliseconds,
      default: '0',
      doc: 'How often to send a heartbeat record; 0 is never, and the position advances anyway.',
    },
    heartbeatQuery: {
      key: 'heartbeat.action.query',
      type: text,
      doc: 'SQL to run at each heartbeat.',
    },
  },
  ignored: ['source.struct.version', 'topic.cache.size'],
});

export type RecordOptions = ValuesOf<typeof recordOptions>;
