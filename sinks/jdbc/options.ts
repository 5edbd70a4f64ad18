import { defineOptions, types, type ValuesOf } from '../../src/index.js';
import { databaseUrl } from './url.js';

const fieldList = types.listOf(types.text);

export const jdbcOptions = defineOptions({
  title: 'Sink `jdbc`',
  prefix: 'debezium.sink.jdbc.',
  options: {
    url: {
      key: 'connection.url',
      type: databaseUrl,
      required: true,
      secret: true,
      doc: 'The target database.',
    },
    user: {
      key: 'connection.username',
      aliases: ['connection.user'],
      type: types.text,
      doc: 'The account to log in as.',
    },
    password: {
      key: 'connection.password',
      type: types.verbatim,
      secret: true,
      doc: 'Its password.',
    },
    tableFormat: {
      key: 'collection.name.format',
      aliases: ['table.name.format'],
      type: types.matching(
        /^(?:[^$]|\$(?!\{)|\$\{(?:topic|source\.db|source\.table)\})+$/,
        'a name that may hold `${topic}`, `${source.db}` and `${source.table}`',
      ),
      doc: "The target table's name, with `$${…}` in a file; unset, it is the topic with `_` for each dot.",
    },
    keepsCase: {
      key: 'quote.identifiers',
      type: types.boolean,
      default: 'true',
      doc: 'If false, what is created in PostgreSQL is named in lower case; names are quoted either way.',
    },
    insertMode: {
      key: 'insert.mode',
      type: types.oneOf('upsert', 'insert'),
      default: 'upsert',
      doc: 'Keeps one row per key, or adds a row for each create and update.',
    },
    keyMode: {
      key: 'primary.key.mode',
      type: types.oneOf('record_key', 'record_value', 'none'),
      default: 'record_key',
      doc: "Where the target's primary key comes from.",
    },
    keyFields: {
      key: 'primary.key.fields',
      type: fieldList,
      doc: 'Its fields, if not all those of the key.',
    },
    deletes: {
      key: 'delete.enabled',
      type: types.boolean,
      default: 'true',
      doc: 'Applies deletes and tombstones, unless `insert.mode` is `insert`.',
    },
    truncates: {
      key: 'truncate.enabled',
      type: types.boolean,
      doc: 'Empties a table when its source is truncated, with the same exception; unset, a truncate stops capture if routing may have merged tables.',
    },
    evolution: {
      key: 'schema.evolution',
      type: types.oneOf('basic', 'none'),
      default: 'basic',
      doc: 'Whether tables are created, and columns added and widened.',
    },
    includeFields: {
      key: 'field.include.list',
      type: fieldList,
      doc: 'Writes only these fields and the key, each as `field` or `topic:field`.',
    },
    excludeFields: {
      key: 'field.exclude.list',
      type: fieldList,
      doc: 'Writes all fields but these.',
    },
    timeZone: {
      key: 'use.time.zone',
      type: types.oneOf('UTC'),
      default: 'UTC',
      doc: 'Instants are written in UTC.',
    },
    batchSize: {
      key: 'batch.size',
      type: types.integer(1),
      default: '5000',
      doc: 'The most records in one transaction.',
    },
    maxRetries: {
      key: 'flush.failure.max.retries',
      aliases: ['flush.max.retries'],
      type: types.integer(),
      default: '5',
      doc: 'How often a transaction that failed for a passing reason is tried again before capture stops.',
    },
    retryWaitMs: {
      key: 'flush.failure.retries.wait.ms',
      aliases: ['flush.retry.delay.ms'],
      type: types.milliseconds,
      default: '1000',
      doc: 'The least wait before each of those attempts.',
    },
    deliveryTimeoutMs: {
      key: 'wait.message.delivery.timeout.ms',
      type: types.milliseconds,
      default: '600000',
      doc: 'How long one batch may take, with its DDL and retries, before capture stops; 0 is for ever.',
    },
  },
  ignored: [
    'use.reduction.buffer',
    'connection.restart.on.errors',
    'connection.provider',
    'connection.pool.<key>',
    'hibernate.<key>',
  ],
  refused: {
    'collection.naming.strategy':
      'It loads a Java class; use collection.name.format or a routing transform.',
    'column.naming.strategy': 'It loads a Java class; use the ReplaceField transform.',
  },
  check: ({ keyMode, keyFields, includeFields, excludeFields }) => [
    ...(keyMode === 'record_value' && !keyFields
      ? ['debezium.sink.jdbc.primary.key.mode=record_value needs primary.key.fields.']
      : []),
    ...(includeFields && excludeFields
      ? ['debezium.sink.jdbc.field.include.list and .exclude.list are both set; keep one.']
      : []),
  ],
});

export type JdbcOptions = ValuesOf<typeof jdbcOptions>;
