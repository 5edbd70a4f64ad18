import { afterAll, beforeAll, expect, test } from 'vitest';
import { startKafka } from '../../../tools/servers/kafka.js';
import { byKey, never, numbered, openSink, readTopic } from './harness.js';

let cluster;
beforeAll(async () => {
  cluster = await startKafka({ config: { 'num.partitions': 3 } });
});
afterAll(() => cluster?.stop());

test('stores waves of many batches once and in order, in a topic that it creates', async () => {
  const sink = await openSink(cluster.bootstrap);
  const waves = [numbered('waves', 0, 1), numbered('waves', 1, 9000, 700)];
  for (const wave of waves) expect(await sink.send(wave, never)).toEqual([]);
  expect(byKey(await readTopic(cluster, 'waves'))).toEqual(byKey(waves.flat()));
});
