import type { Message } from '../../engine/message.js';
import type { SinkObserver } from '../../engine/observer.js';
import { publicReason } from './public-reason.js';

/** In seconds. */
export const LATENCY_BOUNDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
const NEWEST_SEND_WEIGHT = 0.1;

export interface SinkWatchContext {
  readonly stallMs: number;
  /** While it is false, a silence is not the sink's. */
  readonly maySend: () => boolean;
  readonly onError: (text: string) => void;
}

export class SinkWatch implements SinkObserver {
  records = 0;
  retries = 0;
  deadLetters = 0;
  /** How many sends fell under each bound and no lower one; the last, under none. */
  readonly sends: number[] = Array.from({ length: LATENCY_BOUNDS.length + 1 }, () => 0);
  sendSeconds = 0;
  recentLatencyMs: number | null = null;
  /** On the monotonic clock. */
  progressAt = 0;
  private inFlight: readonly Message[] | undefined;
  private failure: string | undefined;

  constructor(
    readonly name: string,
    private readonly context: SinkWatchContext,
  ) {}

  began(messages: readonly Message[]): void {
    this.inFlight = messages;
    this.progressAt = performance.now();
  }

  attempted(ms: number, confirmed: number, toRetry: number, retryReason: string | undefined): void {
    const seconds = ms / 1000;
    const bucket = LATENCY_BOUNDS.findIndex((bound) => seconds <= bound);
    this.sends[bucket < 0 ? LATENCY_BOUNDS.length : bucket]!++;
    this.sendSeconds += seconds;
    const recent = this.recentLatencyMs ?? ms;
    this.recentLatencyMs = recent + (ms - recent) * NEWEST_SEND_WEIGHT;
    this.records += confirmed;
    this.retries += toRetry;
    // A sink that takes part of each attempt is slow, not down.
    if (confirmed > 0 || retryReason === undefined) {
      this.failure = undefined;
      this.progressAt = performance.now();
    } else {
      this.failure = `The ${this.name} sink is not taking records: ${publicReason(retryReason)}.`;
      this.context.onError(this.failure);
    }
  }

  ended(): void {
    this.inFlight = undefined;
  }

  /** Added up only when someone asks. */
  get bytesInFlight(): number {
    return this.inFlight?.reduce((sum, { size }) => sum + size, 0) ?? 0;
  }

  get problem(): string | undefined {
    const { stallMs, maySend } = this.context;
    const isSilent = this.inFlight && maySend() && performance.now() - this.progressAt > stallMs;
    return this.failure ?? (isSilent ? `The ${this.name} sink does not answer.` : undefined);
  }
}
