import { RewindingPipeline } from '../engine/rewinding-pipeline.js';
import { startListener } from '../monitor/http/listener.js';
import { Monitor } from '../monitor/monitor.js';
import type { Route } from '../monitor/route.js';
import { monitorRoutes } from '../monitor/routes.js';
import { SnapshotDisplay } from '../monitor/snapshot-display.js';
import { RepairDesk } from '../verify/repair/desk.js';
import { tuneRuntime } from './runtime.js';
import { Leadership } from './leadership.js';
import { identityOf } from './running-gateway.js';
import type { Gateway } from './wiring/with-gateway.js';

export interface RunOptions {
  readonly untilCurrent?: true;
}

export async function run(gateway: Gateway, { untilCurrent }: RunOptions): Promise<void> {
  const { store, signals, log } = gateway;
  const leadership = new Leadership(gateway);
  const monitor = new Monitor(gateway.monitoring, gateway, leadership);
  let pipeline: RewindingPipeline | undefined;
  for (const signal of ['SIGTERM', 'SIGINT']) {
    process.once(signal, () => {
      log.info(`Stopping on ${signal}.`);
      monitor.close();
      leadership.limitShutdown();
      // Before the pipeline starts there is nothing to drain or save.
      if (pipeline) pipeline.stop();
      else leadership.resign();
    });
  }
  store.lease.lost.addEventListener('abort', () => pipeline?.stop());

  // Before the store is acquired, because a standby answers health checks.
  const repairs = new RepairDesk(gateway.source);
  const routes: Route[] = [...monitorRoutes(monitor), ...signals.routes, ...repairs.routes];
  const service = { routes, isLeader: () => leadership.role === 'leader', log };
  const listener = await startListener(gateway.http, identityOf(gateway), service);

  const printsRecords = gateway.sinks.some(({ name }) => name === 'stdout');
  const display = new SnapshotDisplay(log, printsRecords);
  try {
    const saved = await leadership.take();
    const firstLook = signals.start();
    if (untilCurrent) await firstLook;
    tuneRuntime();
    pipeline = new RewindingPipeline(repairs.serving(monitor.watch(leadership.tables)));
    await pipeline.run(saved, {
      untilCurrent: untilCurrent ?? false,
      lease: store.isShared ? store.lease : undefined,
      onSnapshotProgress: (progress) => display.update(progress),
      signals: signals.inbox,
      onBackfillProgress: (progress) => signals.update(progress),
    });
    store.lease.lost.throwIfAborted();
    log.info('Stopped; all that was read is delivered and saved.');
  } finally {
    monitor.close();
    display.close();
    await signals.close();
    await leadership.end();
    listener.close();
  }
}
