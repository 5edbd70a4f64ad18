import type { Sample } from '../status/status.js';

export const SAMPLE_INTERVAL_MS = 2000;
/** Ten minutes of those, and twelve hours of sixty in one. */
const CLOSE_SAMPLES = 300;
const WIDE_SAMPLES = 360;
const CLOSE_PER_WIDE = 60;

/** Keeps throughput and lag, so that a chart is full when it is opened. */
export class History {
  readonly minutes: Sample[] = [];
  readonly hours: Sample[] = [];
  private taken = 0;
  private last = { at: performance.now(), changes: 0 };

  add(changes: number, lagSeconds: number | null): void {
    const at = performance.now();
    const changesPerSecond = round(((changes - this.last.changes) * 1000) / (at - this.last.at));
    this.last = { at, changes };
    keep(this.minutes, CLOSE_SAMPLES, { at: Date.now(), changesPerSecond, lagSeconds });
    if (++this.taken % CLOSE_PER_WIDE !== 0) return;
    const recent = this.minutes.slice(-CLOSE_PER_WIDE);
    const lags = recent.flatMap((sample) => sample.lagSeconds ?? []);
    keep(this.hours, WIDE_SAMPLES, {
      at: Date.now(),
      changesPerSecond: meanRate(recent),
      lagSeconds: lags.length > 0 ? Math.max(...lags) : null,
    });
  }

  /** Over the last six seconds. */
  get changesPerSecond(): number {
    return meanRate(this.minutes.slice(-3));
  }
}

function keep(samples: Sample[], most: number, sample: Sample): void {
  if (samples.push(sample) > most) samples.shift();
}

function meanRate(samples: readonly Sample[]): number {
  return round(samples.reduce((sum, each) => sum + each.changesPerSecond / samples.length, 0));
}

function round(value: number): number {
  return Math.round(value * 100) / 100;
}
