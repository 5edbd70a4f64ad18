import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import kafkaSink from '../../../sinks/kafka/index.js';
import { withGuarantee } from '../../../src/cli/wiring/guarantee.js';
import { RewindingPipeline } from '../../../src/engine/rewinding-pipeline.js';
import { JSON_FORMAT } from '../../../src/index.js';
import { MemoryStore } from '../../../src/state/memory-store.js';
import { until } from '../../../tools/support/until.js';
import { change, jsonConverter, recordingLog, rowOf } from '../../engine/harness.js';
import { readCommitted, readerOf, readOptions } from '../../sinks/kafka/harness.js';

const SCHEMAS = { tables: [] };

/** One pipeline's source, which can be read again from any position, and its runs. */
export function newPipeline(kafka) {
  const name = randomUUID();
  const topic = `${name}.orders`;
  const batches = [];
  const events = new EventEmitter();
  const sharedHome = new MemoryStore();
  let count = 0;
  let reader;
  const source = {
    name,
    async *read(saved, { signal }) {
      for (let next = saved?.position ?? 0; !signal.aborted;) {
        if (next === batches.length) await once(events, 'fed', { signal }).catch(() => {});
        else yield batches[next++];
      }
    },
  };

  /** The store and the sink, not yet connected. */
  async function open({ guarantee = 'exactly-once', home = sharedHome, producer = {} } = {}) {
    const log = recordingLog();
    const { options } = readOptions({ 'bootstrap.servers': kafka.bootstrap, ...producer });
    const sink = kafkaSink.create(options, { log, formats: { key: JSON_FORMAT } });
    const destinations = { sinks: [{ name: 'kafka', sink }], delivery: { guarantee } };
    const store = await withGuarantee(home, destinations, { pipeline: name, log });
    const close = () => sink.close().then(() => store.close());
    onTestFinished(close);
    return { ...destinations, sink, store, log, close };
  }

  async function start({ engine, parts, ...choices } = {}) {
    const opened = await open(choices);
    const { store, sink, close } = opened;
    await store.acquire();
    const saved = await store.load();
    await sink.open();
    const [key, value, header] = [0, 1, 2].map(() => jsonConverter());
    const pipeline = new RewindingPipeline({
      ...opened,
      ...parts,
      source,
      converters: { key, value, header },
      options: { saveIntervalMs: 1000, queueBytes: 0, terminationWaitSeconds: 60, ...engine },
    });
    let failure;
    const ended = pipeline
      .run(saved, { untilCurrent: false, onSnapshotProgress() {} })
      .catch((error) => (failure = error))
      .finally(close);
    const stop = () => (pipeline.stop(), ended);
    onTestFinished(stop);
    const caughtUp = () =>
      until(
        'the last position to be saved',
        async () => {
          if (failure) throw failure;
          return (await store.load())?.position === batches.length;
        },
        { timeoutMs: 115_000, intervalMs: 10 },
      );
    return { ...opened, ended, stop, caughtUp };
  }

  const numbers = async () => (await readCommitted(kafka, topic)).map((r) => rowOf(r).n);

  return {
    name,
    topic,
    stateTopic: `__tailrace-checkpoint.${name}`,
    home: sharedHome,
    batches,
    open,
    start,
    numbers,
    /** A batch of `size` changes, numbered on from the last. Its position is its number, from 1. */
    feed(size, { note = null, ...fields } = {}) {
      const records = Array.from({ length: size }, () =>
        change({ id: count % 7, n: count++, note, topic }),
      );
      const checkpoint = { position: batches.length + 1, schemas: SCHEMAS };
      batches.push({ records, checkpoint, ...fields });
      events.emit('fed');
    },
    /** Committed or not. */
    async written() {
      reader ??= await readerOf(kafka, topic);
      return (await reader.findEnds()).get(0) ?? 0;
    },
    async expectEachOnce({ except = [] } = {}) {
      const all = Array.from({ length: count }, (_, n) => n).filter((n) => !except.includes(n));
      const seen = await until('the last change', async () => {
        const visible = await numbers();
        return visible.includes(all.at(-1)) && visible;
      });
      expect(seen).toEqual(all);
    },
  };
}
