import { grpc } from 'google-gax';
import { FatalError, messageOf } from '../../src/index.js';
import type { Message, SendFailure, Sink, SinkContext, SinkLimits } from '../../src/index.js';
import { keyLane } from '../common/key-lanes.js';
import { missingDestination, RENAME_TOPIC } from '../common/missing-destination.js';
import { InvalidRequest, type Part, sendParts } from '../common/parts.js';
import { followsDelete } from '../common/tombstones.js';
import { Layout } from './layout.js';
import { PREFIX, type PubsubOptions } from './options.js';
import { codeOf, Publisher } from './publisher.js';

const REQUEST_MESSAGES = 1000;
/** The service's 10 MB, less the topic's name. */
const REQUEST_BYTES = 10_000_000 - 500;
const UNORDERED_LANES = 4;
const TOPIC_NAME = /^(?!goog)[a-z][\w.~+%-]{2,254}$/i;
const CHECK_CREDENTIALS =
  'Check GOOGLE_APPLICATION_CREDENTIALS or the service account of this workload';
const { INVALID_ARGUMENT, NOT_FOUND, PERMISSION_DENIED, UNAUTHENTICATED } = grpc.status;

export class PubsubSink implements Sink {
  readonly limits: SinkLimits;
  readonly skips = followsDelete;
  private readonly publisher: Publisher;
  private readonly layout: Layout;
  private readonly watched = new WeakSet<AbortSignal>();
  private topicPrefix = '';

  constructor(options: PubsubOptions, formats: SinkContext['formats']) {
    const layout = (this.layout = new Layout(options, formats));
    this.publisher = new Publisher(options);
    const { deliveryTimeoutMs, retryTimeoutMs } = options;
    const timeoutMs = Math.min(deliveryTimeoutMs || Infinity, retryTimeoutMs || Infinity);
    this.limits = {
      deliveryTimeoutMs: timeoutMs === Infinity ? 0 : timeoutMs,
      batchMessages: Math.min(options.batchMessages, REQUEST_MESSAGES),
      batchBytes: Math.min(options.batchBytes, REQUEST_BYTES),
      messageBytes: REQUEST_BYTES,
      sizeOf: (message) => layout.sizeOf(message),
      // A request has one ordering key, so speed comes from many requests at once.
      laneOf: (message) =>
        `${message.topic} ${layout.orderingKeyOf(message) || keyLane(message, UNORDERED_LANES)}`,
      concurrency: options.concurrency,
    };
  }

  async open(): Promise<void> {
    const project = await this.publisher.connect().catch((error: unknown) => {
      const problem = `Cannot find Google credentials and a project (${messageOf(error)}).`;
      throw new FatalError(problem, `${CHECK_CREDENTIALS}, and ${PREFIX}project.id.`);
    });
    this.topicPrefix = `projects/${project}/topics/`;
    try {
      await this.publisher.getTopic(`${this.topicPrefix}tailrace-check`);
    } catch (error) {
      // Either answer proves the credentials: a publisher need not be allowed to look at topics.
      if (codeOf(error) === NOT_FOUND || codeOf(error) === PERMISSION_DENIED) return;
      if (codeOf(error) !== UNAUTHENTICATED) throw error;
      throw new FatalError(
        `Pub/Sub refused the credentials (${messageOf(error)}).`,
        `${CHECK_CREDENTIALS}.`,
      );
    }
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    const { topic } = messages[0]!;
    if (!TOPIC_NAME.test(topic)) {
      const rule = 'has 3 to 255 characters, and starts with a letter but not with goog';
      return missingDestination(messages, `a Pub/Sub topic's name ${rule}; ${RENAME_TOPIC}`);
    }
    // One listener for all calls, since adding one is slower the more there are.
    if (!this.watched.has(signal)) {
      this.watched.add(signal);
      signal.addEventListener('abort', () => this.publisher.cancelCalls());
    }
    return sendParts([messages], (part) => this.publish(this.topicPrefix + topic, part, signal));
  }

  close(): Promise<void> {
    return this.publisher.close();
  }

  private async publish(topic: string, part: Part, signal: AbortSignal): Promise<SendFailure[]> {
    signal.throwIfAborted();
    const orderingKey = this.layout.orderingKeyOf(part[0]!);
    const encoded = part.map((message) => this.layout.encode(message, orderingKey));
    try {
      await this.publisher.publish(topic, encoded);
      return [];
    } catch (error) {
      if (codeOf(error) === NOT_FOUND) return missingDestination(part, `${topic} does not exist`);
      if (codeOf(error) === PERMISSION_DENIED) {
        throw new FatalError(
          `Pub/Sub does not allow publishing to ${topic}.`,
          `Grant roles/pubsub.publisher on it, and check ${PREFIX}project.id.`,
        );
      }
      if (codeOf(error) !== INVALID_ARGUMENT) throw error;
      // What follows the first clause may quote the row.
      const [clause] = (error as grpc.ServiceError).details.split(/[:"']/);
      throw new InvalidRequest(`Pub/Sub finds it invalid (${clause})`);
    }
  }
}
