// Each call of `fence` gives the same producer id with a higher epoch, and a partition refuses an
// epoch below the highest that it has seen, in a transaction or not. So the first record of a new
// leader shuts the former one out of that partition, at no cost to later records.
import { type Leader, type Logger, messageOf } from '../../../src/index.js';
import type { Coordinator } from './coordinator.js';
import type { ProducerId, ProducerIds } from '../producer/producer-ids.js';

/** Kafka forgets an id that is idle for a week, and would give the next leader another producer. */
const REFRESH_MS = 6 * 3600_000;
const RETRY_MS = 60_000;
/** No transaction is opened, so any value that brokers allow will do. */
const TRANSACTION_TIMEOUT_MS = 1000;

/** Ids that a later leader outdates; or those of `fallback`, while Kafka will not issue such. */
export class FencedIds implements ProducerIds {
  private newest: ProducerId | undefined;
  private fetching: Promise<ProducerId> | undefined;
  private refreshAt = Infinity;
  private isFenced = true;

  constructor(
    private readonly coordinator: Coordinator,
    private readonly fallback: ProducerIds,
    private readonly leader: Leader,
    private readonly log: Logger,
  ) {}

  get current(): ProducerId | undefined {
    if (performance.now() > this.refreshAt) this.renew().catch(() => {});
    return this.newest?.isRetired ? undefined : this.newest;
  }

  renew(): Promise<ProducerId> {
    return (this.fetching ??= this.fetch().finally(() => (this.fetching = undefined)));
  }

  onRefused(): Promise<void> {
    return this.leader.confirm();
  }

  private async fetch(): Promise<ProducerId> {
    this.refreshAt = performance.now() + RETRY_MS;
    await this.leader.confirm();
    const producer = await this.coordinator.fence(TRANSACTION_TIMEOUT_MS).then(
      (fenced) => this.noteFenced(fenced),
      (error: unknown) => this.doWithout(error),
    );
    // If it still leads, any successor will ask later, and get a higher epoch.
    await this.leader.confirm();
    return (this.newest = producer);
  }

  private noteFenced(producer: ProducerId): ProducerId {
    if (!this.isFenced) this.log.info('Writes to Kafka are fenced now.');
    this.isFenced = true;
    this.refreshAt = performance.now() + REFRESH_MS;
    return producer;
  }

  private async doWithout(error: unknown): Promise<ProducerId> {
    if (this.newest && !this.newest.isRetired) return this.newest;
    const producer = await this.fallback.renew();
    if (this.isFenced) {
      this.log.warn(
        `Writes to Kafka are not fenced, so a frozen leader that resumes can put stale records after those of its successor. ${messageOf(error)}`,
      );
    }
    this.isFenced = false;
    return producer;
  }
}
