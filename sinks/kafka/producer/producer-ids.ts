import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster/cluster.js';
import { Code, explainOrThrow } from '../protocol/error-codes.js';

export interface ProducerId {
  readonly id: bigint;
  readonly epoch: number;
  /** Set if its batches belong to transactions. */
  readonly transactionalId?: string;
  /** Set once a partition has given it up: that partition must never be handed it again. */
  isRetired: boolean;
}

export interface TopicPartition {
  readonly topic: { readonly name: string };
  readonly index: number;
}

/** Hands out the identity under which brokers recognise a batch that they have stored already. */
export interface ProducerIds {
  /** Never one that an earlier call had moved on from. */
  readonly current: ProducerId | undefined;
  renew(): Promise<ProducerId>;
  /** Comes before each write to these partitions. */
  enlist?(partitions: readonly TopicPartition[]): Promise<void>;
  /** A broker has refused the identity or its numbering. Throws if a new one cannot cure that. */
  onRefused?(code: number): Promise<void>;
}

const LOADING_POLLS = 100;
const LOADING_POLL_MS = 20;

/** Ids that no other process shares. */
export class AnonymousIds implements ProducerIds {
  private newest: ProducerId | undefined;
  private fetching: Promise<ProducerId> | undefined;

  constructor(private readonly cluster: Cluster) {}

  get current(): ProducerId | undefined {
    return this.newest?.isRetired ? undefined : this.newest;
  }

  renew(): Promise<ProducerId> {
    return (this.fetching ??= this.fetch().finally(() => (this.fetching = undefined)));
  }

  private async fetch(): Promise<ProducerId> {
    const request = { transactionalId: null, transactionTimeout: 2 ** 31 - 1 };
    for (let poll = 0; ; poll++) {
      const reply = await this.cluster.call('initProducerId', request);
      if (reply.errorCode === Code.none) return (this.newest = producerIdOf(reply));
      // A broker's first answer after it starts, while it fetches a block of ids.
      if (reply.errorCode !== Code.coordinatorLoading || poll === LOADING_POLLS) {
        throw new Error(explainOrThrow(reply.errorCode, 'issue a producer id'));
      }
      await sleep(LOADING_POLL_MS);
    }
  }
}

export function producerIdOf(reply: { producerId: string; producerEpoch: number }): ProducerId {
  return { id: BigInt(reply.producerId), epoch: reply.producerEpoch, isRetired: false };
}
