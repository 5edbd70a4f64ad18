// One leader among the replicas that share a store. The leader changes its claim at each beat. A
// standby takes the claim once it has watched it stay the same for its whole duration, and the
// leader trusts it for less than that from before it last changed it. Each measures a span on its
// own clock, so the two never overlap, whatever the time of day on either machine or in the store.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { pause } from '../../backoff.js';
import { unlessAborted } from '../../engine/abort.js';
import { FatalError } from '../../errors.js';
import type { Lease, Standby } from '../store.js';
import type { Claim, LeaseBackend } from './backend.js';
import { type Link, type Step, within } from './link.js';

const BEATS_PER_LEASE = 6;
/** The rest is for clocks that run at different rates, and for a send that has just left. */
const TRUSTED_SHARE = 0.8;
const POLL_MS = 200;
const SHORTEST_STEP_LIMIT_MS = 2000;
const LONGEST_STEP_LIMIT_MS = 10_000;

interface Watch {
  readonly claim: Claim;
  readonly since: number;
}

export class Election implements Lease {
  private readonly losing = new AbortController();
  readonly lost: AbortSignal = this.losing.signal;
  readonly owner = `process ${process.pid} on ${hostname()} #${randomBytes(8).toString('hex')}`;
  private beat = 0;
  private hasClaimed = false;
  private watch: Watch | undefined;
  /** On both clocks: the steady one stands still while a machine is suspended. */
  private trustedUntil = { steady: 0, wall: 0 };
  private readonly waiting = new Set<() => void>();

  constructor(
    private readonly backend: LeaseBackend,
    private readonly link: Link,
    private readonly durationMs: number,
    /** Called when the claim had vanished from the store, and has been put back. */
    private readonly onRestored: () => void,
  ) {}

  isValid(): boolean {
    const { steady, wall } = this.trustedUntil;
    return performance.now() < steady && Date.now() < wall && !this.link.ended.aborted;
  }

  async untilValid(signal: AbortSignal): Promise<void> {
    while (!this.isValid()) {
      const renewal = new Promise<void>((renewed) => this.waiting.add(renewed));
      await unlessAborted(unlessAborted(renewal, this.link.ended), signal);
    }
  }

  async win(standby: Standby | undefined): Promise<void> {
    const signal = standby?.signal ?? this.link.ended;
    let announced: string | undefined;
    for (let rival; (rival = await unlessAborted(this.stand(), signal)) !== undefined;) {
      if (!standby && rival.isAlive) throw this.inUse(rival.owner);
      if (rival.owner !== announced && rival.owner !== '') standby?.onWaiting(nameOf(rival.owner));
      announced = rival.owner;
      standby?.onAnswer?.();
      await pause(Math.min(POLL_MS, this.durationMs / BEATS_PER_LEASE), signal);
      signal.throwIfAborted();
    }
    this.keep().catch((error: unknown) => this.lose(error));
  }

  /** Resolves if the lease is still ours, and otherwise loses it. */
  async renew(): Promise<void> {
    const rival = await this.persistently(async (signal) => {
      if (await this.claim((next) => this.backend.updateClaim(this.owner, next, signal))) return;
      // A store that has lost its data has lost the position too, which only this process knows.
      const stored = await this.backend.readClaim(signal);
      if (stored && stored.owner !== this.owner) return stored;
      this.onRestored();
      if (await this.claim((next) => this.backend.takeClaim(stored, next, signal))) return;
      throw new Error('its lease changed meanwhile');
    });
    if (!rival) return;
    const taker = rival.owner === '' ? '' : ` (${nameOf(rival.owner)})`;
    this.lose(
      new FatalError(
        `Another Tailrace${taker} has taken over the state in ${this.link.location}, as this one was frozen or cut off for longer than its lease.`,
        'Nothing is lost: start this one again, and it stands by.',
      ),
    );
    this.link.ended.throwIfAborted();
  }

  lose(error: unknown): void {
    if (this.link.ended.aborted) return;
    this.link.end(error);
    this.losing.abort(error);
  }

  /** Call it once the link has ended. If it fails, the lease just runs out. */
  async release(): Promise<void> {
    if (!this.hasClaimed) return;
    this.hasClaimed = false;
    const free = { owner: '', beat: ++this.beat, durationMs: 0 };
    const step: Step<boolean> = (signal) => this.backend.updateClaim(this.owner, free, signal);
    await within(step, SHORTEST_STEP_LIMIT_MS).catch(() => {});
  }

  /** One look at the claim. Returns its holder, or undefined once it is ours. */
  private stand(): Promise<{ owner: string; isAlive: boolean } | undefined> {
    return this.persistently(async (signal) => {
      const before = this.watch;
      // Time in which the store was out of reach does not count: the leader could not renew either.
      if (before) this.watch = { claim: before.claim, since: Infinity };
      const stored = await this.backend.readClaim(signal);
      const now = performance.now();
      // A claim that has vanished was not released, and its owner may still trust it.
      const claim = stored ?? before?.claim;
      if (claim && claim.owner !== '' && claim.owner !== this.owner) {
        const isSame = claim.owner === before?.claim.owner && claim.beat === before.claim.beat;
        const since = isSame ? Math.min(before.since, now) : now;
        this.watch = { claim, since };
        if (now - since < claim.durationMs) {
          return { owner: claim.owner, isAlive: before !== undefined && !isSame };
        }
      }
      // Nor does time in which it refuses writes.
      this.watch &&= { claim: this.watch.claim, since: Infinity };
      const isWon = await this.claim((next) => this.backend.takeClaim(stored, next, signal));
      return isWon ? undefined : { owner: '', isAlive: false };
    });
  }

  private async keep(): Promise<void> {
    for (;;) {
      await pause(this.durationMs / BEATS_PER_LEASE, this.link.ended);
      await this.renew();
    }
  }

  private async claim(write: (next: Claim) => Promise<boolean>): Promise<boolean> {
    const { owner, durationMs } = this;
    const trustedMs = durationMs * TRUSTED_SHARE;
    const until = { steady: performance.now() + trustedMs, wall: Date.now() + trustedMs };
    this.link.ended.throwIfAborted();
    // Before the answer, which may never come.
    this.hasClaimed = true;
    if (!(await write({ owner, beat: ++this.beat, durationMs }))) return false;
    if (until.steady > this.trustedUntil.steady) this.trustedUntil = until;
    for (const wake of this.waiting) wake();
    this.waiting.clear();
    return true;
  }

  private persistently<T>(step: Step<T>): Promise<T> {
    const firstMs = Math.max(this.durationMs / 3, SHORTEST_STEP_LIMIT_MS);
    const longestMs = Math.max(firstMs, LONGEST_STEP_LIMIT_MS);
    return this.link.persistently(step, (attempt) => Math.min(firstMs * attempt, longestMs));
  }

  private inUse(owner: string): FatalError {
    return new FatalError(
      `Another Tailrace (${nameOf(owner)}) is using the state in ${this.link.location}.`,
      'Stop it first, and its standbys: a pipeline has one writer.',
    );
  }
}

function nameOf(owner: string): string {
  return owner.replace(/ #\w+$/, '');
}
