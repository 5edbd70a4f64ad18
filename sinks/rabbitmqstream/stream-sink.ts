import { isIP } from 'node:net';
import {
  FatalError,
  type Message,
  messageOf,
  readTrustStore,
  type SendFailure,
  type Sink,
  type SinkContext,
  type SinkLimits,
} from '../../src/index.js';
import { Failures } from '../common/failures.js';
import { murmur3 } from '../common/murmur3.js';
import { AmqpEncoder } from './amqp-message.js';
import type { Login } from './client-internals.js';
import { Confirmations } from './confirmations.js';
import { PREFIX, type StreamOptions } from './options.js';
import { PublishFrames } from './publish-frames.js';
import { NoDestination, type Publisher, Session, uniquePublisherName } from './session.js';

/** With the seed that every RabbitMQ client uses. A null key counts as an empty one. */
const hashKey = (bytes: Buffer, start: number, end: number) => murmur3(bytes, start, end, 104_729);

/** One stream's messages, whose publishing ids are consecutive. */
interface Published {
  readonly firstId: number;
  readonly messages: Message[];
}

export class StreamSink implements Sink {
  readonly limits: SinkLimits;
  private readonly confirmations = new Confirmations();
  private readonly frames: PublishFrames;
  private readonly publisherName: string;
  private readonly silenceMs: number;
  private login!: Login;
  private session: Session | undefined;

  constructor(
    private readonly options: StreamOptions,
    formats: SinkContext['formats'],
  ) {
    const deliveryTimeoutMs = options.deliveryTimeoutMs ?? options.deliveryTimeout * 1000;
    this.limits = { deliveryTimeoutMs, batchMessages: options.maxUnconfirmed };
    this.silenceMs = Math.min(options.confirmTimeout * 1000, deliveryTimeoutMs / 3 || Infinity);
    this.publisherName = uniquePublisherName(options);
    const encoder = new AmqpEncoder(formats, Buffer.from(options.nullValue));
    this.frames = new PublishFrames(encoder, options.filterHeader);
  }

  async open(): Promise<void> {
    this.login = await loginOf(this.options);
    try {
      await this.connected();
    } catch (error) {
      if (error instanceof FatalError) throw error;
      throw new FatalError(
        `Cannot connect to RabbitMQ at ${this.login.hostname}:${this.login.port}: ${messageOf(error)}.`,
        `Check that its rabbitmq_stream plugin is enabled, and ${PREFIX}host, port and tls.*.`,
      );
    }
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    const session = await this.connected();
    const failures = new Failures();
    const routed = await this.route(messages, session, failures, signal);
    signal.throwIfAborted();
    if (session.failure) throw session.failure;

    const { confirmations, silenceMs } = this;
    confirmations.begin(messages.length);
    this.frames.reset(session.frameMax);
    const published = [...routed].map((entry) => this.publish(...entry, failures));
    await confirmations.wait(silenceMs, () =>
      session.end(new Error(`no confirmation for ${Math.round(silenceMs)} ms`)),
    );
    if (session.failure) this.retryUnconfirmed(published, messageOf(session.failure), failures);
    return failures.list();
  }

  async close(): Promise<void> {
    this.session?.end(new Error('the sink was closed'));
  }

  private async connected(): Promise<Session> {
    if (this.session && !this.session.failure) return this.session;
    const session = new Session(this.login, this.options, this.publisherName, this.confirmations);
    this.session = session;
    try {
      await session.connect();
      return session;
    } catch (error) {
      session.end(error as Error);
      throw error;
    }
  }

  private async route(
    messages: readonly Message[],
    session: Session,
    failures: Failures,
    signal: AbortSignal,
  ): Promise<Map<Publisher, Message[]>> {
    const routed = new Map<Publisher, Message[]>();
    const refusals = new Map<string, string>();
    for (const message of messages) {
      const name = this.options.stream ?? message.topic;
      if (!session.publishers.has(name) && !refusals.has(name)) {
        signal.throwIfAborted();
        await session.prepare(name).catch((error: Error) => {
          if (error instanceof NoDestination) return refusals.set(name, error.message);
          session.end(error);
          throw error;
        });
      }
      const choice = session.publishers.get(name);
      if (!choice) {
        failures.add('no-destination', message, refusals.get(name)!);
        continue;
      }
      const publisher = choice[choice.length === 1 ? 0 : message.withKey(hashKey) % choice.length]!;
      const queued = routed.get(publisher);
      if (queued) queued.push(message);
      else routed.set(publisher, [message]);
    }
    return routed;
  }

  private publish(publisher: Publisher, messages: Message[], failures: Failures): Published {
    const { confirmations, frames } = this;
    const published: Published = { firstId: confirmations.nextId, messages: [] };
    frames.begin(publisher);
    for (const message of messages) {
      const refusal = frames.add(message, confirmations.nextId);
      if (refusal) {
        failures.add('rejected', message, refusal);
      } else {
        published.messages.push(message);
        confirmations.nextId++;
      }
    }
    frames.flush();
    return published;
  }

  /** Each stream's from its first unconfirmed on, so that the last copies are in order. */
  private retryUnconfirmed(published: Published[], reason: string, failures: Failures): void {
    for (const { firstId, messages } of published) {
      const first = messages.findIndex((_, at) => !this.confirmations.has(firstId + at));
      if (first < 0) continue;
      for (const message of messages.slice(first)) failures.add('retry', message, reason);
    }
  }
}

async function loginOf(options: StreamOptions): Promise<Login> {
  const { username, password, connectionName, frameMax, heartbeat, trustStore } = options;
  const hostname = options.olderHost ?? options.host;
  const servername = options.serverName ?? (isIP(hostname) ? undefined : hostname);
  const trust = trustStore ? await readTrustStore(trustStore, options.trustStorePassword) : {};
  return {
    hostname,
    port: options.olderPort ?? options.port,
    username,
    password,
    vhost: options.virtualHost,
    connectionName,
    frameMax,
    heartbeat,
    ssl: options.tls ? { servername, ...trust } : undefined,
  };
}
