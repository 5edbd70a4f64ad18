import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from './cluster.js';
import { Code, explainOrThrow } from './error-codes.js';

export interface ProducerId {
  readonly id: bigint;
  readonly epoch: number;
  /** Set once a partition has given it up: that partition must never be handed it again. */
  isRetired: boolean;
}

const LOADING_POLLS = 100;
const LOADING_POLL_MS = 20;

/** Hands out the identity under which brokers recognise a batch that they have stored already. */
export class ProducerIds {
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
      if (reply.errorCode === Code.none) {
        this.newest = {
          id: BigInt(reply.producerId),
          epoch: reply.producerEpoch,
          isRetired: false,
        };
        return this.newest;
      }
      // A broker's first answer after it starts, while it fetches a block of ids.
      if (reply.errorCode !== Code.coordinatorLoading || poll === LOADING_POLLS) {
        throw new Error(explainOrThrow(reply.errorCode, 'issue a producer id'));
      }
      await sleep(LOADING_POLL_MS);
    }
  }
}
