import type { SourceBatch } from '../../source/source.js';
import type { Transform } from '../../transforms/transform.js';
import { ageOfFirst } from './engine-watch.js';

/** Follows a batch from the source until it is in a wave. Times are on the monotonic clock. */
export class StageWatch {
  private held: SourceBatch | undefined;
  private progressAt = 0;
  private transformingSince: number | undefined;

  async *batches(source: AsyncIterable<SourceBatch>): AsyncGenerator<SourceBatch> {
    try {
      for await (const batch of source) {
        this.held = batch;
        this.progressAt = performance.now();
        yield batch;
        this.held = undefined;
      }
    } finally {
      this.held = undefined;
    }
  }

  /** Only a transform that returns a promise can hang while the process still answers. */
  transform(inner: Transform): Transform {
    const settled = (): void => {
      this.transformingSince = undefined;
      this.progressAt = performance.now();
    };
    return {
      hidesKeys: inner.hidesKeys,
      apply: (record) => {
        const result = inner.apply(record);
        if (result instanceof Promise) {
          this.transformingSince = performance.now();
          result.then(settled, settled);
        }
        return result;
      },
    };
  }

  get lagMs(): number {
    return this.held ? ageOfFirst(this.held.records) : 0;
  }

  get transformingMs(): number {
    return this.transformingSince === undefined ? 0 : performance.now() - this.transformingSince;
  }

  /** How long a batch has waited while nothing moved, here or in the sinks. */
  stalledMs(sinksProgressAt: number): number {
    return this.held ? performance.now() - Math.max(this.progressAt, sinksProgressAt) : 0;
  }
}
