import { setMaxListeners } from 'node:events';
import { messageOf } from '../../errors.js';
import type { Logger } from '../../monitor/logger.js';
import { jsonReply, type Route } from '../../monitor/route.js';
import type { BackfillProgress } from '../../source/backfill.js';
import { acceptSignal } from './api.js';
import { type ChannelContext, type RunChannel, unlessStopped } from './channel.js';
import { Inbox } from './inbox.js';
import { SIGNALS_PATH, SNAPSHOTS_PATH, type SnapshotsReport } from './progress.js';

/** How long a shutdown waits for the channels to note what was handled. */
const CLOSING_MS = 3000;
const FIRST_LOOK_MS = 10_000;

export interface SignalsContext {
  /** The `topic.prefix`. */
  readonly prefix: string;
  readonly pipeline: string;
  readonly log: Logger;
  readonly redact: (text: string) => string;
}

export type StartSchedule = (progress: () => BackfillProgress, context: ChannelContext) => void;

/** The ways to ask for a backfill from outside the source's log, and how far each has come. */
export class Signals {
  readonly inbox: Inbox;
  /** The latest; undefined until streaming begins. */
  progress: BackfillProgress | undefined;
  readonly routes: readonly Route[] = [
    { method: 'POST', path: SIGNALS_PATH, answer: (body) => acceptSignal(body, this.inbox) },
    { method: 'GET', path: SNAPSHOTS_PATH, answer: () => jsonReply(200, this.report()) },
  ];
  private readonly stopping = new AbortController();
  private readonly context: ChannelContext;
  private readonly redact: (text: string) => string;
  private readonly running: Promise<void>[] = [];

  constructor(
    private readonly channels: readonly RunChannel[],
    private readonly schedules: readonly StartSchedule[],
    pollIntervalMs: number,
    { log, redact }: SignalsContext,
  ) {
    setMaxListeners(0, this.stopping.signal);
    this.inbox = new Inbox(log);
    this.redact = redact;
    this.context = { inbox: this.inbox, log, pollIntervalMs, stopped: this.stopping.signal };
  }

  /** Only on the leader. Resolves once each channel has had a first look, or has had its time. */
  async start(): Promise<void> {
    const { log } = this.context;
    const looks = this.channels.map(
      (run) =>
        new Promise<void>((onLook) => {
          const running = run(this.context, onLook).catch((error: unknown) =>
            log.error(`A signal channel ended: ${messageOf(error)}`),
          );
          this.running.push(running);
        }),
    );
    await unlessStopped(Promise.all(looks), AbortSignal.timeout(FIRST_LOOK_MS));
  }

  update(progress: BackfillProgress): void {
    const isFirst = !this.progress;
    this.progress = progress;
    // Only now is it known whether a schedule's last run has ended.
    if (isFirst) for (const start of this.schedules) start(() => this.progress!, this.context);
  }

  async close(): Promise<void> {
    this.stopping.abort();
    await unlessStopped(Promise.all(this.running), AbortSignal.timeout(CLOSING_MS));
    for (const { signal, channel } of this.inbox.waiting) {
      if (channel !== 'api') continue;
      this.context.log.warn(`Stopped before the signal ${signal.id} was saved; send it again.`);
    }
  }

  private report(): SnapshotsReport {
    const { progress, inbox, redact } = this;
    return {
      isStreaming: progress !== undefined,
      paused: progress?.paused ?? false,
      tables: (progress?.tables ?? []).map((table) =>
        table.problem ? { ...table, problem: redact(table.problem) } : table,
      ),
      signals: inbox.outcomes.map((outcome) =>
        outcome.reason ? { ...outcome, reason: redact(outcome.reason) } : outcome,
      ),
    };
  }
}
