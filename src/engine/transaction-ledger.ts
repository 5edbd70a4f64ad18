import type { Checkpoint } from '../state/store.js';
import type { LedgerParts } from './ledger.js';
import type { Casualty } from './dead-letters/letter.js';
import type { Message } from './message.js';
import type { Wave } from './outbox.js';

/** The least time from one commit to the next while changes trickle in. */
const TRICKLE_GAP_MS = 50;
/** A transaction that reaches this size within that time is draining a backlog. */
const BACKLOG_BYTES = 512 << 10;
const BACKLOG_GAP_MS = 250;
/** A commit stalls the sink, and so does opening the next transaction. */
const BACKLOG_GAP_IN_COMMITS = 40;

/**
 * The ledger of exactly-once delivery, where the store's `save` commits all that was sent since the
 * last. It saves only when that is exactly what comes before the checkpoint: at once after a quiet
 * spell, and after many waves under load.
 */
export class TransactionLedger {
  /** Set while it accounts for all that has been sent, and no more. */
  private exact: Checkpoint | undefined;
  private committed: Checkpoint | undefined;
  private uncommitted = { records: 0, bytes: 0 };
  private committedAt = -Infinity;
  private commitMs = 0;
  private turn: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly parts: LedgerParts,
    private readonly stopping: AbortSignal,
  ) {}

  deliver(wave: Wave): Promise<void> {
    return this.inTurn(async () => {
      const { messages, casualties, checkpoint, covered } = wave;
      const goesOn = covered.messages < messages.length || covered.casualties < casualties.length;
      this.uncommitted.bytes += wave.arena.length;
      if (checkpoint && goesOn && this.msUntilDue() <= 0) {
        await this.send(
          messages.slice(0, covered.messages),
          casualties.slice(0, covered.casualties),
        );
        this.reach(checkpoint);
        await this.commit();
        await this.send(messages.slice(covered.messages), casualties.slice(covered.casualties));
        return;
      }
      await this.send(messages, casualties);
      if (checkpoint && !goesOn) this.reach(checkpoint);
      await this.commitWhenDue();
    });
  }

  /** Commits now, unless records have been sent beyond the last checkpoint. */
  save(): Promise<void> {
    return this.inTurn(() => this.commit());
  }

  /** Once one step has failed, so do all later ones. */
  private inTurn(step: () => Promise<void>): Promise<void> {
    return (this.turn = this.turn.then(() => {
      clearTimeout(this.timer);
      return step();
    }));
  }

  private async send(messages: readonly Message[], casualties: readonly Casualty[]): Promise<void> {
    if (messages.length + casualties.length === 0) return;
    this.exact = undefined;
    this.uncommitted.records += messages.length;
    await this.parts.send(messages, casualties);
  }

  private reach(checkpoint: Checkpoint): void {
    this.exact = checkpoint;
    if (this.hasNews) this.parts.observer?.confirmed(checkpoint);
  }

  private get hasNews(): boolean {
    return !!this.exact && (this.exact !== this.committed || this.uncommitted.records > 0);
  }

  private async commitWhenDue(): Promise<void> {
    if (!this.hasNews) return;
    let waitMs = this.msUntilDue();
    if (waitMs <= 0) return this.commit();
    // The next wave cancels the timer, so this ends the wait only once a backlog is drained.
    if (this.uncommitted.records > 0) waitMs = Math.min(waitMs, TRICKLE_GAP_MS);
    this.timer = setTimeout(() => void this.save().catch(this.parts.onFailure), waitMs);
  }

  private async commit(): Promise<void> {
    const checkpoint = this.exact;
    if (!checkpoint || !this.hasNews) return;
    const startedAt = performance.now();
    await this.parts.store.save(checkpoint);
    this.committed = checkpoint;
    this.uncommitted = { records: 0, bytes: 0 };
    this.committedAt = performance.now();
    this.commitMs = this.committedAt - startedAt;
    this.parts.observer?.saved(checkpoint);
  }

  private msUntilDue(): number {
    const { intervalMs } = this.parts;
    if (this.stopping.aborted) return 0;
    const { records, bytes } = this.uncommitted;
    let gapMs = records + bytes === 0 ? intervalMs : TRICKLE_GAP_MS;
    if (bytes >= BACKLOG_BYTES) {
      gapMs = Math.max(BACKLOG_GAP_MS, this.commitMs * BACKLOG_GAP_IN_COMMITS);
    }
    return this.committedAt + Math.min(gapMs, intervalMs) - performance.now();
  }
}
