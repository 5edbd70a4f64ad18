import type { Message, SendFailure } from '../../src/index.js';

/** Gathers the messages of one `send` that failed, by verdict and reason. */
export class Failures {
  private readonly groups = new Map<string, SendFailure & { messages: Message[] }>();
  /** Whether any message is to be tried again. */
  retries = false;

  add(verdict: SendFailure['verdict'], message: Message, reason: string): void {
    const group = this.groups.get(verdict + reason);
    if (group) group.messages.push(message);
    else this.groups.set(verdict + reason, { verdict, reason, messages: [message] });
    this.retries ||= verdict === 'retry';
  }

  list(): SendFailure[] {
    return [...this.groups.values()];
  }
}
