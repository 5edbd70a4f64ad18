import { watchingSilence } from '../common/silence.js';
import type { ConnectionListener } from './connection.js';

/** Hands out publishing ids, and knows which of the current `send` are confirmed. */
export class Confirmations implements ConnectionListener {
  nextId = 1;
  private firstId = 1;
  private flags = new Uint8Array(0);
  private count = 0;
  private settle: (() => void) | undefined;

  /** Starts a `send` of at most this many messages. */
  begin(messages: number): void {
    this.firstId = this.nextId;
    this.flags = new Uint8Array(messages);
    this.count = 0;
  }

  has(id: number): boolean {
    return this.flags[id - this.firstId] === 1;
  }

  /** Waits until every id is confirmed or the session fails, which `onSilence` must bring about. */
  async wait(silenceMs: number, onSilence: () => void): Promise<void> {
    if (this.isComplete) return;
    const settled = new Promise<void>((resolve) => (this.settle = resolve));
    await watchingSilence(settled, silenceMs, () => this.count, onSilence);
  }

  confirmed(id: number): void {
    if (this.flags[id - this.firstId] !== 0) return;
    this.flags[id - this.firstId] = 1;
    this.count++;
    if (this.isComplete) this.settle?.();
  }

  failed(): void {
    this.settle?.();
  }

  private get isComplete(): boolean {
    return this.count === this.nextId - this.firstId;
  }
}
