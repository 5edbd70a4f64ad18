import type { Checkpoint, StateStore } from '../state/store.js';
import type { Casualty } from './dead-letters/letter.js';
import type { Message } from './message.js';
import type { LedgerObserver } from './observer.js';
import type { Wave } from './outbox.js';

export interface LedgerParts {
  readonly store: StateStore;
  /** The longest that a checkpoint waits to be saved. */
  readonly intervalMs: number;
  readonly observer: LedgerObserver | undefined;
  readonly send: (messages: readonly Message[], casualties: readonly Casualty[]) => Promise<void>;
  readonly onFailure: (error: unknown) => void;
}

/** Keeps the newest checkpoint that is safe to resume from, and saves it at intervals. */
export class Ledger {
  private confirmed: Checkpoint | undefined;
  private saved: Checkpoint | undefined;
  private saving: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly parts: LedgerParts) {}

  async deliver({ messages, casualties, checkpoint }: Wave): Promise<void> {
    await this.parts.send(messages, casualties);
    if (checkpoint) this.confirm(checkpoint);
  }

  /** Everything before this checkpoint has been acknowledged. */
  confirm(checkpoint: Checkpoint): void {
    this.confirmed = checkpoint;
    if (checkpoint === this.saved) return;
    this.parts.observer?.confirmed(checkpoint);
    this.timer ??= setTimeout(
      () => void this.save().catch(this.parts.onFailure),
      this.parts.intervalMs,
    );
  }

  /** Saves now, after any save that is under way. Once one has failed, so do all later ones. */
  save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.saving = this.saving.then(async () => {
      const checkpoint = this.confirmed;
      if (!checkpoint || checkpoint === this.saved) return;
      await this.parts.store.save(checkpoint);
      this.saved = checkpoint;
      this.parts.observer?.saved(checkpoint);
    });
    return this.saving;
  }
}
