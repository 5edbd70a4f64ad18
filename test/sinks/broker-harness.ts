import { randomBytes } from 'node:crypto';
import { expect } from 'vitest';
import { required } from '../../src/index.js';
import { change } from '../engine/harness.js';
import { startDelivering } from './conformance/in-process.js';

export const READ_BACK = { timeout: 30_000, interval: 50 };

export const newTopic = () => `t.p${randomBytes(4).toString('hex')}.orders`;

export const header = (name, value) => ({
  name,
  schema: value === null ? null : required('string'),
  value,
});

/** A sink's properties, from its keys without their prefix. */
export function sinkProperties(sink, keys) {
  const entries = Object.entries(keys).map(([key, value]) => [
    `debezium.sink.${sink}.${key}`,
    value,
  ]);
  return { 'debezium.sink.type': sink, ...Object.fromEntries(entries) };
}

/** Sends rows as one batch. Gives the error that stopped start-up or delivery, if any. */
async function tryDelivering(properties, topic, rows) {
  const run = await startDelivering(properties).catch((error) => error);
  if (run instanceof Error) return run;
  run.feed(rows.map((row) => change({ topic, ...row })));
  const error = await run.finish();
  await run.close();
  return error;
}

export async function deliver(properties, topic, rows) {
  expect(await tryDelivering(properties, topic, rows)).toBeUndefined();
}

/** The text of the error that stops start-up or delivery. */
export async function refusal(properties, topic = newTopic(), rows = [{ id: 1, n: 1 }]) {
  return (await tryDelivering(properties, topic, rows))?.message;
}
