import { setTimeout as sleep } from 'node:timers/promises';
import type { Properties } from '../support/properties.js';
import { until } from '../support/until.js';
import { isExplained, statedReason } from './exits.js';
import { Life } from './life.js';
import type { Logbook } from './logbook.js';
import { PATIENCE } from './patience.js';

const RESTART_PAUSE_MS = 500;
const MOST_UNEXPLAINED_EXITS = 6;

/** Keeps the replicas of the gateway running, as a supervisor would, and judges each exit. */
export class Gateways {
  /** The reasons for an exit that the fault under way explains. */
  excuses: readonly RegExp[] = [];
  /** When a process ended without saving its position, in milliseconds since the epoch. */
  readonly crashes: number[] = [];
  readonly lives = new Set<Life>();
  private isStopping = false;

  constructor(
    private readonly properties: Properties,
    private readonly replicas: number,
    private readonly logbook: Logbook,
  ) {
    for (let count = 0; count < replicas; count++) void this.supervise();
  }

  async findLeader(): Promise<Life | undefined> {
    for (const life of this.lives) if ((await life.metrics())('leader') === 1) return life;
    return undefined;
  }

  /** Waits until all are ready, and one has delivered what was committed before this call. */
  untilRecovered(): Promise<Life> {
    const since = Date.now();
    const findCurrentLeader = async () => {
      if (this.logbook.problems.length >= MOST_UNEXPLAINED_EXITS)
        throw new Error('It keeps exiting');
      const leaders = [];
      let ready = 0;
      for (const life of this.lives) {
        const askedAt = Date.now();
        const metric = await life.metrics();
        ready += metric('ready');
        if (metric('lag_seconds') * 1000 <= askedAt - since) leaders.push(life);
      }
      return ready === this.replicas && leaders.length === 1 && leaders[0];
    };
    return until('the gateway to recover', findCurrentLeader, PATIENCE);
  }

  async untilBackfilled(): Promise<void> {
    const isIdle = async () => {
      const metric = await (await this.findLeader())?.metrics();
      const isStreaming = metric && metric('lag_seconds') >= 0;
      return isStreaming && metric('snapshot_running', 'incremental') !== 1;
    };
    await until('the backfill to end', isIdle, { ...PATIENCE, intervalMs: 500 });
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await Promise.all([...this.lives].map((life) => life.end('SIGTERM')));
  }

  private async supervise(): Promise<void> {
    while (!this.isStopping) {
      const life = new Life(this.properties);
      this.lives.add(life);
      this.logbook.keep(life.gateway);
      const code = await life.gateway.exited;
      this.lives.delete(life);
      if (code !== 0) this.crashes.push(Date.now());
      const { pid, stderr: log } = life.gateway;
      if (!isExplained({ code, endedBy: life.endedBy, log }, this.excuses)) {
        this.logbook.problem(life.gateway.failure(`${pid} exited with code ${code}`).message);
      } else if (code === 1) this.logbook.note(`  exited: ${statedReason(log)}`);
      await sleep(RESTART_PAUSE_MS);
    }
  }
}
