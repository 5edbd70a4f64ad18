// The settings under which records are compared with Debezium's. A name is also the topic prefix.
const CONVERTERS = 'io.debezium.connector.binlog.converters';
const STRATEGIES = 'io.debezium.schema';

const only = (tables) => ({ 'table.include.list': `.*\\.(${tables}|finish)` });
const timeMode = (mode, tables = 'moments|zeros') => ({
  ...only(tables),
  'time.precision.mode': mode,
});
const everything = { 'include.schema.changes': true, 'provide.transaction.metadata': true };

export const ON_MYSQL = {
  defaults: everything,
  extras: {
    ...only('texts|keyless'),
    'include.schema.changes': true,
    'schema.history.internal.store.only.captured.tables.ddl': true,
    'include.schema.comments': true,
    'include.query': true,
    'extended.headers.enabled': true,
    'heartbeat.interval.ms': 1,
    'tombstones.on.delete': false,
    'column.exclude.list': '.*\\.tt',
    'skip.messages.without.change': true,
  },
  strings: {
    ...timeMode('isostring', 'moments|zeros|decimals|integers|bytes'),
    'decimal.handling.mode': 'string',
    'bigint.unsigned.handling.mode': 'precise',
    'binary.handling.mode': 'hex',
  },
  connect: {
    ...timeMode('connect', 'moments|zeros|decimals|bytes'),
    'decimal.handling.mode': 'double',
    'binary.handling.mode': 'base64',
  },
  micros: {
    ...timeMode('microseconds', 'moments|extremes|bytes'),
    'binary.handling.mode': 'base64-url-safe',
  },
  nanos: timeMode('nanoseconds', 'moments'),
  masks: {
    ...only('texts|bytes'),
    'column.mask.with.3.chars': '.*\\.texts\\.(c|e|nv)',
    'column.mask.hash.SHA-256.with.salt.Pepper': '.*\\.texts\\.(v|mt)',
    'column.mask.hash.v2.MD5.with.salt.s.é': '.*\\.texts\\.(l|t)',
    'column.truncate.to.3.chars': '.*\\.texts\\.(n|tt|lt|s),.*\\.bytes\\.(b|v|lb)',
  },
  sourcetypes: {
    ...only('integers|decimals|texts|moments|flags|shapes|bytes'),
    'include.schema.comments': true,
    'column.propagate.source.type': '.*\\.(integers|decimals|texts|flags|shapes)\\..*',
    'datatype.propagate.source.type': '.*\\.DATETIME,.*\\.TIME,.+\\.varbinary,.*\\.BLOB',
  },
  converters: {
    ...only('flags|zeros|decimals|texts'),
    converters: 'jdbc,bool,zero',
    'bool.type': `${CONVERTERS}.TinyIntOneToBooleanConverter`,
    'zero.type': `${CONVERTERS}.ZeroDateFallbackConverter`,
    'zero.fallback.date': '1999-12-31',
    'zero.fallback.timestamp': '2000-01-01T02:00:00+02:00',
    'zero.column.late.zeros.dtn.fallback': '1980-01-01 10:00:00',
    'jdbc.type': `${CONVERTERS}.JdbcSinkDataTypesConverter`,
    'jdbc.selector.boolean': '.*\\.flags\\.b',
    'jdbc.selector.real': '.*\\.decimals\\.r',
    'jdbc.selector.string': '.*\\.texts\\.(v|nv)',
  },
  avro: {
    ...only('1 odd.*|keyless|integers'),
    'topic.delimiter': '-',
    'schema.name.adjustment.mode': 'avro',
    'field.name.adjustment.mode': 'avro',
    'message.key.columns': '.*\\.keyless:b,a;late.integers:t.',
  },
  unicode: {
    ...only('1 odd.*'),
    'provide.transaction.metadata': true,
    'topic.naming.strategy': `${STRATEGIES}.DefaultUnicodeTopicNamingStrategy`,
    'schema.name.adjustment.mode': 'avro_unicode',
    'field.name.adjustment.mode': 'avro_unicode',
  },
  routed: {
    ...only('1 odd.*|keyless|unique_key'),
    'topic.naming.strategy': `${STRATEGIES}.DefaultRegexTopicNamingStrategy`,
    'topic.regex': '(\\w+)\\.(early|late)\\.(?<table>.*key.*)',
    'topic.replacement': '$1.all_$3',
    'topic.key.field.regex': '.*\\.(late)\\..*',
    'topic.key.field.replacement': 'shard-$1',
  },
  schemaless: {
    ...only('keyless'),
    'topic.naming.strategy': `${STRATEGIES}.SchemaTopicNamingStrategy`,
    'skipped.operations': 'u,t',
  },
  replaced: { ...only('integers|decimals|texts|flags|ancient'), 'enable.time.adjuster': true },
  structured: timeMode('structured', 'parts|extremes'),
};

export const ON_MYSQL_9 = { vectors: only('particular') };

export const ON_MARIADB = {
  mariadb: {
    ...everything,
    'connector.class': 'io.debezium.connector.mariadb.MariaDbConnector',
  },
};

/** Joins tables.sql on the servers that have these types. */
export const PARTICULAR_SQL = {
  8.4: `CREATE TABLE ancient (id INT PRIMARY KEY, d DATE, dt DATETIME);
    INSERT INTO ancient VALUES (1, '0050-01-02', '0070-01-02 03:04:05')`,
  9: `CREATE TABLE particular (id INT PRIMARY KEY, v VECTOR(2), n VECTOR NOT NULL);
    INSERT INTO particular VALUES (1, STRING_TO_VECTOR('[1.1, -2]'), STRING_TO_VECTOR('[3]'))`,
  'mariadb-11.8': `CREATE TABLE particular (id INT PRIMARY KEY, u UUID, v VECTOR(2));
    INSERT INTO particular VALUES (1, '01234567-89ab-1def-8123-456789abcdef', VEC_FromText('[1.1, -2]'))`,
};

/** The options of the JSON format, for both products. */
export function formatOf(name) {
  const isReplaced = name === 'replaced';
  return {
    'debezium.format.schemas.enable': true,
    'debezium.format.key.replace.null.with.default': isReplaced,
    'debezium.format.value.replace.null.with.default': isReplaced,
    'debezium.format.value.decimal.format': isReplaced ? 'numeric' : 'base64',
  };
}

/** For the options that the compatible release does not have. */
export const LATER_RELEASES = { structured: '3.7.1.Final' };

/** Debezium's settings for what Tailrace does by default. */
export const AS_TAILRACE = {
  'enable.time.adjuster': false,
  'skipped.operations': 'none',
  'extended.headers.enabled': false,
};
