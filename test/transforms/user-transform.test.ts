import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { plainValue, required, withValue } from '../../src/index.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { projectPath } from '../../tools/support/project.js';
import { chain, change, keyOf, valueOf } from './fixture.js';

const EXAMPLE = projectPath('examples/split-tags.mjs');

function moduleWith(apply) {
  const file = path.join(tempDir('transform'), 'own.mjs');
  fs.writeFileSync(file, `export default (options, tools) => ({ apply: ${apply} });`);
  return file;
}

test('the example of the manual makes a record of each tag', async () => {
  expect(fs.readFileSync(projectPath('docs/extending.md'), 'utf8')).toContain(
    fs.readFileSync(EXAMPLE, 'utf8'),
  );
  const apply = await chain(
    [EXAMPLE, { column: 'name' }],
    ['ReplaceField$Value', { include: 'id,tag' }],
  );
  const records = apply(change('create', { row: { name: 'red,blue' } }));
  expect(records.map(valueOf)).toEqual([
    { id: 1, tag: 'red' },
    { id: 1, tag: 'blue' },
  ]);
  expect(records.map(({ headers }) => headers[0].value)).toEqual(['red', 'blue']);
  expect(records[1].valueSchema).toBe(records[0].valueSchema);
  expect(apply(change('tombstone'))).toBeNull();
});

test('later steps see the records of an asynchronous one in order', async () => {
  const apply = await chain(
    moduleWith("async (record) => ['a', 'b', 'c'].map((topic) => ({ ...record, topic }))"),
    moduleWith(`async function (record) {
      if (record.topic === 'a') await new Promise(setImmediate);
      this.seen = (this.seen ?? '') + record.topic;
      return record.topic === 'b' ? null : { ...record, topic: this.seen };
    }`),
    'ExtractNewRecordState',
  );
  const records = await apply(change('create'));
  expect(records.map((record) => [record.topic, valueOf(record).name])).toEqual([
    ['a', 'Ann'],
    ['abc', 'Ann'],
  ]);
});

test('a changed key is secret, and stored text goes', async () => {
  const apply = await chain(moduleWith("(record) => tools.withKey(record, { hash: 'x' })"));
  const headers = [
    { name: '__tailrace.stored.after.born', schema: required('string'), value: '0' },
  ];
  const record = apply(change('create', { headers }));
  expect([keyOf(record), record.origin.hasSecretKey, record.headers]).toEqual([
    { hash: 'x' },
    true,
    [],
  ]);
});

test.each([
  ['(record) => {}', /must return a record/],
  ['(record) => ({ ...record, value: { id: 1 } })', /Use withKey and withValue/],
  ['(record) => tools.withValue(record, { at: new Date() })', /can hold only/],
  [
    "(record) => { throw new tools.FatalError('No such customer.') }",
    /own.mjs\), No such customer/,
  ],
  [
    'async (record) => JSON.parse(tools.plainValue(record).after.name)',
    /SyntaxError at .*own.mjs:1\. Its message is withheld/,
  ],
])('%s fails with the cause, and no value', async (source, message) => {
  const apply = await chain(moduleWith(source));
  const error = await (async () => apply(change('create')))().catch((thrown) => thrown);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain('Ann');
});

describe('withValue', () => {
  const record = change('update');

  test('keeps the schema of a value that still fits it', () => {
    const value = plainValue(record);
    expect(value.after.owes).toBe('12.34');
    value.after.owes = '-0.5';
    const changed = withValue(record, value);
    expect(changed.valueSchema).toBe(record.valueSchema);
    expect(valueOf(changed).after.owes).toBe(-0.5);
  });

  test('infers the schema of what is new or no longer fits', () => {
    const value = { op: 7, list: [1, 2.5, null], items: [{ a: 1n }], none: null };
    const changed = withValue(record, value);
    expect(valueOf(changed)).toEqual({ ...value, items: [{ a: 1 }] });
    expect(
      changed.valueSchema.fields.map(({ schema }) => schema.items?.type ?? schema.type),
    ).toEqual(['int64', 'float64', 'struct', 'string']);
    expect(() => withValue(record, [1, 'a'])).toThrow(/same type/);
  });
});
