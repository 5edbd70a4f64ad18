import { type Checkpoint, LIFELONG_LEASE, type StateStore, type StoreWarning } from './store.js';

/** Forgets everything when the process ends, so each run is a first run. */
export class MemoryStore implements StateStore {
  readonly location = 'memory';
  readonly isShared = false;
  readonly lease = LIFELONG_LEASE;
  private checkpoint: Checkpoint | undefined;

  async load(): Promise<Checkpoint | undefined> {
    return this.checkpoint;
  }

  async acquire(): Promise<void> {}

  async save(checkpoint: Checkpoint): Promise<void> {
    this.checkpoint = checkpoint;
  }

  async check(): Promise<StoreWarning[]> {
    return [];
  }

  async close(): Promise<void> {}
}
