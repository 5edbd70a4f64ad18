import { randomUUID } from 'node:crypto';
import { jetstreamManager } from '@nats-io/jetstream';
import {
  FatalError,
  type Message,
  messageOf,
  type SendFailure,
  type Sink,
  type SinkContext,
  type SinkLimits,
} from '../../src/index.js';
import { Failures } from '../common/failures.js';
import { endOfKeyRun } from '../common/key-runs.js';
import { followsDelete } from '../common/tombstones.js';
import { connectToAny } from './connect.js';
import { encode, isSubject } from './encode.js';
import { type JetStreamOptions, PREFIX } from './options.js';
import { NO_RESPONDERS, type Outcome, type Publication, Publisher } from './publisher.js';
import { Streams } from './streams.js';

/** Well under the 10,000 messages that a stream queues before it drops some. */
const BATCH_MESSAGES = 4000;
const MESSAGE_TOO_LARGE = 10054;
const NOT_A_SUBJECT = 'a subject has no spaces, wildcards, empty parts or leading $';

export class JetStreamSink implements Sink {
  readonly limits: SinkLimits;
  readonly wants = { ids: true } as const;
  readonly skips = followsDelete;
  private publisher: Publisher | undefined;
  private streams!: Streams;
  /** For each stream, the highest sequence number of the runs so far. */
  private readonly lastSequences = new Map<string, number>();
  private connections = 0;
  private isClosed = false;

  constructor(
    private readonly options: JetStreamOptions,
    private readonly context: SinkContext,
  ) {
    this.limits = {
      deliveryTimeoutMs: options.deliveryTimeoutMs,
      batchMessages: options.pipelined ? BATCH_MESSAGES : 1,
    };
  }

  async open(): Promise<void> {
    const { connection } = await this.connected().catch((error: unknown) => {
      if (error instanceof FatalError) throw error;
      throw new FatalError(`Cannot connect to NATS (${messageOf(error)}).`, `Check ${PREFIX}url.`);
    });
    // In a cluster, a server without JetStream passes messages on to those that have it.
    const { jetstream, cluster } = connection.info!;
    if (!jetstream && !cluster) {
      throw new FatalError('The NATS server has no JetStream.', 'Start it with --jetstream.');
    }
  }

  /**
   * A stream may refuse or miss a message and take the next, so a key's next change waits until
   * the last is stored.
   */
  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    const publisher = await this.connected();
    const subjects = new Set([...new Set(messages.map(({ topic }) => topic))].filter(isSubject));
    if (this.options.createStream) await this.streams.cover(subjects);
    const failures = new Failures();
    let start = 0;
    while (start < messages.length && !failures.retries) {
      signal.throwIfAborted();
      const end = endOfKeyRun(messages, start);
      const run = messages.slice(start, end).filter((message) => {
        if (!subjects.has(message.topic)) failures.add('no-destination', message, NOT_A_SUBJECT);
        return subjects.has(message.topic);
      });
      const overtaken = await this.sendRun(publisher, run, '', failures);
      if (overtaken.length > 0)
        await this.sendRun(publisher, overtaken, `/${randomUUID()}`, failures);
      start = end;
    }
    const reason = 'an earlier record was not stored';
    for (const message of messages.slice(start)) failures.add('retry', message, reason);
    return failures.list();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.publisher?.end(new Error('the sink was closed'));
  }

  private async connected(): Promise<Publisher> {
    if (this.publisher && !this.publisher.failure) return this.publisher;
    const { options } = this;
    const connection = await connectToAny(options, this.connections++);
    const manager = await jetstreamManager(connection, {
      checkAPI: false,
      timeout: options.silenceMs,
    });
    this.streams = new Streams(manager, options);
    this.publisher = new Publisher(connection, options.silenceMs);
    if (this.isClosed) await this.close();
    return this.publisher;
  }

  /** Returns the messages to send again under a new id. */
  private async sendRun(
    publisher: Publisher,
    run: readonly Message[],
    idSuffix: string,
    failures: Failures,
  ): Promise<Message[]> {
    const maxPayload = publisher.connection.info?.max_payload ?? Infinity;
    const sent: Message[] = [];
    const publications: Publication[] = [];
    for (const message of run) {
      const publication = encode(message, this.context.formats, maxPayload, idSuffix);
      if (typeof publication === 'string') {
        failures.add('rejected', message, publication);
        continue;
      }
      sent.push(message);
      publications.push(publication);
    }
    const outcomes = await publisher.publish(publications);
    if (publisher.failure instanceof FatalError) throw publisher.failure;
    await this.judge(sent, outcomes, messageOf(publisher.failure), failures);
    const overtaken = sent.filter((_, at) => this.isOvertaken(outcomes[at]));
    for (const outcome of outcomes) {
      if (!outcome || !('seq' in outcome)) continue;
      const { stream, seq } = outcome;
      this.lastSequences.set(stream, Math.max(seq, this.lastSequences.get(stream) ?? 0));
    }
    return overtaken;
  }

  /**
   * In a replay, a stream may have forgotten the id of a key's older change and still know the
   * newer one's. Dropping the newer one as a duplicate would then leave the older one last.
   */
  private isOvertaken(outcome: Outcome): boolean {
    if (!outcome || !('seq' in outcome) || !outcome.duplicate) return false;
    return outcome.seq < (this.lastSequences.get(outcome.stream) ?? 0);
  }

  private async judge(
    sent: readonly Message[],
    outcomes: readonly Outcome[],
    silence: string,
    failures: Failures,
  ): Promise<void> {
    const hasStream = new Map<string, boolean>();
    for (const [at, outcome] of outcomes.entries()) {
      if (outcome && 'seq' in outcome) continue;
      const message = sent[at]!;
      const { topic } = message;
      if (outcome?.code === MESSAGE_TOO_LARGE) {
        failures.add('rejected', message, "its limit is the stream's max_msg_size");
        continue;
      }
      // Nothing answers while a stream elects its leader, either.
      if (outcome?.code === NO_RESPONDERS && !hasStream.has(topic)) {
        hasStream.set(topic, await this.streams.takes(topic).catch(() => true));
      }
      if (outcome && hasStream.get(topic) === false && !this.options.createStream) {
        const reason = `no stream takes that subject, and ${PREFIX}create-stream is off`;
        failures.add('no-destination', message, reason);
      } else {
        failures.add('retry', message, outcome?.description ?? silence);
      }
    }
  }
}
