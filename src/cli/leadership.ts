import { FatalError } from '../errors.js';
import type { SourceReport, Takeover } from '../source/source.js';
import type { Checkpoint } from '../state/store.js';
import { openSink } from './wiring/sinks.js';
import { takeOver } from './takeover.js';
import type { Gateway } from './wiring/with-gateway.js';

/** After the sinks' time is up, for saving what they did confirm. */
const LAST_SAVE_MS = 2000;

/** A replica is a `standby` only once it has shown that it could take over. */
type Role = 'starting' | 'standby' | 'leader' | 'ended';

interface StartingPoint {
  readonly saved: Checkpoint | undefined;
  readonly taken: (Takeover & { readonly location: string }) | undefined;
}

/** This process's turn at a pipeline: waiting for it, beginning it, and handing it on. */
export class Leadership {
  role: Role = 'starting';
  /** Whom it stands by for, such as `process 7 on tailrace-0`. */
  leader: string | undefined;
  /** When the store last answered a standby, on the monotonic clock. */
  answeredAt: number | undefined;
  /** Those that were captured at the last check. */
  tables: SourceReport['tables'] = [];
  private opening: Promise<unknown> | undefined;
  private resignation: Promise<never> | undefined;
  private readonly warned = new Set<string>();

  constructor(private readonly gateway: Gateway) {}

  /** Resolves, with where to carry on, once it leads and the source and sinks are ready. */
  async take(): Promise<Checkpoint | undefined> {
    // After a resignation, nothing may start, and what fails for it is no fault.
    return this.begin().finally(() => this.resignation);
  }

  /** Ends the process, which has sent nothing yet, and hands on the lease if it has it. */
  resign(): void {
    this.resignation ??= this.gateway.store.close().then(() => process.exit(0));
  }

  /** A store that is out of reach must not hold up a shutdown. */
  limitShutdown(): void {
    const { store, options } = this.gateway;
    const limitMs = options.terminationWaitSeconds * 1000 + LAST_SAVE_MS;
    if (store.isShared || store.rewind) setTimeout(() => void store.close(), limitMs).unref();
  }

  /** The sinks go first, so that nothing of theirs arrives after the next leader's records. */
  async end(): Promise<void> {
    const { connections, store } = this.gateway;
    this.role = 'ended';
    await Promise.allSettled(connections.map(({ sink }) => sink.close()));
    await store.close();
  }

  private async begin(): Promise<Checkpoint | undefined> {
    const { store, log } = this.gateway;
    if (store.isShared) for (const warning of await store.check()) this.warn(warning);
    // Such a store fences a gateway on another machine, which one that cannot run must not do.
    const fencesAtOnce = store.rewind !== undefined && !store.isShared;
    if (fencesAtOnce) await this.prepare();
    await this.waitForTurn();
    // Read again after a wait, since the last leader has moved on.
    const { saved, taken } = await (fencesAtOnce ? this.locate() : this.prepare());
    if (taken) {
      log.info(`Taking over from Debezium's offset in ${taken.location}: ${taken.summary}.`);
      for (const finding of taken.findings) this.warn(finding);
      await store.save(taken.checkpoint);
    }
    store.lease.lost.throwIfAborted();
    return saved;
  }

  private async waitForTurn(): Promise<void> {
    const { store, log } = this.gateway;
    const unfit = new AbortController();
    let rehearsal: Promise<void> | undefined;
    await store.acquire({
      signal: unfit.signal,
      onAnswer: () => void (this.answeredAt = performance.now()),
      onWaiting: (leader) => {
        this.leader = leader;
        // A wrong password must show now, and not on the night of the failover.
        rehearsal ??= this.prepare().then(
          () => {
            if (this.role === 'starting') this.role = 'standby';
          },
          (error: unknown) => unfit.abort(error),
        );
        void rehearsal.then(() => {
          if (this.role === 'standby') log.info(`Standing by: ${leader} holds the lease.`);
        });
      },
    });
    this.role = 'leader';
    this.leader = undefined;
    await rehearsal;
    if (store.isShared) log.info(`Leading, with the state in ${store.location}.`);
  }

  /** Changes nothing, and does not follow the source's log, so it is safe beside a leader. */
  private async prepare(): Promise<StartingPoint> {
    const { gateway } = this;
    const { saved, taken } = await this.locate();
    this.opening ??= Promise.all(gateway.connections.map(openSink));
    await Promise.all([this.assertSourceIsReady(saved), this.opening]);
    return { saved, taken };
  }

  private async locate(): Promise<StartingPoint> {
    const own = await this.gateway.store.load();
    if (!own) this.gateway.assertNoStateLeftBehind();
    const taken = own ? undefined : await takeOver(this.gateway);
    return { saved: own ?? taken?.checkpoint, taken };
  }

  private async assertSourceIsReady(saved: Checkpoint | undefined): Promise<void> {
    const errors: string[] = [];
    const { findings, tables } = await this.gateway.source.check(saved);
    this.tables = tables;
    for (const finding of findings) {
      if (finding.level === 'error') errors.push(`${finding.problem} ${finding.remedy}`);
      else this.warn(finding);
    }
    if (errors.length > 0) throw new FatalError(errors.join('\n'));
  }

  private warn({ problem, remedy }: { readonly problem: string; readonly remedy: string }): void {
    if (!this.warned.has(problem)) this.gateway.log.warn(`${problem} ${remedy}`);
    this.warned.add(problem);
  }
}
