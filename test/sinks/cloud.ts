// What the cloud sinks' own tests share.
import fs from 'node:fs';
import path from 'node:path';
import { required } from '../../src/index.js';
import { tempDir } from '../../tools/support/cleanup.js';
import { startDelivering } from './conformance/in-process.js';

export const header = (name, value) => ({ name, schema: required('string'), value });
export const textKey = (key) => ({ keySchema: required('string'), key });

/** `options` are the sink's own, without their prefix. Resolves to the error that stops it, if any. */
export async function deliverAll(sink, options, changes, others = {}) {
  const own = Object.entries(options).map(([key, value]) => [
    `debezium.sink.${sink}.${key}`,
    value,
  ]);
  const { valueConverter, ...properties } = others;
  const run = await startDelivering(
    { 'debezium.sink.type': sink, ...Object.fromEntries(own), ...properties },
    { valueConverter },
  );
  run.feed(changes);
  return run.finish();
}

export function deadLetterFile() {
  const file = path.join(tempDir('letters'), 'letters.jsonl');
  return {
    properties: { 'tailrace.dead.letter.type': 'file', 'tailrace.dead.letter.file.path': file },
    read: () =>
      fs
        .readFileSync(file, 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => JSON.parse(line)),
  };
}
