import { objectList, type Message, type SendFailure } from '../../../src/index.js';
import type { Dispatcher, Setbacks } from './dispatcher.js';
import { positiveMurmur2 } from '../protocol/murmur2.js';
import type { PartitionQueue } from './partition-queue.js';
import type { Topic, Topics } from '../cluster/topics.js';

/** The messages of one `send`, followed through its retries until none is left. */
export class Wave implements Setbacks {
  /** Whether another attempt at once is likely to get further. */
  isWorthRepeating = false;
  private unrouted: readonly Message[];
  private queues = objectList<PartitionQueue>();
  private rejections: SendFailure[] = [];
  private reason: string | undefined;
  private toRetry = new Set<Message>();

  constructor(
    messages: readonly Message[],
    private readonly topics: Topics,
    private readonly dispatcher: Dispatcher,
  ) {
    this.unrouted = messages;
  }

  get isFinished(): boolean {
    return this.unrouted.length === 0 && this.queues.every((queue) => queue.batches.length === 0);
  }

  isRetriedBy(messages: readonly Message[]): boolean {
    const { toRetry } = this;
    return messages.length === toRetry.size && messages.every((message) => toRetry.has(message));
  }

  abandon(): void {
    for (const queue of this.queues) if (queue.batches.length > 0) queue.reset();
  }

  /** What it throws leaves every unconfirmed message in place. */
  async attempt(): Promise<void> {
    this.isWorthRepeating = true;
    this.reason = undefined;
    if (this.queues.length > 0) this.dropEmptyQueues();
    const outdated = this.findOutdatedTopics();
    if (outdated.length > 0) await this.refresh(outdated);
    this.route();
    const ready: PartitionQueue[] = [];
    for (const queue of this.queues) {
      // A topic that is being made anew may come back with another number of partitions.
      if (queue.topic.isStale) this.postpone(this.topics.get(queue.topic.name).problem, true);
      else ready.push(queue);
    }
    await this.dispatcher.dispatch(ready, this);
  }

  reject(message: Message, reason: string): void {
    this.isWorthRepeating = false;
    this.rejections.push({ verdict: 'rejected', messages: [message], reason });
  }

  postpone(reason: string, isBrief: boolean): void {
    if (this.reason === undefined || !isBrief) this.reason = reason;
    this.isWorthRepeating &&= isBrief;
  }

  /** Reports on `messages`, those of the current call. */
  takeFailures(messages: readonly Message[]): SendFailure[] {
    const failures = this.rejections.splice(0);
    if (this.isFinished) return failures;
    const queued = this.queues.flatMap((queue) => queue.batches).flatMap((batch) => batch.messages);
    this.toRetry = new Set([...queued, ...this.unrouted]);
    failures.push({
      verdict: 'retry',
      messages: messages.filter((message) => this.toRetry.has(message)),
      reason: this.reason ?? 'Held back behind a record that was rejected.',
    });
    return failures;
  }

  private findOutdatedTopics(): Topic[] {
    const now = performance.now();
    const outdated = new Set<Topic>();
    let topic: Topic | undefined;
    for (const message of this.unrouted) {
      if (message.topic !== topic?.name) {
        topic = this.topics.get(message.topic);
        if (!this.topics.isFresh(topic, now)) outdated.add(topic);
      }
      // It may have been added since the last look.
      if (message.partition !== null && message.partition >= topic.partitionCount) {
        outdated.add(topic);
      }
    }
    for (const queue of this.queues) {
      if (queue.topic.isStale) outdated.add(this.topics.get(queue.topic.name));
    }
    return [...outdated].filter(({ hasLegalName }) => hasLegalName);
  }

  private async refresh(topics: readonly Topic[]): Promise<void> {
    const counts = topics.map((topic) => topic.partitionCount);
    try {
      await this.topics.refresh(topics);
    } finally {
      for (const [index, topic] of topics.entries()) {
        if (topic.absence || topic.partitionCount !== counts[index]) this.reroute(topic);
      }
    }
  }

  /** What may be stored already has to stay in its partition, the only one that would know it. */
  private reroute(topic: Topic): void {
    const waiting = topic.queues.filter((queue) => queue.batches.length > 0);
    const mustStay = !topic.absence && waiting.some((queue) => queue.isInDoubt);
    const moving = waiting.filter((queue) => !mustStay || queue.index >= topic.partitionCount);
    if (moving.length === 0) return;
    this.unrouted = [...moving.flatMap((queue) => queue.reset()), ...this.unrouted];
    this.dropEmptyQueues();
  }

  private dropEmptyQueues(): void {
    this.queues = this.queues.filter((queue) => queue.batches.length > 0);
  }

  private route(): void {
    const held: Message[] = [];
    const blocked = new Set<Topic>();
    let topic: Topic | undefined;
    for (const message of this.unrouted) {
      if (message.topic !== topic?.name) topic = this.topics.get(message.topic);
      const index = message.partition ?? choosePartition(message, topic.partitionCount);
      if (!topic.hasLegalName) {
        this.reject(
          message,
          `${JSON.stringify(topic.name)} is not a legal Kafka topic name. Route the record to one of at most 249 letters, digits, dots, hyphens and underscores.`,
        );
      } else if (topic.absence) {
        this.rejections.push({
          verdict: 'no-destination',
          messages: [message],
          reason: topic.absence,
        });
      } else if (topic.isStale) {
        held.push(message);
        this.postpone(topic.problem, true);
      } else if (index >= topic.partitionCount || topic.queues[index] === undefined) {
        blocked.add(topic);
        this.reject(
          message,
          `Topic ${topic.name} has ${topic.partitionCount} partitions, so no partition ${index}. Add partitions, or correct the transform that chose it.`,
        );
      } else if (blocked.size > 0 && blocked.has(topic)) {
        held.push(message);
      } else {
        const queue = topic.queues[index];
        if (queue.batches.length === 0) this.queues.push(queue);
        queue.add(message);
      }
    }
    this.unrouted = held;
  }
}

/** Records without a key share a partition, which alone keeps a keyless table's changes in order. */
function choosePartition(message: Message, count: number): number {
  return message.keySize < 0 || count <= 1 ? 0 : message.withKey(positiveMurmur2) % count;
}
