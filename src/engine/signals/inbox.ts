import { randomUUID } from 'node:crypto';
import type { Logger } from '../../monitor/logger.js';
import type { PendingSignal, Signal, SignalInbox } from '../../source/signal.js';
import { SignalRefused } from '../../source/signal.js';
import { parseSignalMessage } from './parse.js';

const OUTCOMES_KEPT = 100;

export type Channel = 'file' | 'kafka' | 'api' | 'schedule';

export interface SignalOutcome {
  readonly id: string;
  readonly type: Signal['type'];
  readonly state: 'waiting' | 'obeyed' | 'refused';
  readonly reason?: string;
}

interface Entry extends PendingSignal {
  readonly channel: Channel;
  isClaimed: boolean;
}

/** Where every channel leaves its signals for the source, and learns what became of them. */
export class Inbox implements SignalInbox {
  private readonly queue: Entry[] = [];
  private readonly settled: SignalOutcome[] = [];
  private listener = (): void => {};

  constructor(private readonly log: Logger) {}

  get next(): PendingSignal | undefined {
    return this.queue[0];
  }

  get waiting(): readonly Entry[] {
    return this.queue;
  }

  /** The latest that were settled, then all that wait. */
  get outcomes(): SignalOutcome[] {
    const waiting = this.queue.map(({ signal: { id, type } }) => ({ id, type }));
    return [...this.settled, ...waiting.map((rest) => ({ ...rest, state: 'waiting' as const }))];
  }

  onArrival(listener: () => void): void {
    this.listener = listener;
  }

  /** Resolves once the signal may be forgotten, with the refusal if there was one. */
  submit(signal: Signal, channel: Channel): Promise<SignalRefused | undefined> {
    const { id, type } = signal;
    if (signal.type === 'log') {
      this.log.info(signal.message, { signal: id, channel });
      return Promise.resolve(undefined);
    }
    this.log.info(`Received the signal ${type}.`, { signal: id, channel });
    return new Promise((resolve) => {
      const settle = (refusal?: SignalRefused): void => {
        this.queue.splice(this.queue.indexOf(entry), 1);
        if (refusal) this.log.warn(`Refused a signal. ${refusal.message}`, { signal: id, channel });
        const state = refusal ? 'refused' : 'obeyed';
        this.settled.push({ id, type, state, ...(refusal && { reason: refusal.message }) });
        if (this.settled.length > OUTCOMES_KEPT) this.settled.shift();
        resolve(refusal);
      };
      const claim = (): void => void (entry.isClaimed = true);
      const entry: Entry = { signal, channel, isClaimed: false, claim, settle };
      this.queue.push(entry);
      this.listener();
    });
  }

  /** False if it is too late for that. Otherwise its `submit` never resolves. */
  withdraw(signal: Signal): boolean {
    const at = this.queue.findIndex((entry) => entry.signal === signal && !entry.isClaimed);
    if (at < 0) return false;
    this.queue.splice(at, 1);
    this.log.warn('A signal cannot be obeyed yet, so its sender is asked to try again.', {
      signal: signal.id,
    });
    return true;
  }

  /** As `submit`, for a channel whose only answer to a malformed signal is the log. */
  async receive(json: string, channel: Channel, where: string): Promise<SignalRefused | undefined> {
    let signal: Signal | undefined;
    try {
      signal = parseSignalMessage(json, randomUUID());
    } catch (error) {
      if (!(error instanceof SignalRefused)) throw error;
      this.log.warn(`Refused the signal ${where}. ${error.message}`, { channel });
      return error;
    }
    return signal && this.submit(signal, channel);
  }
}
