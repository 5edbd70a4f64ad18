import { FatalError, TransactionAborted } from '../../../src/index.js';
import type { Coordinator } from './coordinator.js';
import { describeErrorCode } from '../protocol/kafkajs.js';
import type { ProducerId, ProducerIds, TopicPartition } from '../producer/producer-ids.js';

/**
 * One transaction after another, under one epoch of a transactional id. Once one has failed it is
 * spent, so that nothing which was under way can slip into a later one.
 */
export class Transactor implements ProducerIds {
  /** A request to commit got no answer. It may still arrive, and would commit a later transaction. */
  hasStrayCommit = false;
  private readonly enlisted = new Set<TopicPartition>();
  private enlisting: Promise<unknown> = Promise.resolve();
  private isOpen = false;

  private constructor(
    private readonly coordinator: Coordinator,
    private readonly producer: ProducerId,
  ) {}

  /** Fences every earlier one. */
  static async start(coordinator: Coordinator, timeoutMs: number): Promise<Transactor> {
    const { transactionalId } = coordinator;
    return new Transactor(coordinator, {
      ...(await coordinator.fence(timeoutMs)),
      transactionalId,
    });
  }

  get current(): ProducerId | undefined {
    return this.producer.isRetired ? undefined : this.producer;
  }

  async renew(): Promise<ProducerId> {
    return this.unlessSpent();
  }

  enlist(partitions: readonly TopicPartition[]): Promise<void> {
    const enlisted = this.enlisting.then(async () => {
      const producer = this.unlessSpent();
      const added = partitions.filter((partition) => !this.enlisted.has(partition));
      if (added.length === 0) return;
      this.isOpen = true;
      await this.spendingOnRefusal(this.coordinator.addPartitions(producer, added));
      for (const partition of added) this.enlisted.add(partition);
    });
    this.enlisting = enlisted.catch(() => {});
    return enlisted;
  }

  async onRefused(code: number): Promise<void> {
    this.producer.isRetired = true;
    throw new TransactionAborted(
      `Kafka refused a transaction's records: ${describeErrorCode(code)}.`,
    );
  }

  /** After anything but a FatalError the outcome is unknown: call it again to learn it. */
  async commit(): Promise<void> {
    try {
      await this.spendingOnRefusal(this.coordinator.end(this.unlessSpent(), 'commit'));
    } catch (error) {
      this.hasStrayCommit = true;
      throw error;
    }
    this.isOpen = false;
    this.enlisted.clear();
  }

  /** Spends it. An open transaction is aborted, so that consumers need not wait for its timeout. */
  async abandon(): Promise<void> {
    this.producer.isRetired = true;
    if (!this.isOpen) return;
    this.isOpen = false;
    await this.coordinator.end(this.producer, 'abort').catch(() => {});
  }

  private unlessSpent(): ProducerId {
    if (!this.producer.isRetired) return this.producer;
    throw new TransactionAborted(
      'It is not known which records of a transaction Kafka has stored.',
    );
  }

  private async spendingOnRefusal(request: Promise<void>): Promise<void> {
    try {
      await request;
    } catch (error) {
      if (error instanceof FatalError) this.producer.isRetired = true;
      throw error;
    }
  }
}
