import type { Checkpoint, StateStore } from './store.js';

/** Forgets everything when the process ends, so each run is a first run. */
export class MemoryStore implements StateStore {
  readonly location = 'memory';
  private checkpoint: Checkpoint | undefined;

  async load(): Promise<Checkpoint | undefined> {
    return this.checkpoint;
  }

  async acquire(): Promise<void> {}

  async save(checkpoint: Checkpoint): Promise<void> {
    this.checkpoint = checkpoint;
  }

  async close(): Promise<void> {}
}
