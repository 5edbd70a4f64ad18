// The source in this process, so that a test can act between any two batches.
import { onTestFinished } from 'vitest';
import { parseSignal } from '../../../../src/engine/signals/parse.js';
import type { Notification } from '../../../../src/source/backfill.js';
import { until } from '../../../../tools/support/until.js';
import { openCapture } from '../capture.js';

let signals = 0;

/** One pipeline, over any number of runs. Each checkpoint is saved with its batch. */
export class Pipeline {
  records = [];
  notifications: Notification[] = [];
  progress = { paused: false, tables: [] };
  saved;
  /** Awaited after each batch. */
  onBatch: (records, batch) => unknown = () => {};
  #inbox = [];
  #arrived = () => {};
  #run;

  constructor(server, properties = {}) {
    this.server = server;
    this.properties = {
      'database.include.list': 'shop',
      'snapshot.mode': 'no_data',
      ...properties,
    };
    onTestFinished(() => this.kill());
  }

  /** Resolves once it streams. */
  async start(more = {}, untilCurrent = false) {
    const all = Object.entries({ ...this.properties, ...more });
    const own = (isOurs) =>
      Object.fromEntries(all.filter(([key]) => key.startsWith('tailrace.') === isOurs));
    const { source, print } = await openCapture(this.server, own(false), own(true));
    const run = (this.#run = { stop: new AbortController() });
    const inbox = this.#inbox;
    const options = {
      signal: run.stop.signal,
      untilCurrent,
      onSnapshotProgress() {},
      onBackfillProgress: (progress) => {
        run.streams = true;
        this.progress = progress;
      },
      signals: {
        get next() {
          return inbox[0];
        },
        onArrival: (listener) => (this.#arrived = listener),
      },
    };
    const consume = async () => {
      for await (const batch of source.read(this.saved, options)) {
        if (run.stop.signal.aborted) return;
        const records = batch.records.map(print);
        this.records.push(...records);
        this.notifications.push(...(batch.notifications ?? []));
        if (batch.checkpoint) this.saved = JSON.parse(JSON.stringify(batch.checkpoint));
        await this.onBatch(records, batch);
        if (run.stop.signal.aborted) return;
      }
    };
    run.ended = consume()
      .catch((error) => (run.error = error))
      .finally(() => (run.isOver = true));
    await this.until('the stream', () => run.streams || run.isOver);
    return this;
  }

  /** A run with `--until-current`; returns its records. */
  async catchUp(more) {
    const { length } = this.records;
    await this.kill();
    await this.start(more, true);
    await this.until('its end', () => this.#run.isOver);
    return this.records.slice(length);
  }

  /** Without waiting, for use in `onBatch`. */
  interrupt() {
    this.#run?.stop.abort();
  }

  async kill() {
    this.interrupt();
    await this.#run?.ended;
  }

  get isOver() {
    return this.#run.isOver;
  }

  until(what, condition) {
    return until(what, async () => {
      const result = await condition();
      if (this.#run.error) throw this.#run.error;
      return result;
    });
  }

  /** Resolves when it is settled, with the refusal's text if there is one. */
  signal(type, data = {}, id = `s${++signals}`) {
    return new Promise((resolve) => {
      const settle = (refusal) => {
        this.#inbox.shift();
        resolve(refusal?.message);
      };
      this.#inbox.push({ signal: parseSignal(id, type, JSON.stringify(data)), claim() {}, settle });
      this.#arrived();
    });
  }

  request(tables = ['shop.items'], more = {}, id?) {
    return this.signal('execute-snapshot', { 'data-collections': tables, ...more }, id);
  }

  finished() {
    const isOpen = ({ state }) => state === 'waiting' || state === 'reading';
    return this.until('the backfill', () => !this.progress.tables.some(isOpen));
  }

  /** Returns the records that came meanwhile. */
  async backfill(tables, more) {
    const { length } = this.records;
    const refusal = await this.request(tables, more);
    if (refusal) throw new Error(refusal);
    await this.finished();
    return this.records.slice(length);
  }

  /** Runs `action` once, when a first batch of read rows has been taken. */
  afterFirstRows(action) {
    this.onBatch = async (records) => {
      if (readsOf(records).length === 0) return;
      this.onBatch = () => {};
      await action();
    };
  }
}

export const readsOf = (records) => records.filter(({ value }) => value?.op === 'r');

export const where = (filter, table = 'shop.items') => ({
  'additional-conditions': [{ 'data-collection': table, filter }],
});

/** What a consumer is left with, in the order of `id`. */
export function fold(records, table = 'items') {
  const rows = new Map();
  for (const { topic, key, value } of records) {
    if (topic !== `t.shop.${table}`) continue;
    if (value?.op === 't') rows.clear();
    else if (value?.after) rows.set(JSON.stringify(key), value.after);
    else rows.delete(JSON.stringify(key));
  }
  return [...rows.values()].sort((a, b) => a.id - b.id);
}
