import { expect, test } from 'vitest';
import { committedRuns } from '../../../sinks/kafka/protocol/fetched.js';
import { RecordBatch } from '../../../sinks/kafka/protocol/record-batch.js';
import { ByteWriter, Message } from '../../../src/index.js';

test('a batch of many tiny records comes in runs, each with the offset to go on from', async () => {
  const batch = new RecordBatch();
  const empty = new Message({ topic: 't' }, new ByteWriter(), 0, -1, -1, []);
  for (let count = 0; count < 25_000; count++) batch.add(empty, Infinity);
  batch.seal = { sequence: 0, timestamp: 0 };
  const out = new ByteWriter();
  batch.write(out);
  const fetched = { partition: 0, aborted: [], batches: out.copy() };
  const runs = [];
  for await (const { records, next } of committedRuns(fetched, {
    topic: 't',
    from: 7,
    end: 24_000,
  }))
    runs.push([records[0].offset, records.length, next]);
  expect(runs).toEqual([
    [7, 10_000, 10_007],
    [10_007, 10_000, 20_007],
    [20_007, 3993, 24_000],
  ]);
});
