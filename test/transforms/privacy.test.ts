import { expect, test } from 'vitest';
import { required } from '../../src/index.js';
import {
  chain,
  change,
  configured,
  jsonText,
  KEY,
  propertiesOf,
  struct,
  valueOf,
} from './fixture.js';

const STORED = '__tailrace.stored.';
const ALL = ['before.born', 'after.born', 'before.seen', 'after.seen'];
const headers = ALL.map((name) => ({
  name: STORED + name,
  schema: required('string'),
  value: '1985-02-00',
}));
const storedIn = (record) => record.headers.map(({ name }) => name.replace(STORED, ''));

const UNWRAP = 'ExtractNewRecordState';
const mask = (fields, part = 'Value') => [`MaskField$${part}`, { fields }];
const replace = (options) => ['ReplaceField$Value', options];

test.each([
  [['Flatten$Value'], ALL],
  [[UNWRAP], ['after.born', 'after.seen']],
  [[UNWRAP, mask('born')], ['after.seen']],
  [[UNWRAP, replace({ include: 'id,born' })], ['after.born']],
  [
    [UNWRAP, replace({ renames: 'born:b' }), ['Cast$Value', { spec: 'b:int64' }], mask('b')],
    ['after.seen'],
  ],
  [[replace({ exclude: 'before' })], ['after.born', 'after.seen']],
  [[['Flatten$Value', { delimiter: '_' }], mask('before_born')], ALL.slice(1)],
  [[['ExtractField$Value', { field: 'before' }]], ['before.born', 'before.seen']],
  [[UNWRAP, ['ExtractField$Value', { field: 'name' }]], []],
])('after %j, stored text remains only for %j', async (steps, expected) => {
  const apply = await chain(...steps);
  expect(storedIn(apply(change('update', { headers })))).toEqual(expected);
});

test('a tombstone loses the stored text too', async () => {
  const apply = await chain(
    [UNWRAP, { 'delete.tombstone.handling.mode': 'rewrite-with-tombstone' }],
    mask('born'),
  );
  expect(storedIn(apply(change('delete', { headers })))).toEqual(['before.seen']);
  expect(storedIn(apply(change('tombstone', { headers })))).toEqual([]);
});

test('a masked key is secret, also in the headers of a key change', async () => {
  const oldKey = { name: '__debezium.oldkey', schema: KEY, value: struct(KEY, { id: 77 }) };
  const record = (await chain(mask('id', 'Key')))(change('create', { headers: [oldKey] }));
  expect(record.origin).toMatchObject({ hasSecretKey: true, table: 'shop.people' });
  expect(record.origin.describePosition()).toBe('binlog.1:4');
  expect(record.headers.map(({ schema, value }) => jsonText(schema, value))).toEqual(['{"id":0}']);
});

test("a masked key cannot be guessed from a snapshot row's id, which stays unique", async () => {
  const apply = await chain(mask('id', 'Key'));
  const [first, second] = ['digest-1', 'digest-2'].map((id) =>
    String(apply(change('create', { kind: 'read', id })).id),
  );
  expect(first).not.toContain('digest');
  expect(first).not.toBe(second);
  expect(apply(change('create', { id: 'streamed' })).id).toBe('streamed');
});

test("a key is secret if one of its columns is masked in the value, and not for another's sake", async () => {
  expect((await chain(UNWRAP, mask('id')))(change('create')).origin.hasSecretKey).toBe(true);
  expect((await chain(UNWRAP, mask('name')))(change('create')).origin.hasSecretKey).toBe(false);
});

test('a chain that masks has the key withheld when an earlier step fails', async () => {
  expect((await configured(propertiesOf(UNWRAP, mask('id', 'Key')))).transform.hidesKeys).toBe(
    true,
  );
  expect((await configured(propertiesOf(UNWRAP))).transform.hidesKeys).toBe(false);
});

test.each([[mask('name')], [mask('after.name')], [replace({ exclude: 'name' })]])(
  '%j stops on an envelope, where it would hide nothing',
  async (step) => {
    const apply = await chain(step);
    expect(() => apply(change('create'))).toThrow(/Put ExtractNewRecordState first/);
  },
);

test('a name in the wrong letter case stops, unless the right one is named too', async () => {
  const wrong = await chain(UNWRAP, mask('Name'));
  expect(() => wrong(change('create'))).toThrow(/would not hide the field name/);
  expect(valueOf((await chain(UNWRAP, mask('Name,name')))(change('create'))).name).toBe('');
});

test.each([
  [['Cast$Value', { spec: 'name:int32' }], /s1 \(Cast\$Value\), in field name/],
  [
    ['TimestampConverter$Value', { field: 'name', 'target.type': 'unix', format: 'yyyy' }],
    /in field name/,
  ],
  [['Filter', { condition: 'JSON.parse(value.name)' }], /s1 \(Filter\), SyntaxError/],
  [['Filter', { condition: 'BigInt(value.name) > 0' }], /SyntaxError/],
  [['Filter', { condition: 'value.nope[value.name]' }], /Cannot read properties of undefined\.$/],
  [['Filter', { condition: 'value.name' }], /is of type string/],
])('the failure of %j names the transform and no value', async (step, message) => {
  const apply = await chain(UNWRAP, step);
  const schema = { ...change('create').valueSchema.fields[0].schema };
  schema.fields = schema.fields.map(({ name, schema }) => ({
    name,
    schema: { ...schema, default: undefined },
  }));
  const run = () => apply(change('create', { schema, row: { name: 'Hush' } }));
  expect(run).toThrow(message);
  expect(run).not.toThrow(/Hush/);
});

test("a keyless snapshot row's id is no digest of a masked column", async () => {
  const apply = await chain(UNWRAP, mask('born'));
  const row = { ...change('create'), kind: 'read', id: 'digest', keySchema: null, key: null };
  expect(apply(row).id.toString()).not.toContain('digest');
});
