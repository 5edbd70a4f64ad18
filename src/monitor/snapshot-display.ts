import type { SnapshotProgress } from '../source/source.js';
import type { Logger } from './logger.js';
import { neutralise } from './readable.js';

const BAR_INTERVAL_MS = 200;
const LOG_INTERVAL_MS = 5000;
const BAR_WIDTH = 20;
const CLEAR_TO_END = '\u001b[K';

/** A bar on a terminal, and a log line now and then elsewhere. */
export class SnapshotDisplay {
  private latest: SnapshotProgress | undefined;
  private startedAt = 0;
  private timer: NodeJS.Timeout | undefined;
  /** Records that go to the same terminal would tear a bar apart. */
  private readonly drawsBar: boolean;

  constructor(
    private readonly log: Logger,
    printsRecords: boolean,
  ) {
    const takesEscapes = process.stderr.isTTY && process.stderr.hasColors();
    this.drawsBar = takesEscapes && !(printsRecords && process.stdout.isTTY);
  }

  update(progress: SnapshotProgress | undefined): void {
    if (!progress) return this.finish();
    this.latest = progress;
    if (this.timer) return;
    this.startedAt = performance.now();
    this.timer = setInterval(() => this.show(), this.drawsBar ? BAR_INTERVAL_MS : LOG_INTERVAL_MS);
  }

  close(): void {
    if (this.timer && this.drawsBar) process.stderr.write(CLEAR_TO_END);
    clearInterval(this.timer);
    this.timer = this.latest = undefined;
  }

  private get seconds(): number {
    return (performance.now() - this.startedAt) / 1000;
  }

  private finish(): void {
    const { latest, seconds } = this;
    this.close();
    if (!latest) return;
    const { tables, rows } = latest;
    this.log.info('The snapshot has been read.', {
      tables,
      rows,
      seconds: Number(seconds.toFixed(1)),
    });
  }

  private show(): void {
    const { table, tables, tablesDone, rows, estimatedRows } = this.latest!;
    const rate = Math.round(rows / this.seconds);
    // The total is the server's estimate, so the end is never promised.
    const share = Math.min(rows / Math.max(estimatedRows, 1), 0.99);
    const secondsLeft =
      rows < estimatedRows && rate > 0 ? Math.ceil((estimatedRows - rows) / rate) : undefined;
    const percent = Math.floor(share * 100);
    if (!this.drawsBar) {
      this.log.info('Reading the snapshot.', {
        table,
        tablesDone,
        tables,
        rows,
        percent,
        rowsPerSecond: rate,
        secondsLeft,
      });
      return;
    }
    const bar = '█'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
    const parts = [
      `${bar} ${percent}%`,
      `${rate.toLocaleString('en')} rows/s`,
      secondsLeft === undefined ? 'nearly done' : `${duration(secondsLeft)} left`,
      `${neutralise(table)} (${tablesDone + 1}/${tables})`,
    ];
    // The cursor goes back to the start, so that a log line overwrites the bar.
    process.stderr.write(
      `${parts.join('  ').slice(0, process.stderr.columns - 1)}${CLEAR_TO_END}\r`,
    );
  }
}

function duration(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
