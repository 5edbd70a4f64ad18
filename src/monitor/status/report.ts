import { createRequire } from 'node:module';
import type { Monitor } from '../monitor.js';
import type { Status, TableStatus } from './status.js';

const { version } = createRequire(import.meta.url)('tailrace/package.json') as {
  version: string;
};

/** What the metrics need too. */
export type Figures = Omit<Status, 'tables' | 'ddl' | 'history' | 'configuration'>;

export async function reportStatus(monitor: Monitor): Promise<Status> {
  const { history, source, context } = monitor;
  return {
    ...(await reportFigures(monitor)),
    tables: reportTables(monitor),
    ddl: source.statements.map((each) => ({ ...each, statement: context.redact(each.statement) })),
    history: { minutes: history.minutes, hours: history.hours },
    configuration: context.configuration(),
  };
}

export async function reportFigures(monitor: Monitor): Promise<Figures> {
  const lagBytes = await monitor.backlog.bytes();
  const { source, engine, lastError, context } = monitor;
  const { state, detail, isLive, isReady } = monitor.health();
  return {
    pipeline: context.pipeline,
    version,
    now: Date.now(),
    startedAt: Math.round(performance.timeOrigin),
    state,
    detail: context.redact(detail),
    isLive,
    isReady,
    isLeader: monitor.isLeader,
    lastError: lastError && { ...lastError, text: context.redact(lastError.text) },
    lag: { seconds: monitor.lagSeconds(), bytes: source.isConnected ? (lagBytes ?? null) : null },
    changesPerSecond: monitor.history.changesPerSecond,
    changes: { ...monitor.tables.totals },
    deadLetters: engine.deadLetters,
    source: {
      server: source.link?.server ?? null,
      isConnected: source.isConnected,
      disconnects: source.disconnects,
      position: (engine.checkpoint && source.link?.describe(engine.checkpoint)) ?? null,
    },
    checkpoint: { savedAt: engine.savedAt, ageSeconds: Math.round(engine.unsavedMs) / 1000 },
    sinks: [...engine.sinks.values()].map((sink) => ({
      name: sink.name,
      problem: sink.problem ?? null,
      records: sink.records,
      retries: sink.retries,
      deadLetters: sink.deadLetters,
      bytesInFlight: sink.bytesInFlight,
      latencyMs: sink.recentLatencyMs && Number(sink.recentLatencyMs.toFixed(2)),
    })),
    snapshot: source.snapshots.summary(),
  };
}

function reportTables({ tables, source }: Monitor): TableStatus[] {
  const snapshots = source.snapshots.byTable();
  return Array.from(tables.byName, ([table, { topic, changes, lastChangeAt }]) => ({
    table,
    topic,
    changes,
    lastChangeAt,
    snapshot: snapshots.get(table),
    dropped: tables.droppedAt.has(table) || undefined,
  }));
}
