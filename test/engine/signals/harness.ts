import { onTestFinished } from 'vitest';
import { loadSettings } from '../../../src/config/load.js';
import { configureSignals } from '../../../src/engine/signals/index.js';
import { tempDir } from '../../../tools/support/cleanup.js';
import { until } from '../../../tools/support/until.js';

/** A signal that asks for the table of its id. */
export const message = (id) =>
  JSON.stringify({ id, type: 'execute-snapshot', data: { 'data-collections': [`shop.${id}`] } });

/** The channels with no source, so that the test settles the signals. */
export async function openSignals(properties, { pipeline = 't' } = {}) {
  const env = { 'debezium.source.signal.poll.interval.ms': '10' };
  for (const [key, value] of Object.entries(properties)) {
    env[key.startsWith('tailrace.') ? key : `debezium.source.signal.${key}`] = value;
  }
  const settings = loadSettings({ cwd: tempDir('signals'), env });
  const create = await configureSignals(settings);
  settings.assertValid();
  const logged = [];
  const write = (text) => logged.push(text);
  const log = { debug: write, info: write, warn: write, error: write };
  const signals = create({ prefix: 't', pipeline, log, redact: settings.redact });
  void signals.start();
  onTestFinished(() => signals.close());
  const next = () => until('a signal', () => signals.inbox.next);
  return Object.assign(signals, {
    logged,
    next,
    hasLogged: (text) => until(text, () => logged.some((line) => line.includes(text))),
    /** Obeys that many, and gives their ids. */
    async obey(count = 1) {
      const ids = [];
      while (ids.length < count) {
        const pending = await next();
        ids.push(pending.signal.id);
        pending.settle();
      }
      return ids;
    },
  });
}
