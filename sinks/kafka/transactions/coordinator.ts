import { setTimeout as sleep } from 'node:timers/promises';
import { FatalError, TransactionAborted } from '../../../src/index.js';
import type { Broker, Cluster } from '../cluster/cluster.js';
import type { Connection } from '../cluster/connection.js';
import { Code, explainOrThrow, OUT_OF_STEP } from '../protocol/error-codes.js';
import { describeErrorCode } from '../protocol/kafkajs.js';
import { type ProducerId, producerIdOf, type TopicPartition } from '../producer/producer-ids.js';

const TRANSACTION_COORDINATOR = 1;
/** The markers of the last transaction usually take a few milliseconds. */
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [1, 200];

const MOVED: readonly number[] = [Code.coordinatorNotAvailable, Code.notCoordinator];
const BUSY: readonly number[] = [
  Code.coordinatorLoading,
  Code.concurrentTransactions,
  // The coordinator may hear of a new topic after the producer does.
  Code.unknownTopicOrPartition,
];

export function defaultTransactionalId(pipeline: string): string {
  return `tailrace-${pipeline}`;
}

/**
 * The broker that keeps one transactional id, wherever it moves. A request waits while it is busy
 * or being replaced; if one throws anything but a FatalError, it may yet take effect.
 */
export class Coordinator {
  private broker: Broker | undefined;

  constructor(
    private readonly cluster: Cluster,
    readonly transactionalId: string,
    private readonly patienceMs: number,
  ) {}

  /** Ends the id's open transaction, and outdates every identity that was issued under it. */
  async fence(transactionTimeout: number): Promise<ProducerId> {
    const request = { transactionalId: this.transactionalId, transactionTimeout };
    const reply = await this.ask('issue a producer id', (to) => to.call('initProducerId', request));
    return producerIdOf(reply);
  }

  async addPartitions(producer: ProducerId, partitions: readonly TopicPartition[]): Promise<void> {
    const byTopic = new Map<string, number[]>();
    for (const { topic, index } of partitions) {
      if (!byTopic.get(topic.name)?.push(index)) byTopic.set(topic.name, [index]);
    }
    const topics = [...byTopic].map(([topic, indexes]) => ({ topic, partitions: indexes }));
    await this.ask('extend the transaction', async (to) => {
      const { errors } = await to.call('addPartitionsToTxn', { ...this.naming(producer), topics });
      for (const { topic, partitionErrors } of errors) {
        for (const { errorCode } of partitionErrors) {
          if (errorCode === Code.none || errorCode === Code.operationNotAttempted) continue;
          if (errorCode === Code.topicAuthorizationFailed) {
            explainOrThrow(errorCode, `write to topic ${topic}`);
          }
          return { errorCode };
        }
      }
      return { errorCode: Code.none };
    });
  }

  async end(producer: ProducerId, outcome: 'commit' | 'abort'): Promise<void> {
    const request = { ...this.naming(producer), transactionResult: outcome === 'commit' };
    await this.ask(`${outcome} the transaction`, (to) => to.call('endTxn', request));
  }

  /** Proves that this user may use the id. It names no real producer, so it disturbs none. */
  async check(): Promise<void> {
    await this.end({ id: -1n, epoch: -1, isRetired: true }, 'abort').catch((error: unknown) => {
      if (!(error instanceof TransactionAborted)) throw error;
    });
  }

  private naming({ id, epoch }: ProducerId) {
    return { transactionalId: this.transactionalId, producerId: String(id), producerEpoch: epoch };
  }

  private async ask<Reply extends { errorCode: number }>(
    action: string,
    send: (connection: Connection) => Promise<Reply>,
  ): Promise<Reply> {
    const deadline = performance.now() + this.patienceMs;
    for (let pauseMs = FIRST_PAUSE_MS; ; pauseMs = Math.min(pauseMs * 1.5, LONGEST_PAUSE_MS)) {
      let code = this.broker ? Code.none : await this.find();
      if (this.broker) {
        const reply = await this.broker.connect().then(send).catch(this.forget);
        if ((code = reply.errorCode) === Code.none) return reply;
      }
      if (MOVED.includes(code)) this.broker = undefined;
      else if (!BUSY.includes(code)) throw this.explain(code, action);
      if (performance.now() > deadline) throw this.explain(code, action);
      await sleep(pauseMs);
    }
  }

  private readonly forget = (error: unknown): never => {
    this.broker = undefined;
    throw error;
  };

  private async find(): Promise<number> {
    const request = { groupId: this.transactionalId, coordinatorType: TRANSACTION_COORDINATOR };
    const { errorCode, coordinator } = await this.cluster.call('findCoordinator', request);
    if (errorCode === Code.none) this.broker = this.cluster.brokerAt(coordinator);
    return errorCode;
  }

  private explain(code: number, action: string): Error {
    const id = this.transactionalId;
    const problem = `Kafka refused to ${action} for the transactional id ${id}: ${describeErrorCode(code)}.`;
    if (OUT_OF_STEP.includes(code)) return new TransactionAborted(problem);
    switch (code) {
      case Code.transactionalIdAuthorizationFailed:
        return new FatalError(
          problem,
          `Grant this user Write on it: kafka-acls --add --allow-principal User:<name> --operation Write --transactional-id ${id}.`,
        );
      case Code.coordinatorNotAvailable:
        return new Error(
          `${problem} If that lasts, the cluster may have fewer brokers than its transaction.state.log.replication.factor.`,
        );
      default:
        return new Error(explainOrThrow(code, `${action} for the transactional id ${id}`));
    }
  }
}
