// What the comparison with Debezium cannot show: where the two differ, and how records are built.
import { describe, expect, test } from 'vitest';
import { optional, required, structSchema } from '../../src/index.js';
import { chain, change, heartbeat, jsonText, keyOf, ROW, valueOf } from './fixture.js';

const UNWRAP = 'ExtractNewRecordState';

describe('ExtractNewRecordState', () => {
  const outcome = (record) =>
    record &&
    (record.value ? valueOf(record).__deleted : record.valueSchema ? 'null' : 'tombstone');

  test.each([
    [{ 'drop.tombstones': false }, [null, 'tombstone']],
    [{ 'drop.tombstones': true }, ['null', null]],
    [{ 'delete.handling.mode': 'drop' }, [null, null]],
    [{ 'delete.handling.mode': 'rewrite' }, ['true', null]],
    [{ 'delete.handling.mode': 'rewrite', 'drop.tombstones': false }, ['true', 'tombstone']],
    [{ 'delete.handling.mode': 'none', 'drop.tombstones': false }, ['null', 'tombstone']],
    [
      { 'delete.handling.mode': 'drop', 'delete.tombstone.handling.mode': 'rewrite' },
      ['true', null],
    ],
  ])('honours the older keys %j', async (options, expected) => {
    const apply = await chain([UNWRAP, options]);
    expect(['delete', 'tombstone'].map((kind) => outcome(apply(change(kind))))).toEqual(expected);
  });

  test('drops a truncate, and passes a heartbeat', async () => {
    const apply = await chain(UNWRAP);
    expect(apply(change('truncate'))).toBeNull();
    expect(valueOf(apply(heartbeat()))).toEqual({ ts_ms: 5 });
  });
});

test.each([
  [UNWRAP, { 'delete.tombstone.handling.mode': 'rewrite' }],
  ['ReplaceField$Value', { exclude: 'id' }],
  ['InsertField$Value', { 'topic.field': 'topic' }],
  ['Cast$Value', { spec: 'name:string' }],
  ['Flatten$Value', {}],
])('%s replaces NULL with the default only if asked', async (type, options) => {
  const nameWith = async (more) => {
    const apply = await chain(...(type === UNWRAP ? [] : [UNWRAP]), [
      type,
      { ...options, ...more },
    ]);
    return valueOf(apply(change('create', { row: { name: null } }))).name;
  };
  expect(await nameWith({})).toBeNull();
  expect(await nameWith({ 'replace.null.with.default': true })).toBe('nobody');
});

test('a chain decodes nothing, and derives each schema once', async () => {
  const apply = await chain(
    ['ByLogicalTableRouter', { 'topic.regex': '.*', 'topic.replacement': 'all' }],
    [UNWRAP, { 'add.fields': 'op' }],
    ['ReplaceField$Value', { exclude: 'born' }],
    ['InsertField$Value', { 'static.field': 'from', 'static.value': 'here' }],
  );
  const input = change('create');
  const read = [];
  input.value.values[1] = {
    schema: ROW,
    fixedFields: [false, true, false, false, false],
    writeField: (index, writer) => (read.push(index), writer.null()),
  };
  const [first, second] = [apply(input), apply(input)];
  expect(read).toEqual([]);
  expect(second.valueSchema).toBe(first.valueSchema);
  expect(second.keySchema).toBe(first.keySchema);
  expect(second.value.fixedFields).toBe(first.value.fixedFields);
  expect(first.value.fixedFields).toEqual([false, true, false, false, false, true]);
  valueOf(first);
  expect(read).not.toContain(2);
});

test.each([
  ['ExtractField$Key', { field: 'id' }],
  ['ValueToKey', { fields: 'id' }],
  ['HeaderFrom$Key', { fields: 'id', headers: 'id', operation: 'copy' }],
  ['Cast$Key', { spec: 'string' }],
])('%s passes a heartbeat and a truncate, which have no columns', async (...step) => {
  const apply = await chain(step);
  expect(keyOf(apply(heartbeat()))).toEqual({ serverName: 't' });
  expect(apply(change('truncate')).key).toBeNull();
});

test('ValueToKey gives a delete the key that its row had, or stops', async () => {
  const byId = await chain(UNWRAP, ['ValueToKey', { fields: 'id' }]);
  expect(byId(change('delete')).keySchema).toEqual(byId(change('create')).keySchema);
  const byName = await chain(UNWRAP, ['ValueToKey', { fields: 'name' }]);
  expect(() => byName(change('delete'))).toThrow(/handling.mode=rewrite/);
});

test('Cast stops at a number that does not fit', async () => {
  const apply = await chain(UNWRAP, ['Cast$Value', { spec: 'id:int8' }]);
  expect(valueOf(apply(change('create', { row: { id: -128 } }))).id).toBe(-128);
  expect(() => apply(change('create', { row: { id: 128 } }))).toThrow(/does not fit int8/);
});

test('MaskField masks a decimal at its scale', async () => {
  const owes = async (options) =>
    valueOf(
      (await chain(UNWRAP, ['MaskField$Value', { fields: 'owes', ...options }]))(change('create')),
    ).owes;
  expect([await owes({}), await owes({ replacement: '-1.5' })]).toEqual([0, -1.5]);
  await expect(owes({ replacement: '***' })).rejects.toThrow(/no value for owes/);
});

test("TimestampConverter reads a logical type in that type's unit", async () => {
  const toText = (field) => [
    'TimestampConverter$Value',
    { field, 'target.type': 'string', format: 'yyyy-MM-dd HH:mm' },
  ];
  const record = (await chain(UNWRAP, toText('seen'), toText('born')))(change('create'));
  expect(valueOf(record)).toMatchObject({ seen: '2023-11-14 22:13', born: '1970-01-11 00:00' });
});

test('TimestampConverter refuses a count of milliseconds that it would round', async () => {
  const apply = await chain(['TimestampConverter$Value', { 'target.type': 'Timestamp' }]);
  const record = { ...change('create'), valueSchema: required('int64'), value: 2n ** 63n - 1n };
  expect(() => apply(record)).toThrow('check unix.precision');
});

test('PartitionRouting sends a tombstone after its delete', async () => {
  const apply = await chain([
    'PartitionRouting',
    { 'partition.payload.fields': 'change.name', 'partition.topic.num': 100 },
  ]);
  const partitions = ['create', 'delete', 'tombstone', 'truncate'].map(
    (kind) => apply(change(kind)).partition,
  );
  // "Ann".hashCode() is 65985.
  expect(partitions).toEqual([85, 85, 85, null]);
});

describe('expressions', () => {
  test.each([
    "value.get('op') == 'c' && value['op'] === 'c';",
    "value.getStruct('after').getString('name').startsWith('A')",
    'value.after.owes === 12.34 && value.after.seen > 1e15 && value.before === null',
    "keySchema.name().endsWith('.Key') && valueSchema.field('op').schema().type() == 'STRING'",
    "header.h.value == 'x' && header.get('h').value == 'x' && !header.containsKey('i') // why",
  ])('%s is true', async (condition) => {
    const record = change('create', {
      headers: [{ name: 'h', schema: required('string'), value: 'x' }],
    });
    expect((await chain(['Filter', { condition }]))(record)).toBe(record);
  });

  test('a value that looks like code stays text', async () => {
    const name = "'+process.exit(1)+'${1}";
    const apply = await chain(['ContentBasedRouter', { 'topic.expression': 'value.after.name' }]);
    expect(apply(change('create', { row: { name } })).topic).toBe(name);
  });

  test('a misspelt field stops instead of dropping every record', async () => {
    const apply = await chain(['Filter', { condition: 'value.after.actve' }]);
    expect(() => apply(change('create'))).toThrow(/must be true or false/);
    expect(apply(change('truncate')).kind).toBe('truncate');
  });

  test('other topics pass unevaluated', async () => {
    const apply = await chain(['Filter', { condition: 'false', 'topic.regex': 'people' }]);
    expect([apply(change('create'))?.kind, apply(change('create', { topic: 'people' }))]).toEqual([
      'create',
      null,
    ]);
  });
});

describe('EventRouter', () => {
  const text = optional('string');
  const schema = structSchema({
    id: required('int32'),
    aggregatetype: text,
    aggregateid: text,
    payload: text,
  });
  const event = (payload, kind = 'create') =>
    change(kind, { schema, row: { aggregatetype: 'a', payload } });

  test.each([
    ['{"n":9007199254740993,"__proto__":{"a":1}}', true],
    ['[{"a":1},null]', true],
    ['{"n":99999999999999999999}', false],
    ['{"n":0.12345678901234567891}', false],
    ['{"n":1,"n":2}', false],
    ['{"n":', false],
  ])('expands %s only if that is exact', async (payload, expands) => {
    const apply = await chain(['EventRouter', { 'table.expand.json.payload': true }]);
    const { valueSchema, value } = apply(event(payload));
    expect(jsonText(valueSchema, value)).toBe(expands ? payload : JSON.stringify(payload));
    expect(apply(event(payload)).valueSchema).toBe(valueSchema);
  });

  test.each([
    [200, 'struct'],
    [202, 'string'],
    [100_000, 'string'],
  ])('sends a payload that is nested %i deep as a %s', async (depth, type) => {
    const apply = await chain(['EventRouter', { 'table.expand.json.payload': true }]);
    const payload = `${'{"a":['.repeat(depth / 2)}1${']}'.repeat(depth / 2)}`;
    const { valueSchema, value } = apply(event(payload));
    expect(valueSchema.type).toBe(type);
    expect(jsonText(valueSchema, value)).toBe(
      type === 'struct' ? payload : JSON.stringify(payload),
    );
  });

  test('drops a truncate, and stops at an update if told to', async () => {
    const apply = await chain(['EventRouter', { 'table.op.invalid.behavior': 'fatal' }]);
    expect(apply(event('', 'truncate'))).toBeNull();
    expect(() => apply(event('', 'update'))).toThrow(/was updated/);
  });
});
