import { defineOptions } from '../config/option.js';
import { boolean, integer, matching, named, text } from '../config/option-types.js';

export const DEFAULT_OFFSET_FILE = 'data/offsets.dat';

const FILE_STORE = 'org.apache.kafka.connect.storage.FileOffsetBackingStore';

const offsetStore = named({
  [FILE_STORE]: 'file',
  'org.apache.kafka.connect.storage.MemoryOffsetBackingStore': 'memory',
  'org.apache.kafka.connect.storage.KafkaOffsetBackingStore': 'kafka',
  'io.debezium.storage.redis.offset.RedisOffsetBackingStore': 'redis',
  'io.debezium.server.redis.RedisOffsetBackingStore': 'redis',
  'io.debezium.storage.jdbc.offset.JdbcOffsetBackingStore': 'jdbc',
});

const NAME = /(?:[\p{L}\d_$]+|"[\p{L}\d_$ -]+"|`[\p{L}\d_$ -]+`)/u.source;
const tableName = matching(new RegExp(`^${NAME}(?:\\.${NAME})?$`, 'u'), "a table's name");

export const stateOptions = defineOptions({
  title: 'State',
  prefix: 'debezium.source.',
  options: {
    store: {
      key: 'offset.storage',
      type: offsetStore,
      default: FILE_STORE,
      doc: "Where the [state](state.md) is kept, and where Debezium's offset is [taken over](migration.md) from.",
    },
    offsetFile: {
      key: 'offset.storage.file.filename',
      type: text,
      doc: `With the file store, Tailrace's state files are beside this path and start with its name; \`${DEFAULT_OFFSET_FILE}\` by default.`,
    },
    offsetTopic: {
      key: 'offset.storage.topic',
      type: text,
      doc: "Debezium's offsets in Kafka; Tailrace's topic has this name and `.tailrace-<pipeline>`.",
    },
    offsetReplicas: {
      key: 'offset.storage.replication.factor',
      type: integer(-1, 32_767),
      doc: "Of that topic, if Tailrace creates it; the brokers' default otherwise.",
    },
    offsetKey: {
      key: 'offset.storage.redis.key',
      type: text,
      default: 'metadata:debezium:offsets',
      doc: "Debezium's offsets in Redis.",
    },
    offsetTable: {
      key: 'offset.storage.jdbc.table.name',
      aliases: ['offset.storage.jdbc.offset.table.name'],
      type: tableName,
      default: 'debezium_offset_storage',
      doc: "Debezium's offsets in MySQL, MariaDB or PostgreSQL.",
    },
    history: {
      key: 'schema.history.internal',
      type: matching(/^[\w.]+History$/, "the class name of one of Debezium's schema histories"),
      doc: "Where Debezium's schemas are taken over from. Tailrace keeps its own with its position.",
    },
    historyFile: {
      key: 'schema.history.internal.file.filename',
      type: text,
      doc: "Debezium's history in a file.",
    },
    historyTopic: {
      key: 'schema.history.internal.kafka.topic',
      type: text,
      doc: "Debezium's history in Kafka.",
    },
    historyKey: {
      key: 'schema.history.internal.redis.key',
      type: text,
      default: 'metadata:debezium:schema_history',
      doc: "Debezium's history in Redis.",
    },
    historyTable: {
      key: 'schema.history.internal.jdbc.table.name',
      aliases: ['schema.history.internal.jdbc.schema.history.table.name'],
      type: tableName,
      default: 'debezium_database_history',
      doc: "Debezium's history in MySQL, MariaDB or PostgreSQL.",
    },
  },
  // What only a writer needs, and the settings of stores that are not selected.
  ignored: [
    ...['partitions', 'redis.<key>', 'jdbc.<key>'].map((key) => `offset.storage.${key}`),
    ...['kafka', 'producer', 'consumer', 'redis', 'jdbc', 's3', 'azure', 'rocketmq'].map(
      (store) => `schema.history.internal.${store}.<key>`,
    ),
    'schema.history.internal.name',
  ],
  check({ store, offsetTopic }) {
    const problems: string[] = [];
    if (store === 'kafka' && offsetTopic === undefined) {
      problems.push('debezium.source.offset.storage.topic is required with the Kafka store.');
    }
    return problems;
  },
});

export const leaseOptions = defineOptions({
  title: 'Shared state',
  prefix: 'tailrace.state.',
  options: {
    leaseMs: {
      key: 'lease.ms',
      type: integer(500, 600_000),
      default: '6000',
      doc: 'How long a leader may be silent before a standby takes over.',
    },
    outageMs: {
      key: 'outage.timeout.ms',
      type: integer(),
      default: '0',
      doc: 'How long the store may be out of reach before the process ends; 0 is for ever.',
    },
  },
});

export const takeoverOptions = defineOptions({
  title: 'Take-over from Debezium',
  prefix: 'tailrace.takeover.',
  options: {
    enabled: {
      key: 'enabled',
      type: boolean,
      default: 'true',
      doc: "With no position of its own, Tailrace carries on from Debezium's; if false, it starts as on a first run.",
    },
    chosenName: {
      key: 'name',
      type: text,
      doc: 'The sink type whose offset is taken over, if Debezium saved several; by default the present one.',
    },
  },
});
