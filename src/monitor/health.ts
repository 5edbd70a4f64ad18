import type { PipelineParts } from '../engine/pipeline.js';
import type { MonitorOptions } from './options.js';
import { jsonReply, type Reply } from './route.js';
import type { State } from './status/status.js';
import type { EngineWatch } from './watch/engine-watch.js';
import type { SourceWatch } from './watch/source-watch.js';
import type { StageWatch } from './watch/stage-watch.js';

export type Phase = 'starting' | 'standby' | 'running' | 'stopping';

export interface Turn {
  readonly role: 'starting' | 'standby' | 'leader' | 'ended';
  /** Whom a standby waits for. */
  readonly leader: string | undefined;
  /** When the store last answered it, on the monotonic clock. */
  readonly answeredAt: number | undefined;
}

/** What health is judged on. */
interface Vitals {
  readonly context: MonitorOptions;
  readonly parts: Pick<PipelineParts, 'store' | 'options'>;
  readonly phase: Phase;
  readonly turn: Turn;
  readonly hasStarted: boolean;
  readonly stoppingSince: number | undefined;
  readonly source: SourceWatch;
  readonly stages: StageWatch;
  readonly engine: EngineWatch;
}

export interface Check {
  readonly name: string;
  /** Undefined while it is up. */
  readonly problem: string | undefined;
}

export interface Health {
  readonly state: State;
  readonly detail: string;
  readonly isLive: boolean;
  readonly isReady: boolean;
  readonly live: readonly Check[];
  readonly ready: readonly Check[];
  readonly started: readonly Check[];
}

const STARTING = 'Connecting to the state store, the database and the sinks.';
const STOPPING = 'Delivering what was read, and saving the position.';

export function judgeHealth(vitals: Vitals): Health {
  const { state, detail, ready } = judgeProgress(vitals);
  const hang = hangOf(vitals);
  return {
    state,
    detail: hang ?? detail,
    isLive: hang === undefined,
    isReady: ready.every(isUp),
    live: [{ name: 'debezium', problem: hang }],
    ready,
    started: [{ name: 'startup', problem: vitals.hasStarted ? undefined : STARTING }],
  };
}

/** In the shape of MicroProfile Health, as Debezium Server's is. */
export function healthReply(checks: readonly Check[], redact: (text: string) => string): Reply {
  const isHealthy = checks.every(isUp);
  return jsonReply(isHealthy ? 200 : 503, {
    status: isHealthy ? 'UP' : 'DOWN',
    checks: checks.map(({ name, problem }) =>
      problem === undefined
        ? { name, status: 'UP' }
        : { name, status: 'DOWN', data: { reason: redact(problem) } },
    ),
  });
}

function judgeProgress(vitals: Vitals): Pick<Health, 'state' | 'detail' | 'ready'> {
  const { phase, source, engine } = vitals;
  if (phase === 'standby') return judgeStandby(vitals);
  if (phase !== 'running' || !(source.link ?? source.problem)) {
    const detail = phase === 'stopping' ? STOPPING : STARTING;
    const state = phase === 'stopping' ? phase : 'starting';
    return { state, detail, ready: [{ name: 'pipeline', problem: detail }] };
  }
  const checks: (Check & { readonly state: State })[] = [
    { name: 'source', problem: source.problem, state: 'source-down' },
    ...[...engine.sinks.values()].map((sink) => ({
      name: `sink ${sink.name}`,
      problem: sink.problem,
      state: 'sink-down' as const,
    })),
    { name: 'state store', problem: storeProblem(vitals), state: 'stalled' },
  ];
  // Batches also wait for a sink or a store that is down, and then that is the news.
  const stall = checks.every(isUp) ? stallOf(vitals) : undefined;
  checks.push({ name: 'pipeline', problem: stall, state: 'stalled' });
  const down = checks.filter((check) => !isUp(check));
  const streaming = source.lag.hasBegun ? 'streaming' : 'starting';
  const working = source.snapshots.isInitialRunning ? 'snapshotting' : streaming;
  return {
    state: down[0]?.state ?? working,
    detail: down.map(({ problem }) => problem).join(' ') || `Connected to ${source.link?.server}.`,
    ready: checks,
  };
}

/** One that counts as ready lets a rolling update or an eviction stop the leader. */
function judgeStandby({ turn, context }: Vitals): Pick<Health, 'state' | 'detail' | 'ready'> {
  const isCutOff = performance.now() - (turn.answeredAt ?? Infinity) > context.stallMs;
  const problem = isCutOff
    ? 'This standby cannot reach the state, so cannot take over.'
    : undefined;
  return {
    state: isCutOff ? 'stalled' : 'standby',
    detail: problem ?? `Ready to take over from ${turn.leader}.`,
    ready: [{ name: 'standby', problem }],
  };
}

function storeProblem({ parts: { store, options }, engine, context }: Vitals): string | undefined {
  if (!store.lease.isValid()) return 'The lease has not been renewed, so nothing is sent.';
  const isOverdue = engine.unsavedMs > options.saveIntervalMs + context.stallMs;
  return isOverdue ? 'The state store is not saving the position.' : undefined;
}

function stallOf({ stages, engine, context }: Vitals): string | undefined {
  if (stages.transformingMs > context.stallMs) return 'A transform has not returned.';
  return stages.stalledMs(engine.progressAt) > context.stallMs
    ? 'Records are held up before the sinks, as by a schema registry that is down; see the log.'
    : undefined;
}

/** Only what a restart cures. An outage elsewhere is waited out, which loses nothing. */
function hangOf({ stoppingSince, stages, context, parts }: Vitals): string | undefined {
  if (stages.transformingMs > context.hangMs) return 'A transform hangs; restart the gateway.';
  const allowedMs = context.hangMs + parts.options.terminationWaitSeconds * 1000;
  const isStuck = stoppingSince !== undefined && performance.now() - stoppingSince > allowedMs;
  return isStuck ? 'The shutdown hangs; restart the gateway.' : undefined;
}

function isUp({ problem }: Check): boolean {
  return problem === undefined;
}
