import { isDeepStrictEqual } from 'node:util';
import { PRODUCER } from '../../../sinks/kafka/protocol/error-codes.js';
import type { KafkaSink } from '../../../sinks/kafka/kafka-sink.js';
import { TransactionAborted } from '../../engine/sink.js';
import { FatalError } from '../../errors.js';
import type { Checkpoint, Lease, Standby, StateStore } from '../store.js';
import type { StoreContext, StoreWarning } from '../store.js';
import { CheckpointTopic, type TopicContents } from './checkpoint-topic.js';
import { forwardedTo, forwardingNote } from './forwarding.js';
import { lostHome, lostTopic } from './hand-back.js';

const SIGNING_ATTEMPTS = 3;

/**
 * The state of exactly-once delivery: each `save` commits the records that the sink has sent since
 * the last. The configured store still elects the leader, and supplies the first position.
 */
export class ExactlyOnceStore implements StateStore {
  readonly location: string;
  readonly isShared: boolean;
  readonly lease: Lease;
  private readonly topic: CheckpointTopic;
  private isAcquired = false;
  private committed: Checkpoint | undefined;

  constructor(
    private readonly home: StateStore,
    topic: string,
    private readonly sink: KafkaSink,
    private readonly context: StoreContext,
  ) {
    if (!sink.tuning.isIdempotent) {
      throw new FatalError(
        'Exactly-once delivery needs a producer that is idempotent.',
        `Remove ${PRODUCER}acks and ${PRODUCER}enable.idempotence.`,
      );
    }
    this.topic = new CheckpointTopic(topic, sink, context);
    this.location = this.topic.location;
    this.isShared = home.isShared;
    this.lease = home.lease;
    sink.transactWith(() => this.topic.transactor);
  }

  async load(): Promise<Checkpoint | undefined> {
    if (this.isAcquired) return this.committed;
    for (let own = await this.loadHome(); ;) {
      const held = await this.looking((topic) => topic.glance());
      // A leader may have moved the position meanwhile.
      const again = await this.loadHome();
      if (!again === !own && forwardedTo(again) === forwardedTo(own)) return this.choose(own, held);
      own = again;
    }
  }

  async acquire(standby?: Standby): Promise<void> {
    if (this.isAcquired) return;
    const { home, topic } = this;
    const { log } = this.context;
    await home.acquire(standby);
    const own = await this.loadHome();
    for (const { problem, remedy } of await topic.prepare()) {
      log.warn(`${problem} ${remedy}`);
    }
    const checkpoint = await this.becomeWriter(own);
    if (!forwardedTo(own)) await home.save(forwardingNote(topic.name));
    if (own && !forwardedTo(own)) {
      log.info(`The position has moved from ${home.location} to ${this.location}.`);
    }
    this.committed = checkpoint;
    this.isAcquired = true;
  }

  async save(checkpoint: Checkpoint): Promise<void> {
    if (!this.isAcquired) throw new Error('The state store was not acquired.');
    await this.topic.commit(checkpoint);
    this.committed = checkpoint;
  }

  async rewind(): Promise<Checkpoint | undefined> {
    await this.untilLeading();
    return (this.committed = await this.topic.seizeAgain());
  }

  async check(): Promise<readonly StoreWarning[]> {
    return [...(await this.home.check()), ...(await this.looking((topic) => topic.check()))];
  }

  async close(): Promise<void> {
    await this.topic.close();
    await this.home.close();
  }

  private async becomeWriter(own: Checkpoint | undefined): Promise<Checkpoint | undefined> {
    for (let attempt = 1; ; attempt++) {
      await this.untilLeading();
      const checkpoint = this.choose(own, await this.topic.seize());
      // A leader that was frozen meanwhile must not sign in place of its successor.
      await this.untilLeading();
      try {
        await this.topic.sign(checkpoint, { isReleased: false });
        return checkpoint;
      } catch (error) {
        // Until it sees this signature, the former writer may fence in turn.
        if (!(error instanceof TransactionAborted) || attempt === SIGNING_ATTEMPTS) throw error;
      }
    }
  }

  /** On a connection of its own, since a standby looks while it waits to acquire. */
  private async looking<T>(look: (topic: CheckpointTopic) => Promise<T>): Promise<T> {
    const topic = new CheckpointTopic(this.topic.name, this.sink, this.context);
    return look(topic).finally(() => topic.close());
  }

  private untilLeading(): Promise<void> {
    return this.lease.untilValid(this.lease.lost);
  }

  private async loadHome(): Promise<Checkpoint | undefined> {
    const own = await this.home.load();
    const named = forwardedTo(own);
    if (named === undefined || named === this.topic.name) return own;
    throw new FatalError(
      `The position is in the Kafka topic ${named}, not in ${this.topic.name}.`,
      `Set tailrace.delivery.checkpoint.topic=${named}. To move it, start once without exactly-once delivery.`,
    );
  }

  private choose(own: Checkpoint | undefined, held: TopicContents): Checkpoint | undefined {
    const { writer, checkpoint } = held;
    if (forwardedTo(own)) {
      if (!writer) throw lostTopic(this.location, this.home.location);
      return checkpoint;
    }
    if (checkpoint && writer?.isReleased && !own) throw lostHome(this.location, this.home.location);
    if (!checkpoint || writer?.isReleased) return own;
    // They are equal if a start ended between copying the position and leaving the note.
    if (!own || isDeepStrictEqual(own, checkpoint)) return checkpoint;
    throw new FatalError(
      `There is one position in ${this.home.location} and another in ${this.location}, and nothing shows which is newer.`,
      "Delete the one that is out of date: the topic, or this pipeline's state in the store.",
    );
  }
}
