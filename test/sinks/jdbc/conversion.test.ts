import { expect, test } from 'vitest';
import jdbc from '../../../sinks/jdbc/index.js';
import { PlainStruct, required, structSchema } from '../../../src/index.js';
import { change } from '../../engine/harness.js';

test('a value that cannot be converted is rejected, and not quoted', async () => {
  const valueSchema = structSchema({
    at: required('int64', { name: 'io.debezium.time.Timestamp' }),
  });
  const value = new PlainStruct(valueSchema, ['secret']);
  const bad = { record: change({ id: 1, n: 1, valueSchema, value }) };
  const next = { record: change({ id: 2, n: 2 }) };
  const sink = jdbc.create({ keyMode: 'record_key', insertMode: 'upsert' }, {});
  expect(await sink.send([bad, next], new AbortController().signal)).toMatchObject([
    { verdict: 'rejected', messages: [bad], reason: 'a value cannot be converted: SyntaxError' },
    { verdict: 'retry', messages: [next] },
  ]);
});
