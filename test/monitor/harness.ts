import { EventEmitter, once } from 'node:events';
import { onTestFinished } from 'vitest';
import { Pipeline } from '../../src/engine/pipeline.js';
import { metricsReply } from '../../src/monitor/metrics.js';
import { Monitor } from '../../src/monitor/monitor.js';
import { reportStatus } from '../../src/monitor/status/report.js';
import { MemoryStore } from '../../src/state/memory-store.js';
import { fakeSink } from '../engine/fake-sink.js';
import { jsonConverter, recordingLog } from '../engine/harness.js';

/** A monitor of a pipeline that is not started. `run` starts it on batches that the test feeds. */
export function createMonitor({ limits = {}, link = {}, ...given } = {}) {
  const batches = [];
  const events = new EventEmitter();
  const source = {
    async *read(_saved, { signal, observer, onSnapshotProgress, onBackfillProgress }) {
      Object.assign(result, { observer, onSnapshotProgress, onBackfillProgress });
      observer.connected({
        server: 'MySQL 8.4.0 at db:3306',
        describe: ({ position }) => `binlog.000001:${position}`,
        backlogBytes: async () => 0,
        ...link,
      });
      observer.logRead(undefined, false);
      while (!signal.aborted) {
        if (batches.length > 0) yield batches.shift();
        else await once(events, 'fed', { signal }).catch(() => {});
      }
    },
  };
  const turn = { role: 'starting', leader: undefined };
  const json = jsonConverter();
  const monitor = new Monitor(
    {
      pipeline: 't',
      stallMs: 600_000,
      hangMs: 600_000,
      mostLabelledTables: 1000,
      redact: (text) => text.replaceAll('hunter2', '***'),
      configuration: () => [],
      ...limits,
    },
    {
      source,
      sinks: [fakeSink()],
      store: new MemoryStore(),
      log: recordingLog(),
      converters: { key: json, value: json, header: json },
      options: { saveIntervalMs: 0, queueBytes: 0, terminationWaitSeconds: 0 },
      ...given,
    },
    turn,
  );
  let position = 0;
  let pipeline;
  onTestFinished(() => {
    pipeline?.stop();
    monitor.close();
  });
  const result = {
    monitor,
    turn,
    status: () => reportStatus(monitor),
    metrics: async () => (await metricsReply(monitor)).body,
    run(tables = []) {
      turn.role = 'leader';
      pipeline = new Pipeline(monitor.watch(tables));
      // Tests leave sinks and transforms hanging, which fails the shutdown.
      pipeline.run(undefined, { untilCurrent: false, onSnapshotProgress() {} }).catch(() => {});
      return result;
    },
    stop: () => pipeline.stop(),
    feed: (records) => {
      batches.push({ records, checkpoint: { position: ++position, schemas: null } });
      events.emit('fed');
    },
  };
  return result;
}

/** The value of the one series that has this name and all these labels. */
export function metric(text, name, labels = {}) {
  const wanted = Object.entries(labels).map(([label, value]) => `${label}="${String(value)}"`);
  const found = text
    .split('\n')
    .filter((line) => line.startsWith(`${name}{`) && wanted.every((pair) => line.includes(pair)));
  if (found.length > 1) throw new Error(`Several series match: ${found.join('\n')}`);
  return found[0] && Number(found[0].split(' ').at(-1));
}
