// Each format, transform and compression, as properties for the table of the `bulk` workload.
import type { Properties } from '../tools/support/properties.js';

const UNWRAP = { type: 'ExtractNewRecordState' };

function chain(...steps: Properties[]): Properties {
  const entries = steps.flatMap((step, index) =>
    Object.entries(step).map(
      ([key, value]) => [`debezium.transforms.t${index}.${key}`, value] as const,
    ),
  );
  return {
    'debezium.transforms': steps.map((_, index) => `t${index}`).join(),
    ...Object.fromEntries(entries),
  };
}

function format(name: string, options: Properties = {}): Properties {
  const entries = Object.entries(options).map(
    ([key, value]) => [`debezium.format.value.${key}`, value] as const,
  );
  return { 'debezium.format.value': name, ...Object.fromEntries(entries) };
}

const compression = (type: string): Properties => ({
  'debezium.sink.kafka.producer.compression.type': type,
});
const afterUnwrap = (type: string, options: Properties): Properties =>
  chain(UNWRAP, { type, ...options });

/** A registry each, since a subject holds one kind of schema. No variant changes the topic. */
export function listVariants(avroUrl: string, protobufUrl: string): Record<string, Properties> {
  const sameTopic = { 'topic.regex': '(.*)', 'topic.replacement': '$1' };
  return {
    json: {},
    'json, exactly once': { 'tailrace.delivery': 'exactly-once' },
    'json, schemas': { 'debezium.format.schemas.enable': true },
    avro: format('avro', { 'schema.registry.url': avroUrl }),
    protobuf: format('protobuf', { 'schema.registry.url': protobufUrl }),
    cloudevents: format('cloudevents', { 'json.schemas.enable': false }),
    maxwell: format('maxwell'),
    // So that each row is one record to count.
    canal: format('canal', { 'max.rows': 1 }),
    simplestring: format('simplestring'),
    gzip: compression('gzip'),
    snappy: compression('snappy'),
    lz4: compression('lz4'),
    zstd: compression('zstd'),
    unwrap: chain(UNWRAP),
    'unwrap, fields': chain({ ...UNWRAP, 'add.fields': 'op,table,source.ts_ms' }),
    'unwrap, headers': chain({ ...UNWRAP, 'add.headers': 'op,table,source.ts_ms' }),
    'unwrap, mask': afterUnwrap('MaskField$Value', { fields: 'email' }),
    'unwrap, cast': afterUnwrap('Cast$Value', { spec: 'customer_id:string,weight:int32' }),
    'unwrap, replace': afterUnwrap('ReplaceField$Value', { renames: 'total:sum', exclude: 'gift' }),
    'unwrap, insert': afterUnwrap('InsertField$Value', { 'topic.field': 'topic' }),
    'unwrap, rekey': afterUnwrap('ValueToKey', { fields: 'customer_id' }),
    'unwrap, timestamp': afterUnwrap('TimestampConverter$Value', {
      field: 'id',
      'target.type': 'string',
      format: 'yyyy-MM-dd HH:mm:ss',
    }),
    flatten: chain({ type: 'Flatten$Value' }),
    'regex router': chain({ type: 'RegexRouter', regex: '(.*)', replacement: '$1' }),
    'table router': chain({ type: 'ByLogicalTableRouter', ...sameTopic }),
    'content router': chain({
      type: 'ContentBasedRouter',
      'topic.expression': 'value.after.total >= 0 ? topic : null',
    }),
    'partition router': chain({
      type: 'PartitionRouting',
      'partition.payload.fields': 'change.email',
      'partition.topic.num': 3,
    }),
    filter: chain({ type: 'Filter', condition: "value.op != 'd' && value.after.id >= 0" }),
    timezone: chain({ type: 'TimezoneConverter', 'converted.timezone': 'Europe/Paris' }),
    'header to value': chain(
      { type: 'InsertHeader', header: 'site', 'value.literal': 'paris' },
      { type: 'HeaderToValue', headers: 'site', fields: 'site', operation: 'move' },
    ),
  };
}
