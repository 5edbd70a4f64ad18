import type { Checkpoint, StateStore } from '../state/store.js';
import type { LedgerObserver } from './observer.js';

/** Keeps the newest checkpoint that is safe to resume from, and saves it at intervals. */
export class Ledger {
  private confirmed: Checkpoint | undefined;
  private saved: Checkpoint | undefined;
  private saving: Promise<void> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly store: StateStore,
    private readonly intervalMs: number,
    private readonly onFailure: (error: unknown) => void,
    private readonly observer?: LedgerObserver,
  ) {}

  /** Everything before this checkpoint has been acknowledged. */
  confirm(checkpoint: Checkpoint): void {
    this.confirmed = checkpoint;
    if (checkpoint === this.saved) return;
    this.observer?.confirmed(checkpoint);
    this.timer ??= setTimeout(() => void this.save().catch(this.onFailure), this.intervalMs);
  }

  /** Saves now, after any save that is under way. Once one has failed, so do all later ones. */
  save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.saving = this.saving.then(async () => {
      const checkpoint = this.confirmed;
      if (!checkpoint || checkpoint === this.saved) return;
      await this.store.save(checkpoint);
      this.saved = checkpoint;
      this.observer?.saved(checkpoint);
    });
    return this.saving;
  }
}
