import { pause } from '../../backoff.js';
import { cutIntoBatches } from './batches.js';
import type { Message } from '../message.js';

/** A whole wave at once would be a burst far over the limit. */
const SLICES_PER_SECOND = 10;

/** Hands out messages at no more than a rate of bytes. */
export class Throttle {
  private nextAt = 0;

  constructor(
    private readonly bytesPerSecond: number,
    /** Lifts the limit, so that a shutdown can finish in time. */
    private readonly stopping: AbortSignal,
  ) {}

  async *pace(messages: readonly Message[]): AsyncGenerator<readonly Message[]> {
    const limits = { deliveryTimeoutMs: 0, batchBytes: this.bytesPerSecond / SLICES_PER_SECOND };
    for (const slice of cutIntoBatches(messages, limits)) {
      const waitMs = this.nextAt - performance.now();
      if (waitMs > 0) await pause(waitMs, this.stopping);
      const bytes = slice.reduce((sum, { size }) => sum + size, 0);
      const startAt = waitMs > 0 ? this.nextAt : performance.now();
      this.nextAt = startAt + (bytes * 1000) / this.bytesPerSecond;
      yield slice;
    }
  }
}
