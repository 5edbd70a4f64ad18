import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { findDebeziumState } from '../../../src/state/debezium/find.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { find, keyOf, recorded } from './harness.js';

const [offsets, history] = [recorded('offsets.dat'), recorded('history.dat').toString()];

function findIn(files, more = {}, owner = {}) {
  const dir = tempDir('debezium');
  for (const [name, data] of Object.entries(files)) fs.writeFileSync(path.join(dir, name), data);
  const properties = {
    'offset.storage.file.filename': path.join(dir, 'offsets'),
    'schema.history.internal': 'io.debezium.storage.file.history.FileSchemaHistory',
    'schema.history.internal.file.filename': path.join(dir, 'history'),
  };
  return find({ ...properties, ...more }, owner);
}

test("Debezium's files are read, whatever sink they were saved under", async () => {
  const found = await findIn({ offsets, history });
  expect(found.offset).toMatchObject({ file: 'binlog.000002', event: 2, row: 2 });
  expect(found.history.map(({ ddl }) => ddl)).toContain('ALTER TABLE a ADD fresh BOOL AFTER id');
  const edited = `\ufeff${history.replaceAll('\n', '\r\n\r\n')}`;
  expect(await findIn({ offsets, history: edited })).toEqual(found);
});

test("missing or empty files, and another pipeline's, are a first run", async () => {
  expect(await findIn({})).toBeUndefined();
  expect(await findIn({ offsets: '', history: '' })).toBeUndefined();
  expect(await findIn({ offsets, history }, {}, { pipeline: 'other' })).toBeUndefined();
});

test('take-over can be turned off, which even damaged state allows', async () => {
  const off = { 'tailrace.takeover.enabled': false };
  expect(await findIn({ offsets: 'junk', history }, off)).toBeUndefined();
});

test('an offset file that is cut anywhere, or is something else, is damaged', async () => {
  for (let length = 1; length < offsets.length; length += 7) {
    await expect(findIn({ offsets: offsets.subarray(0, length) })).rejects.toThrow('is damaged');
  }
  await expect(findIn({ offsets: offsets.subarray(0, -1) })).rejects.toThrow('cut short');
  await expect(findIn({ offsets: history })).rejects.toThrow('not an offset file');
});

test('a history with no offset, or with a torn record, is an error', async () => {
  await expect(findIn({ offsets: '', history })).rejects.toThrow('holds no offset');
  await expect(findIn({ offsets, history: history.slice(0, -20) })).rejects.toThrow(
    /record \d+ is not valid JSON/,
  );
});

describe('among several offsets', () => {
  const choose = async (entries, chosenName?) => {
    const stores = { offsets: { location: 'there', read: () => entries } };
    const owner = { pipeline: 't', sinkType: 'kafka', chosenName };
    return (await findDebeziumState(stores, owner))?.offset.pos;
  };
  const entry = (name, pos, server?) => [keyOf(name, server), pos && JSON.stringify({ pos })];

  test("the present sink's counts, and of one key the latest", async () => {
    expect(await choose([entry('kafka', 1), entry('kafka', 2), entry('redis', 3)])).toBe(2);
    expect(await choose([entry('kafka', 1), entry('kafka', null), entry('redis', 3)])).toBe(3);
    expect(await choose([entry('kafka', 1, 'other'), entry('redis', 3)])).toBe(3);
  });

  test('two that differ need a choice', async () => {
    const two = [entry('http', 1), entry('redis', 2)];
    await expect(choose(two)).rejects.toThrow('under http, redis, and none under kafka');
    expect(await choose(two, 'redis')).toBe(2);
    await expect(choose([entry('http', 1)], 'htp')).rejects.toThrow('none under htp');
  });

  test("older releases' keys count too", async () => {
    expect(await choose([[`{"schema":null,"payload":${keyOf('kafka')}}`, '{"pos":5}']])).toBe(5);
  });
});
