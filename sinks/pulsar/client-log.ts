import { FatalError, type Logger } from '../../src/index.js';
import type { Addon } from './addon.js';
import { PREFIX } from './options.js';

const WARNING_INTERVAL_MS = 5000;
const OVER_TOPIC_LIMIT = 'Exceed maximum message size';

/** The addon has one handler for the whole process. */
const listening = new Set<ClientLog>();

/** The client reconnects and resends by itself, so its warnings are the only sign of trouble. */
export class ClientLog {
  lastWarning = '';
  private quietUntil = Infinity;
  private interrupt: ((error: Error) => void) | undefined;

  constructor(private readonly log: Logger) {}

  /** Warnings are only remembered until `passOn` is called. */
  listen(addon: Addon): void {
    listening.add(this);
    addon.Client.setLogHandler((_level, _file, _line, text) => {
      for (const log of listening) log.warn(text);
    });
  }

  passOn(): void {
    this.quietUntil = 0;
  }

  stop(): void {
    listening.delete(this);
  }

  /** Waits for sends, unless the client has begun to resend what the broker will never take. */
  watch(sends: Promise<unknown>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.interrupt = reject;
      sends.then(resolve, reject);
    });
  }

  warn(text: string): void {
    this.lastWarning = text;
    if (text.includes(OVER_TOPIC_LIMIT)) {
      const problem = "Pulsar refuses a record or batch that is over its topic's maxMessageSize.";
      const remedy = `Raise that policy, or set ${PREFIX}producer.batchingMaxBytes well below it.`;
      this.interrupt?.(new FatalError(problem, remedy));
    }
    if (performance.now() < this.quietUntil) return;
    this.quietUntil = performance.now() + WARNING_INTERVAL_MS;
    this.log.warn(`Pulsar client: ${text}`);
  }
}
