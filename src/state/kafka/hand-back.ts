import type { KafkaSink } from '../../../sinks/kafka/kafka-sink.js';
import { FatalError } from '../../errors.js';
import type { Checkpoint, Lease, Standby, StateStore } from '../store.js';
import type { StoreContext, StoreWarning } from '../store.js';
import type { CheckpointTopic } from './checkpoint-topic.js';
import { forwardedTo, forwardingNote } from './forwarding.js';

const TO_START_AGAIN =
  'to start again as on a first run, which misses the deletes made since. After a move from ' +
  'Debezium, also set tailrace.takeover.enabled=false, or its old offset is taken over again.';

export function lostTopic(topic: string, home: string): FatalError {
  return new FatalError(
    `The position was moved from ${home} to ${topic}, which does not have it.`,
    `Connect to the cluster that has the topic. Or delete this pipeline's state in the store ${TO_START_AGAIN}`,
  );
}

export function lostHome(topic: string, home: string): FatalError {
  return new FatalError(
    `The position was moved from ${topic} to the state store, and ${home} does not have it.`,
    `Restore or configure the store that has it. Or delete the topic ${TO_START_AGAIN}`,
  );
}

/** The configured store, which first takes back a position that exactly-once delivery has moved. */
export class HandBackStore implements StateStore {
  readonly location: string;
  readonly isShared: boolean;
  readonly lease: Lease;
  private isAcquired = false;
  private isSettled = false;

  constructor(
    private readonly home: StateStore,
    private readonly usualTopic: string,
    private readonly sink: KafkaSink | undefined,
    private readonly context: StoreContext,
  ) {
    this.location = home.location;
    this.isShared = home.isShared;
    this.lease = home.lease;
  }

  async load(): Promise<Checkpoint | undefined> {
    // A standby's look may still be under way when it comes to lead.
    const { isAcquired } = this;
    const own = await this.home.load();
    const named = forwardedTo(own);
    // An empty store may have been on a throwaway disk, which exactly-once delivery allows.
    const mayBeInKafka = named !== undefined || (!own && this.sink && !this.isSettled);
    const checkpoint = mayBeInKafka ? await this.loadFromKafka(named, isAcquired) : own;
    this.isSettled ||= isAcquired;
    return checkpoint;
  }

  async acquire(standby?: Standby): Promise<void> {
    await this.home.acquire(standby);
    this.isAcquired = true;
  }

  async save(checkpoint: Checkpoint): Promise<void> {
    if (!this.isSettled) await this.load();
    await this.home.save(checkpoint);
  }

  check(): Promise<readonly StoreWarning[]> {
    return this.home.check();
  }

  close(): Promise<void> {
    return this.home.close();
  }

  private async loadFromKafka(
    named: string | undefined,
    isAcquired: boolean,
  ): Promise<Checkpoint | undefined> {
    if (!this.sink) {
      throw new FatalError(
        `Exactly-once delivery has moved the position from ${this.location} to the Kafka topic ${named}.`,
        'To bring it back, start once with that Kafka sink and without tailrace.delivery; then change the sink.',
      );
    }
    const { CheckpointTopic } = await import('./checkpoint-topic.js');
    const topic = new CheckpointTopic(named ?? this.usualTopic, this.sink, this.context);
    try {
      if (named === undefined) {
        // For a command that only looks, a cluster that is down is the sink's to report.
        const wasUsed = isAcquired ? topic.wasUsed() : topic.wasUsed().catch(() => false);
        if (!(await wasUsed)) return undefined;
      }
      const { writer, checkpoint } = await topic.glance();
      if (!writer) throw lostTopic(topic.location, this.location);
      if (writer.isReleased && named === undefined) {
        // A leader may have taken it back meanwhile.
        if (await this.home.load()) return await this.load();
        throw lostHome(topic.location, this.location);
      }
      return isAcquired ? await this.takeBack(topic) : checkpoint;
    } finally {
      await topic.close();
    }
  }

  /** In this order, a start that ends half-way is made good by the next, in either mode. */
  private async takeBack(topic: CheckpointTopic): Promise<Checkpoint | undefined> {
    await this.home.save(forwardingNote(topic.name));
    const { checkpoint } = await topic.seize();
    await topic.sign(checkpoint, { isReleased: true });
    if (!checkpoint) return undefined;
    await this.home.save(checkpoint);
    this.context.log.info(`The position has moved from ${topic.location} to ${this.location}.`);
    return checkpoint;
  }
}
