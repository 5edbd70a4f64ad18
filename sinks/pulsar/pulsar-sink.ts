import {
  ByteWriter,
  FatalError,
  type Message,
  type SendFailure,
  type Sink,
  type SinkContext,
  type SinkLimits,
} from '../../src/index.js';
import { Failures } from '../common/failures.js';
import { keyText, textHeaders } from '../common/message-text.js';
import { within } from '../common/within.js';
import { type Client, loadAddon, type OutgoingMessage, type Producer } from './addon.js';
import { authenticationOf } from './authentication.js';
import { clientConfig, producerConfig } from './client-config.js';
import { ClientLog } from './client-log.js';
import { PREFIX, type PulsarOptions, windowOf } from './options.js';
import { partitionOf } from './partitioning.js';
import { Producers } from './producers.js';
import { MISSING_TOPIC, resultOf, throwIfFatal } from './results.js';

/** The addon passes text as C strings, which end there. */
const NUL = /\0/;
/** Looking up a partition never creates its topic. */
const PROBE_TOPIC = 'tailrace-probe-partition-0';
const CLOSE_GRACE_MS = 1000;

interface Sent {
  readonly messages: Message[];
  readonly receipts: Promise<unknown>[];
}

export class PulsarSink implements Sink {
  readonly limits: SinkLimits;
  private client: Client | undefined;
  private producers!: Producers;
  private readonly clientLog: ClientLog;
  /** The addon copies a payload at once, so one buffer serves them all. */
  private readonly payload = new ByteWriter();

  constructor(
    private readonly options: PulsarOptions,
    private readonly context: SinkContext,
  ) {
    this.clientLog = new ClientLog(context.log);
    this.limits = {
      deliveryTimeoutMs: options.deliveryTimeoutMs || options.sendTimeoutMs,
      batchMessages: windowOf(options),
    };
  }

  async open(): Promise<void> {
    const { options } = this;
    const { authPlugin, authParams = '' } = options;
    const addon = loadAddon();
    this.clientLog.listen(addon);
    const authentication =
      authPlugin &&
      authenticationOf(addon, authPlugin, authParams, (text) => this.clientLog.warn(text));
    try {
      const logLevel = addon.LogLevel.WARN;
      this.client = new addon.Client({ ...clientConfig(options), authentication, logLevel });
      const config = producerConfig(options, this.context.formats.value);
      this.producers = new Producers(this.client, options, config);
      await this.client.getPartitionsForTopic(this.producers.fullName(PROBE_TOPIC));
    } catch (error) {
      this.explainFailedProbe(resultOf(error));
    }
    this.clientLog.passOn();
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    const { formats } = this.context;
    const { nullKey, hashingScheme } = this.options;
    const failures = new Failures();
    const routes = await this.routesOf(messages, failures);
    signal.throwIfAborted();

    const sent = new Map<Producer, Sent>();
    for (const message of messages) {
      const producers = routes.get(message.topic);
      if (!producers) continue;
      const key = keyText(message, formats.key) ?? nullKey;
      if (NUL.test(key)) {
        failures.add('rejected', message, 'the client cannot send a key with a NUL character');
        continue;
      }
      const producer = producers[partitionOf(key, producers.length, hashingScheme)]!;
      let own = sent.get(producer);
      if (!own) sent.set(producer, (own = { messages: [], receipts: [] }));
      own.messages.push(message);
      own.receipts.push(producer.send(this.outgoing(message, key)));
    }
    const settled = [...sent].map((entry) => this.settle(...entry, failures));
    await this.clientLog.watch(Promise.all(settled));
    return failures.list();
  }

  async close(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    this.clientLog.stop();
    if (client) await within(CLOSE_GRACE_MS, 'no answer', client.close()).catch(() => {});
  }

  /** A broker that denies or lacks the probe's topic has still accepted the login. */
  private explainFailedProbe(result: string): void {
    if (result === 'TopicNotFound' || result === 'AuthorizationError') return;
    throwIfFatal(result, this.options.serviceUrl);
    const cause = [result, this.clientLog.lastWarning].filter(Boolean).join(': ');
    throw new FatalError(
      `Cannot connect to Pulsar at ${this.options.serviceUrl} (${cause}).`,
      `Check ${PREFIX}client.serviceUrl, the credentials and the TLS settings.`,
    );
  }

  /** Leaves out the topics that cannot be written to, and adds their messages to the failures. */
  private async routesOf(
    messages: readonly Message[],
    failures: Failures,
  ): Promise<Map<string, readonly Producer[]>> {
    const routes = new Map<string, readonly Producer[]>();
    const topics = new Set(messages.map(({ topic }) => topic));
    const find = async (topic: string) => {
      try {
        routes.set(topic, await this.producers.of(topic));
      } catch (error) {
        const result = resultOf(error);
        throwIfFatal(result, `topic ${topic}`);
        const missing = MISSING_TOPIC[result];
        for (const message of messages) {
          if (message.topic !== topic) continue;
          failures.add(missing ? 'no-destination' : 'retry', message, missing ?? result);
        }
      }
    };
    await Promise.all([...topics].map(find));
    return routes;
  }

  private outgoing(message: Message, partitionKey: string): OutgoingMessage {
    const { payload } = this;
    const { headers } = message;
    payload.clear();
    message.writeValue(payload);
    const data = payload.buffer.subarray(0, payload.length);
    if (headers.length === 0) return { data, partitionKey };
    const properties = Object.fromEntries(textHeaders(headers, this.context.formats.header, NUL));
    return { data, partitionKey, properties };
  }

  /** After a failure that may pass, all that followed is sent again, to end in order. */
  private async settle(producer: Producer, sent: Sent, failures: Failures): Promise<void> {
    // Whatever makes a flush fail shows in the receipts.
    producer.flush().catch(() => {});
    const outcomes = await Promise.allSettled(sent.receipts);
    let trouble: string | undefined;
    for (const [at, outcome] of outcomes.entries()) {
      const message = sent.messages[at]!;
      if (trouble === undefined) {
        if (outcome.status === 'fulfilled') continue;
        const result = resultOf(outcome.reason);
        if (result === 'MessageTooBig') {
          this.rejectOversize(message, failures);
          continue;
        }
        throwIfFatal(result, `topic ${message.topic}`);
        trouble = result;
      }
      failures.add('retry', message, trouble);
    }
    if (trouble !== undefined) await this.producers.discard(producer);
  }

  private rejectOversize(message: Message, failures: Failures): void {
    const { batching, batchBytes } = this.options;
    // A record this small may have failed only for the size of the batch that it was in.
    if (batching && message.size < batchBytes) {
      throw new FatalError(
        `A batch for topic ${message.topic} is larger than the broker's maxMessageSize.`,
        `Set ${PREFIX}producer.batchingMaxBytes well below that.`,
      );
    }
    const reason =
      "its limit is the broker's maxMessageSize, 5 MiB by default, unless producer.chunkingEnabled is set";
    failures.add('rejected', message, reason);
  }
}
