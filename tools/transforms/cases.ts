// The chains that are run through both Tailrace and Debezium, each on a table of its own.
import type { TABLES } from './tables.js';

/** A class, and its options. */
export type CaseStep = readonly [string, Record<string, string>?];
type Case = readonly [keyof typeof TABLES, ...CaseStep[]];

const debezium = (name: string, options = {}): CaseStep => [
  `io.debezium.transforms.${name}`,
  options,
];
const kafka = (name: string, options = {}): CaseStep => [
  `org.apache.kafka.connect.transforms.${name}`,
  options,
];

const unwrap = (options = {}) => debezium('ExtractNewRecordState', options);
const deletes = (mode: string, more = {}) =>
  unwrap({ 'delete.tombstone.handling.mode': mode, ...more });
const outbox = (options = {}) => debezium('outbox.EventRouter', options);
const zone = (name: string, options = {}) =>
  debezium('TimezoneConverter', { 'converted.timezone': name, ...options });
const time = (field: string, type: string, options = {}) =>
  kafka('TimestampConverter$Value', { field, 'target.type': type, ...options });
const header = (name: string, literal: string) =>
  kafka('InsertHeader', { header: name, 'value.literal': literal });
const script = (name: string, options: object) =>
  debezium(name, { language: 'jsr223.graal.js', ...options });
const changes = debezium('ExtractChangedRecordState', {
  'header.changed.name': 'changed',
  'header.unchanged.name': 'same',
});

/** Neither product prints the partition, so it is copied into the key. */
const partitions = (hash: string, ...lists: string[]): CaseStep[] =>
  lists.flatMap((fields, index) => [
    debezium('partitions.PartitionRouting', {
      'partition.payload.fields': fields,
      'partition.topic.num': '1000003',
      'partition.hash.function': hash,
    }),
    kafka('InsertField$Key', { 'partition.field': `p${index}` }),
  ]);
const HASHED = ['id', 'big', 'ratio', 'price', 'word', 'flag', 'raw'].map(
  (name) => `change.${name}`,
);

export const CASES: Readonly<Record<string, Case>> = {
  unwrap: ['life', unwrap()],
  unwrap_drop: ['life', deletes('drop')],
  unwrap_to_tombstone: ['life', deletes('delete-to-tombstone', { 'add.headers': 'op' })],
  unwrap_rewrite: [
    'life',
    deletes('rewrite', { 'add.fields': 'op,table,source.ts_ms,db:base,id' }),
  ],
  unwrap_both: [
    'life',
    deletes('rewrite-with-tombstone', {
      'add.headers': 'op:kind,source.table,row',
      'add.headers.prefix': 'x-',
      'add.fields': 'before.level,nothing',
      'add.fields.prefix': '',
    }),
  ],
  unwrap_route: ['life', unwrap({ 'route.by.field': 'city' })],
  unwrap_changed: ['update', changes, unwrap({ 'drop.fields.header.name': 'same' })],
  unwrap_changed_only: [
    'update',
    changes,
    unwrap({
      'drop.fields.header.name': 'same',
      'drop.fields.keep.schema.compatible': 'false',
      'drop.fields.from.key': 'true',
    }),
  ],
  changed: ['life', changes],
  logical: [
    'keyChange',
    debezium('ByLogicalTableRouter', {
      'topic.regex': '(.*)\\.logical',
      'topic.replacement': '$1.all',
    }),
  ],
  logical_named: [
    'insert',
    debezium('ByLogicalTableRouter', {
      'topic.regex': '.*_(named)',
      'topic.replacement': 'all-$1',
      'key.field.name': 'shard',
      'key.field.regex': '.*\\.(\\w+)_named',
      'key.field.replacement': 'from $1',
      'schema.name.adjustment.mode': 'avro',
    }),
  ],
  logical_shared_keys: [
    'insert',
    debezium('ByLogicalTableRouter', {
      'topic.regex': '.*',
      'topic.replacement': 'all_in-one',
      'key.enforce.uniqueness': 'false',
      'schema.name.adjustment.mode': 'avro_unicode',
    }),
    unwrap(),
  ],
  outbox: ['outbox', outbox()],
  outbox_placed: [
    'outbox',
    outbox({
      'table.fields.additional.placement':
        'type:header:kind,type:envelope,shard:partition,no:header',
      'table.field.additional.missing': 'ignore',
      'table.field.event.schema.version': 'shard',
      'route.topic.regex': '(o)(.*)',
      'route.topic.replacement': '$2.$1',
    }),
    kafka('InsertField$Value', { 'partition.field': 'partition' }),
  ],
  outbox_tombstones: [
    'outbox',
    outbox({ 'route.tombstone.on.empty.payload': 'true', 'table.field.event.key': 'shard' }),
  ],
  outbox_json: ['jsonOutbox', outbox({ 'table.expand.json.payload': 'true' })],
  outbox_json_nulls: [
    'jsonOutbox',
    outbox({
      'table.expand.json.payload': 'true',
      'table.json.payload.null.behavior': 'optional_bytes',
      'table.fields.additional.placement': 'aggregateid:envelope:of',
    }),
  ],
  partition_java: [
    'types',
    ...partitions('java', ...HASHED, 'source.db,after.id,after.no'),
    unwrap(),
  ],
  partition_murmur: ['types', ...partitions('murmur', ...HASHED, 'op,after.digits'), unwrap()],
  zone: ['times', zone('America/New_York'), unwrap()],
  zone_include: [
    'times',
    zone('+05:30', { 'include.list': 'source:zone_include:stamp' }),
    unwrap(),
  ],
  zone_exclude: ['times', zone('-03:00', { 'exclude.list': 'topic:t.shop.zone_exclude:after.at' })],
  to_value: [
    'update',
    changes,
    debezium('HeaderToValue', {
      headers: 'changed,same',
      fields: 'diff,source.rest',
      operation: 'move',
    }),
  ],
  to_value_copy: [
    'insert',
    unwrap({ 'add.headers': 'op,db' }),
    debezium('HeaderToValue', { headers: '__op,__db', fields: 'meta.op,db', operation: 'copy' }),
  ],
  script_filter: [
    'life',
    script('Filter', { condition: "value.op == 'u' && value.after.level > 7" }),
  ],
  script_nulls: [
    'life',
    script('Filter', {
      condition: "key.id === 1 && topic.endsWith('nulls') && valueSchema.name().length > 0",
      'null.handling.mode': 'drop',
    }),
    unwrap(),
  ],
  script_router: [
    'life',
    header('to', 'north'),
    script('ContentBasedRouter', {
      'topic.expression': "value.op == 'c' ? header.to.value + '.' + value.source.table : null",
    }),
    deletes('rewrite'),
  ],
  regex: ['life', kafka('RegexRouter', { regex: '(\\w)\\.shop\\.(.*)', replacement: '$2-$10' })],
  replace: [
    'life',
    deletes('rewrite-with-tombstone'),
    kafka('ReplaceField$Value', { exclude: 'score', renames: 'city:town' }),
    kafka('ReplaceField$Key', { renames: 'id:person' }),
  ],
  replace_envelope: [
    'update',
    kafka('ReplaceField$Value', { include: 'after,op,source', exclude: 'source' }),
  ],
  mask: [
    'types',
    unwrap(),
    kafka('MaskField$Value', { fields: 'big,ratio,word,flag' }),
    kafka('MaskField$Value', { fields: 'digits,id', replacement: '99' }),
    kafka('MaskField$Key', { fields: 'id' }),
  ],
  insert: [
    'life',
    unwrap(),
    kafka('InsertField$Value', {
      'static.field': 'region!',
      'static.value': 'eu',
      'topic.field': 'topic?',
      'timestamp.field': 'sent',
    }),
  ],
  to_key: [
    'update',
    unwrap(),
    kafka('ValueToKey', { fields: 'name,id' }),
    kafka('ExtractField$Key', { field: 'name' }),
  ],
  extract: [
    'life',
    kafka('ExtractField$Value', { field: 'after' }),
    kafka('ExtractField$Key', { field: 'id' }),
  ],
  extract_path: [
    'update',
    kafka('ExtractField$Value', { field: 'after.city', 'field.syntax.version': 'V2' }),
  ],
  cast: [
    'types',
    unwrap(),
    kafka('Cast$Value', {
      spec: 'id:boolean,big:float64,ratio:int8,price:string,digits:int16,word:boolean,flag:int32,raw:string',
    }),
    kafka('ExtractField$Key', { field: 'id' }),
    kafka('Cast$Key', { spec: 'string' }),
  ],
  cast_more: [
    'types',
    unwrap(),
    kafka('Cast$Value', {
      spec: 'big:string,ratio:string,price:float64,digits:float32,flag:string',
    }),
  ],
  cast_default: ['insert', unwrap(), kafka('Cast$Value', { spec: 'level:string,score:int32' })],
  flatten: ['life', kafka('Flatten$Value', { delimiter: '_' })],
  headers: [
    'keyChange',
    header('small', '42'),
    header('large', '5000000000'),
    header('half', '1.5'),
    header('yes', 'true'),
    header('text', 'two words'),
    kafka('DropHeaders', { headers: '__debezium.newkey,absent' }),
    unwrap(),
  ],
  header_from: [
    'update',
    unwrap(),
    kafka('HeaderFrom$Value', { fields: 'city,score', headers: 'c,s', operation: 'move' }),
    kafka('HeaderFrom$Key', { fields: 'id', headers: 'id', operation: 'copy' }),
  ],
  time_text: [
    'times',
    unwrap(),
    time('at', 'string', { format: "EEE, d MMM yy 'at' hh:mm:ss.SSS a XXX" }),
    time('fine', 'Timestamp', { 'unix.precision': 'microseconds' }),
    time('seconds', 'Date', { 'unix.precision': 'seconds' }),
    time('written', 'unix', { format: 'dd/MM/yyyy HH:mm Z', 'unix.precision': 'seconds' }),
  ],
  time_cast: [
    'times',
    unwrap(),
    time('at', 'Time'),
    time('stamp', 'Timestamp', { format: "yyyy-MM-dd'T'HH:mm:ss.SSSX" }),
    time('fine', 'Date', { 'unix.precision': 'microseconds' }),
    kafka('Cast$Value', { spec: 'at:string,stamp:string,fine:string' }),
  ],
  time_midnight: [
    'times',
    unwrap(),
    time('fine', 'Date', { 'unix.precision': 'microseconds' }),
    time('fine', 'Timestamp'),
    time('at', 'unix', { 'unix.precision': 'milliseconds' }),
    kafka('Cast$Value', { spec: 'fine:string' }),
  ],
  // A step with a predicate of its own also sees the records of the other cases.
  predicate_filter: [
    'life',
    script('ContentBasedRouter', { 'topic.expression': "value.op == 'u' ? 'unwanted' : null" }),
    kafka('Filter', { predicate: 'unwanted' }),
    deletes('rewrite-with-tombstone'),
  ],
  predicate_negated: [
    'life',
    kafka('InsertHeader', {
      header: 'live',
      'value.literal': 'x',
      predicate: 'dead',
      negate: 'true',
    }),
  ],
};
