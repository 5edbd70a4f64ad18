import {
  createInbox,
  type Msg,
  type MsgHdrs,
  type NatsConnection,
  PermissionViolationError,
} from '@nats-io/transport-node';
import { FatalError } from '../../src/index.js';
import { watchingSilence } from '../common/silence.js';

export interface Publication {
  readonly subject: string;
  readonly data: Buffer;
  readonly headers: MsgHdrs;
}

export interface Refusal {
  /** JetStream's own code, or NO_RESPONDERS. */
  readonly code: number;
  readonly description: string;
}

export const NO_RESPONDERS = 503;

export interface Stored {
  readonly stream: string;
  /** Of the first copy, for a duplicate. */
  readonly seq: number;
  readonly duplicate?: boolean;
}

/** Undefined if no answer came. */
export type Outcome = Stored | Refusal | undefined;

/**
 * Publishes many messages and awaits their acknowledgements on one subscription, without the
 * promise, timer and stack trace that the JetStream client makes for each.
 */
export class Publisher {
  failure: Error | undefined;
  private readonly inbox = `${createInbox()}.`;
  private firstNumber = 0;
  private outcomes: Outcome[] = [];
  private waiting = 0;
  private settle: (() => void) | undefined;

  constructor(
    readonly connection: NatsConnection,
    private readonly silenceMs: number,
  ) {
    connection.subscribe(`${this.inbox}*`, {
      callback: (error, reply) => (error ? this.end(explain(error)) : this.note(reply)),
    });
    void connection
      .closed()
      .then((error) => this.end(error ?? new Error('the connection was lost')));
    void this.watchPermissions();
  }

  async publish(publications: readonly Publication[]): Promise<readonly Outcome[]> {
    const first = (this.firstNumber += this.outcomes.length);
    this.outcomes = publications.map(() => undefined);
    this.waiting = publications.length;
    if (this.failure || this.waiting === 0) return this.outcomes;
    for (const [at, { subject, data, headers }] of publications.entries()) {
      this.connection.publish(subject, data, { headers, reply: this.inbox + (first + at) });
    }
    const settled = new Promise<void>((resolve) => (this.settle = resolve));
    const giveUp = () => this.end(new Error(`no answer for ${this.silenceMs} ms`));
    await watchingSilence(settled, this.silenceMs, () => this.waiting, giveUp);
    return this.outcomes;
  }

  end(error: Error): void {
    this.failure ??= error;
    this.settle?.();
    void this.connection.close();
  }

  private note(reply: Msg): void {
    const at = Number(reply.subject.slice(this.inbox.length)) - this.firstNumber;
    if (!(at in this.outcomes) || this.outcomes[at]) return;
    this.outcomes[at] = outcomeOf(reply);
    if (this.outcomes[at] && --this.waiting === 0) this.settle?.();
  }

  /** The server drops what a user may not publish, and says so only here. */
  private async watchPermissions(): Promise<void> {
    for await (const status of this.connection.status()) {
      if (status.type !== 'error' || !(status.error instanceof PermissionViolationError)) continue;
      if (!status.error.subject.startsWith('$JS.API.')) this.end(explain(status.error));
    }
  }
}

/** Undefined for the reply of some subscriber that is not a stream. */
function outcomeOf(reply: Msg): Outcome {
  if (reply.headers?.code === NO_RESPONDERS) {
    return { code: NO_RESPONDERS, description: 'no stream answered' };
  }
  try {
    const ack = JSON.parse(reply.string());
    const { stream, seq, error } = ack;
    if (error?.err_code) return { code: error.err_code, description: error.description };
    return typeof stream === 'string' && seq > 0 ? ack : undefined;
  } catch {
    return undefined;
  }
}

function explain(error: Error): Error {
  if (!(error instanceof PermissionViolationError)) return error;
  return new FatalError(
    `NATS refused access: ${error.message}.`,
    "Allow the user to publish to the topics' subjects and to subscribe to _INBOX.>.",
  );
}
