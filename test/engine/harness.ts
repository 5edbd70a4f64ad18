import { EventEmitter, once } from 'node:events';
import { onTestFinished } from 'vitest';
import json from '../../src/converters/json/index.js';
import { Pipeline } from '../../src/engine/pipeline.js';
import { optional, PlainStruct, required, structSchema } from '../../src/index.js';
import { MemoryStore } from '../../src/state/memory-store.js';
import { until } from '../../tools/support/until.js';

const KEY = structSchema({ id: required('int32') }, { name: 't.shop.orders.Key' });
const ROW = structSchema(
  { id: required('int32'), n: required('int32'), note: optional('string') },
  { name: 't.shop.orders.Value', optional: true },
);
const SOURCE = structSchema(
  { db: required('string'), table: optional('string') },
  { name: 'io.debezium.connector.mysql.Source' },
);
const ENVELOPE = structSchema(
  { before: ROW, after: ROW, source: SOURCE, op: required('string') },
  { name: 't.shop.orders.Envelope' },
);

/** Change number `n`, which updates the row `id`. Other fields replace the record's. */
export function change({ id, n, note = null, topic = 't.shop.orders', ...fields }) {
  const { table = 'shop.orders', hasSecretKey = false, ...rest } = fields;
  const source = new PlainStruct(SOURCE, table.split('.'));
  return {
    kind: 'update',
    origin: { table, hasSecretKey, describePosition: () => `binlog.000001:${n}` },
    id: `${topic}/${n}`,
    topic,
    partition: null,
    keySchema: KEY,
    key: new PlainStruct(KEY, [id]),
    valueSchema: ENVELOPE,
    value: new PlainStruct(ENVELOPE, [null, new PlainStruct(ROW, [id, n, note]), source, 'u']),
    headers: [],
    ...rest,
  };
}

export const TOMBSTONE = { kind: 'tombstone', valueSchema: null, value: null };
export const NO_KEY = { keySchema: null, key: null };

/** `{ id, n }` for `count` changes, numbered from `from`, that take turns among `keys` rows. */
export function rows(from, count, keys = Infinity) {
  return Array.from({ length: count }, (_, i) => ({ id: (from + i) % keys, n: from + i }));
}

export function rowOf({ value }) {
  const { id, n } = JSON.parse(String(value)).after;
  return { id, n };
}

export function recordingLog() {
  const lines = [];
  const note = (text) => void lines.push(text);
  return { lines, debug() {}, info: note, warn: note, error: note };
}

export function jsonConverter(withSchemas = false) {
  return json.create({ withSchemas, decimalFormat: 'base64', replaceNullWithDefault: false }, {});
}

/** Runs a pipeline on batches that the test feeds it. The nth batch's position is n, from 1. */
export function startPipeline({ converters, options, ...parts }) {
  const batches = [];
  const events = new EventEmitter();
  let isComplete = false;
  let taken = 0;
  const source = {
    name: 't',
    async *read(_saved, { signal }) {
      while (!signal.aborted) {
        if (taken < batches.length) yield batches[taken++];
        else if (isComplete) return;
        else await once(events, 'fed', { signal }).catch(() => {});
      }
    },
  };
  const { store = new MemoryStore(), log = recordingLog() } = parts;
  const pipeline = new Pipeline({
    ...parts,
    source,
    store,
    log,
    converters: {
      key: jsonConverter(),
      value: jsonConverter(),
      header: jsonConverter(),
      ...converters,
    },
    options: { saveIntervalMs: 0, queueBytes: 0, terminationWaitSeconds: 0, ...options },
  });
  let failure;
  const ended = pipeline
    .run(undefined, { untilCurrent: false, onSnapshotProgress() {} })
    .catch((error) => (failure = error));
  onTestFinished(async () => {
    pipeline.stop();
    await ended;
  });
  const position = async () => (await store.load())?.position ?? 0;

  return {
    log,
    position,
    /** How many batches the pipeline has asked for and got. */
    taken: () => taken,
    feed(records, fields = {}) {
      const checkpoint = { position: batches.length + 1, schemas: null };
      batches.push({ records, checkpoint, ...fields });
      events.emit('fed');
    },
    /** Waits until the position after all that was fed is saved. */
    delivered: () =>
      until(
        'the position to be saved',
        async () => {
          if (failure) throw failure;
          return (await position()) === batches.length;
        },
        { timeoutMs: 115_000, intervalMs: 5 },
      ),
    /** Ends the source. Resolves to the error that the pipeline stopped with, if any. */
    finish() {
      isComplete = true;
      events.emit('fed');
      return ended;
    },
    /** As on SIGTERM. Resolves as `finish` does. */
    stop() {
      pipeline.stop();
      return ended;
    },
  };
}
