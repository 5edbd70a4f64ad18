import { Pipeline } from '../engine/pipeline.js';
import { FatalError } from '../errors.js';
import { startListener } from '../monitor/http/listener.js';
import type { Route } from '../monitor/route.js';
import { SnapshotDisplay } from '../monitor/snapshot-display.js';
import type { Checkpoint } from '../state/store.js';
import { identityOf } from './running-gateway.js';
import { openSink } from './sinks.js';
import { takeOver } from './takeover.js';
import type { Gateway } from './with-gateway.js';

export interface RunOptions {
  readonly untilCurrent?: true;
}

export async function run(gateway: Gateway, { untilCurrent }: RunOptions): Promise<void> {
  const { store, connections, signals, log } = gateway;
  let pipeline: Pipeline | undefined;
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.once(signal, () => {
      log.info(`Stopping on ${signal}.`);
      // Before the pipeline starts there is nothing to drain or save.
      if (pipeline) pipeline.stop();
      else process.exit(0);
    });
  }

  // Before the store is acquired, because a standby answers health checks.
  let isLeader = false;
  const routes: Route[] = [...signals.routes];
  const service = { routes, isLeader: () => isLeader, log };
  const listener = await startListener(gateway.http, identityOf(gateway), service);

  await store.acquire();
  isLeader = true;
  signals.start();
  const printsRecords = gateway.sinks.some(({ name }) => name === 'stdout');
  const display = new SnapshotDisplay(log, printsRecords);
  try {
    const own = await store.load();
    const taken = own ? undefined : await takeOver(gateway);
    const saved = own ?? taken?.checkpoint;
    await Promise.all([assertSourceIsReady(gateway, saved), ...connections.map(openSink)]);
    if (taken) {
      log.info(`Taking over from Debezium's offset in ${taken.location}: ${taken.summary}.`);
      for (const { problem, remedy } of taken.findings) log.warn(`${problem} ${remedy}`);
      await store.save(taken.checkpoint);
    }
    pipeline = new Pipeline(gateway);
    await pipeline.run(saved, {
      untilCurrent: untilCurrent ?? false,
      onSnapshotProgress: (progress) => display.update(progress),
      signals: signals.inbox,
      onBackfillProgress: (progress) => signals.update(progress),
    });
    log.info('Stopped; all that was read is delivered and saved.');
  } finally {
    isLeader = false;
    display.close();
    await signals.close();
    await Promise.allSettled(connections.map(({ sink }) => sink.close()));
    await store.close();
    listener.close();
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
