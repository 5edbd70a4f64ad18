import { pause } from '../../../backoff.js';

const READS_PER_SECOND = 4;

/** Keeps reading to a rate of rows. */
export class Pace {
  /** More in one read would be a burst over the limit. */
  readonly mostRows: number;
  private nextAt = 0;

  /** 0 is no limit. */
  constructor(private readonly rowsPerSecond: number) {
    this.mostRows = Math.ceil(rowsPerSecond / READS_PER_SECOND) || Infinity;
  }

  count(rows: number): void {
    if (this.rowsPerSecond === 0) return;
    this.nextAt = Math.max(this.nextAt, performance.now()) + (rows * 1000) / this.rowsPerSecond;
  }

  async wait(signal: AbortSignal): Promise<void> {
    for (let ms; (ms = this.nextAt - performance.now()) > 0 && !signal.aborted;)
      await pause(ms, signal);
  }
}
