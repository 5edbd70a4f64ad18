import type { PipelineParts } from '../engine/pipeline.js';
import type { ReadOptions, Source, SourceBatch, SourceReport } from '../source/source.js';
import type { Checkpoint } from '../state/store.js';
import { type Health, judgeHealth, type Phase, type Turn } from './health.js';
import type { MonitorOptions } from './options.js';
import type { Incident, Setting } from './status/status.js';
import { Backlog } from './watch/backlog.js';
import { EngineWatch } from './watch/engine-watch.js';
import { History, SAMPLE_INTERVAL_MS } from './watch/history.js';
import { SourceWatch } from './watch/source-watch.js';
import { StageWatch } from './watch/stage-watch.js';
import { Tables } from './watch/tables.js';

export interface MonitorContext extends MonitorOptions {
  readonly pipeline: string;
  readonly redact: (text: string) => string;
  readonly configuration: () => readonly Setting[];
}

/** Watches one run. It only takes notes; health, metrics and status are worked out on request. */
export class Monitor {
  readonly tables: Tables;
  readonly source: SourceWatch;
  readonly engine: EngineWatch;
  readonly stages = new StageWatch();
  readonly history = new History();
  readonly backlog = new Backlog(async () => {
    const { link, isConnected } = this.source;
    const { checkpoint } = this.engine;
    return isConnected && checkpoint ? link!.backlogBytes(checkpoint) : undefined;
  });
  /** On the monotonic clock. */
  stoppingSince: number | undefined;
  hasStarted = false;
  lastError: Incident | null = null;
  private isReading = false;
  private readonly sampler = setInterval(() => this.sample(), SAMPLE_INTERVAL_MS).unref();

  constructor(
    readonly context: MonitorContext,
    readonly parts: PipelineParts,
    readonly turn: Turn,
  ) {
    const onError = (text: string): void => void (this.lastError = { at: Date.now(), text });
    this.tables = new Tables(context.mostLabelledTables, !parts.transform);
    this.source = new SourceWatch(this.tables, onError);
    this.engine = new EngineWatch(this.tables, {
      stallMs: context.stallMs,
      maySend: () => parts.store.lease.isValid(),
      onError,
    });
    for (const { name } of parts.sinks) this.engine.sink(name);
  }

  get phase(): Phase {
    if (this.stoppingSince !== undefined) return 'stopping';
    if (this.isReading) return 'running';
    return this.turn.role === 'standby' ? 'standby' : 'starting';
  }

  get isLeader(): boolean {
    return this.turn.role === 'leader';
  }

  /** The parts, reporting to this monitor. */
  watch(captured: SourceReport['tables']): PipelineParts {
    const { source, transform } = this.parts;
    this.tables.list(captured);
    const read: Source['read'] = (saved, options) => this.read(saved, options);
    return {
      ...this.parts,
      source: { ...source, read },
      transform: transform && this.stages.transform(transform),
      observer: this.engine,
    };
  }

  health(): Health {
    // A standby that takes over does not start a second time.
    this.hasStarted ||= this.phase === 'standby' || this.isReading;
    return judgeHealth(this);
  }

  /** The age of the oldest committed change that is not delivered. Null unless it streams. */
  lagSeconds(): number | null {
    const unread = this.source.lag.msAt(Date.now());
    if (unread === undefined || this.source.snapshots.isInitialRunning) return null;
    const { stages, engine, parts } = this;
    // Consumers see those records only once the checkpoint is committed with them.
    const uncommitted = parts.delivery?.guarantee === 'exactly-once' ? engine.unsavedMs : 0;
    return Math.round(Math.max(unread, stages.lagMs, engine.lagMs, uncommitted)) / 1000;
  }

  /** The shutdown has begun. */
  close(): void {
    clearInterval(this.sampler);
    this.stoppingSince ??= performance.now();
  }

  private read(saved: Checkpoint | undefined, options: ReadOptions): AsyncIterable<SourceBatch> {
    const { snapshots } = this.source;
    this.engine.checkpoint = saved;
    this.isReading = true;
    // Reading starts again after a transaction of exactly-once delivery is aborted.
    snapshots.endInitial();
    options.signal.addEventListener('abort', () => this.source.lag.cut());
    const batches = this.parts.source.read(saved, {
      ...options,
      observer: this.source,
      onSnapshotProgress(progress) {
        snapshots.update(progress);
        options.onSnapshotProgress(progress);
      },
      onBackfillProgress(progress) {
        snapshots.backfill = progress;
        options.onBackfillProgress?.(progress);
      },
    });
    return this.stages.batches(batches);
  }

  private sample(): void {
    const { create, update, delete: deletes, truncate, read } = this.tables.totals;
    this.history.add(create + update + deletes + truncate + read, this.lagSeconds());
    const { isReady, state, detail } = this.health();
    if (isReady) this.tables.forgetDropped();
    // A stall is no event, so nothing else would note it.
    else if (state === 'stalled' || state === 'sink-down') {
      this.lastError = { at: Date.now(), text: detail };
    }
  }
}
