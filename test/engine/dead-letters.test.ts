import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import letterFile from '../../src/engine/dead-letters/letter-file.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { fakeLetters, fakeSink, gate, refusing, settle } from './fake-sink.js';
import { change, rowOf, rows, startPipeline, TOMBSTONE } from './harness.js';

const rejects = (...numbers) =>
  refusing('rejected', (m) => m.value && numbers.includes(rowOf(m).n), 'password hunter2 is bad');

test('a rejected record is set aside whole, and the position waits for that', async () => {
  const held = gate();
  const [fake, deadLetters] = [fakeSink({ answer: rejects(1) }), fakeLetters(held)];
  const run = startPipeline({ sinks: [fake], deadLetters });
  run.feed(rows(0, 3, 1).map(change));
  await deadLetters.called(1);
  await settle();
  expect([fake.numbers(), await run.position()]).toEqual([[0, 2], 0]);
  held.open();
  await run.delivered();

  const [letter] = deadLetters.letters();
  const { key, value } = fake.calls[0][1];
  expect(letter).toEqual({
    id: expect.any(String),
    reason: `the fake sink cannot accept it (${key.length + value.length} bytes): password *** is bad`,
    sink: 'fake',
    table: 'shop.orders',
    topic: 't.shop.orders',
    key: '{"id":0}',
    position: 'binlog.000001:1',
    record: JSON.stringify({ key, value, headers: [] }),
  });
  expect(deadLetters.stored[0].topic).toBe('dead');
});

test('a letter that is too large goes without its record', async () => {
  const deadLetters = fakeLetters({ limits: { messageBytes: 1000 } });
  const run = startPipeline({ sinks: [fakeSink({ limits: { messageBytes: 1000 } })], deadLetters });
  run.feed([change({ id: 1, n: 1, note: 'x'.repeat(1000) })]);
  await run.delivered();
  expect(deadLetters.letters()).toMatchObject([{ key: '{"id":1}', record: null }]);
});

test('a letter that is refused even then stops capture', async () => {
  const deadLetters = fakeLetters({ answer: refusing('rejected', () => true) });
  const run = startPipeline({ sinks: [fakeSink({ answer: rejects(1) })], deadLetters });
  run.feed([change({ id: 1, n: 1 })]);
  expect((await run.finish()).message).toMatch(/fake dead-letter destination cannot accept/);
  expect(await run.position()).toBe(0);
});

test('binary parts are kept as base64, and unconverted records as JSON', async () => {
  const value = {
    format: { content: 'binary', mediaType: 'application/octet-stream' },
    encoderFor: () => (_value, out) => (out.byte(0xff), true),
  };
  const recordOf = async (wants) => {
    const deadLetters = fakeLetters();
    const sinks = [fakeSink({ wants, answer: refusing('rejected', () => true) })];
    const run = startPipeline({ sinks, deadLetters, converters: { value } });
    run.feed([change({ id: 1, n: 5 })]);
    await run.delivered();
    return JSON.parse(deadLetters.letters()[0].record);
  };
  expect(await recordOf({})).toEqual({ key: '{"id":1}', valueBase64: '/w==', headers: [] });
  expect(rowOf(await recordOf({ records: true }))).toEqual({ id: 1, n: 5 });
});

test.each(['retry', 'no-destination'])('the verdict %s never sets aside', async (verdict) => {
  const deadLetters = fakeLetters();
  const fake = fakeSink({
    answer: refusing(verdict, () => true),
    limits: { deliveryTimeoutMs: 50 },
  });
  const run = startPipeline({ sinks: [fake], deadLetters });
  run.feed([change({ id: 1, n: 1 })]);
  expect((await run.finish()).message).toMatch(/did not confirm|no destination/);
  expect([deadLetters.calls, await run.position()]).toEqual([[], 0]);
});

test("a long run stops capture, which other tables' records and tombstones do not hide", async () => {
  const deadLetters = fakeLetters({ longestRun: 2 });
  const run = startPipeline({ sinks: [fakeSink({ answer: rejects(0, 1, 3, 4, 7) })], deadLetters });
  run.feed(rows(0, 5).map(change));
  await run.delivered();
  run.feed([
    change({ id: 5, n: 5, table: 'shop.other' }),
    change({ id: 6, n: 6, ...TOMBSTONE }),
    change({ id: 7, n: 7 }),
  ]);
  expect((await run.finish()).message).toMatch(/More than 2 records in a row .*\{"id":7\}/);
  expect([deadLetters.stored.length, await run.position()]).toEqual([4, 1]);
});

test('in a fan-out, the other sink still gets the record', async () => {
  const [picky, easy] = [fakeSink({ name: 'picky', answer: rejects(0) }), fakeSink()];
  const deadLetters = fakeLetters();
  const run = startPipeline({ sinks: [picky, easy], deadLetters });
  run.feed(rows(0, 2).map(change));
  await run.delivered();
  expect([picky.numbers(), easy.numbers()]).toEqual([[1], [0, 1]]);
  expect(deadLetters.letters()).toMatchObject([{ sink: 'picky' }]);
});

test('the file is private, and survives a torn line and being moved away', async () => {
  const file = path.join(tempDir(), 'new', 'letters.jsonl');
  const sink = letterFile.create({ path: file });
  const send = (text) => sink.send([{ value: Buffer.from(text) }]);
  await sink.open();
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  fs.appendFileSync(file, '{"tor');
  await send('{"a":1}');
  await send('{"a":2}');
  fs.renameSync(file, `${file}.1`);
  await send('{"a":3}');
  expect(fs.readFileSync(`${file}.1`, 'utf8')).toBe('{"tor\n{"a":1}\n{"a":2}\n');
  expect(fs.readFileSync(file, 'utf8')).toBe('{"a":3}\n');
});
