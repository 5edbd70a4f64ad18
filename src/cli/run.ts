import { Pipeline } from '../engine/pipeline.js';
import { FatalError } from '../errors.js';
import { SnapshotDisplay } from '../monitor/snapshot-display.js';
import type { Checkpoint } from '../state/store.js';
import { openSink } from './sinks.js';
import type { Gateway } from './with-gateway.js';

export interface RunOptions {
  readonly untilCurrent?: true;
}

export async function run(gateway: Gateway, { untilCurrent }: RunOptions): Promise<void> {
  const { store, connections, log } = gateway;
  let pipeline: Pipeline | undefined;
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.once(signal, () => {
      log.info(`Stopping on ${signal}.`);
      // Before the pipeline starts there is nothing to drain or save.
      if (pipeline) pipeline.stop();
      else process.exit(0);
    });
  }

  await store.acquire();
  const printsRecords = gateway.sinks.some(({ name }) => name === 'stdout');
  const display = new SnapshotDisplay(log, printsRecords);
  try {
    const saved = await store.load();
    await Promise.all([assertSourceIsReady(gateway, saved), ...connections.map(openSink)]);
    pipeline = new Pipeline(gateway);
    await pipeline.run(saved, {
      untilCurrent: untilCurrent ?? false,
      onSnapshotProgress: (progress) => display.update(progress),
    });
    log.info('Stopped; all that was read is delivered and saved.');
  } finally {
    display.close();
    await Promise.allSettled(connections.map(({ sink }) => sink.close()));
    await store.close();
  }
}

async function assertSourceIsReady(
  { source, log }: Gateway,
  saved: Checkpoint | undefined,
): Promise<void> {
  const { findings } = await source.check(saved);
  const errors: string[] = [];
  for (const { level, problem, remedy } of findings) {
    if (level === 'error') errors.push(`${problem} ${remedy}`);
    else log.warn(`${problem} ${remedy}`);
  }
  if (errors.length > 0) throw new FatalError(errors.join('\n'));
}
