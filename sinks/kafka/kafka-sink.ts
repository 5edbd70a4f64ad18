import { setTimeout as sleep } from 'node:timers/promises';
import { FatalError } from '../../src/index.js';
import type { Format, Leader, Logger, Message } from '../../src/index.js';
import type { SendFailure, Sink, SinkLimits } from '../../src/index.js';
import { Cluster } from './cluster/cluster.js';
import { type Codec, loadCodec } from './protocol/compression.js';
import { Coordinator, defaultTransactionalId } from './transactions/coordinator.js';
import { FencedIds } from './transactions/fenced-ids.js';
import type { KafkaOptions } from './options.js';
import { AnonymousIds, type ProducerIds } from './producer/producer-ids.js';
import { Producer } from './producer/producer.js';
import { loadSecurity } from './security/index.js';
import type { Transactor } from './transactions/transactor.js';
import { type Tuning, tuningOf } from './tuning.js';

/** After this long, records go out unfenced: a cluster may have no transaction coordinator at all. */
const FENCING_PATIENCE_MS = 10_000;

export class KafkaSink implements Sink {
  readonly limits: SinkLimits;
  readonly tuning: Tuning;
  private cluster: Cluster | undefined;
  private codec: Codec | undefined;
  private producerIds: ProducerIds | undefined;
  private producer: Producer | undefined;
  private leader: Leader | undefined;
  private transactor: (() => Transactor) | undefined;
  private isClosed = false;

  constructor(
    readonly options: KafkaOptions,
    private readonly log: Logger,
    private readonly keyFormat: Format,
  ) {
    this.limits = { deliveryTimeoutMs: options.deliveryTimeoutMs };
    this.tuning = tuningOf(options);
  }

  fenceWith(leader: Leader): void {
    this.leader = leader;
  }

  /** Each send then joins the open transaction of whichever transactor is the present one. */
  transactWith(transactor: () => Transactor): void {
    this.transactor = transactor;
  }

  async open(): Promise<void> {
    const { options, tuning, log, leader } = this;
    const [security, codec] = await Promise.all([loadSecurity(options), loadCodec(options)]);
    if (this.isClosed) throw new FatalError('The Kafka sink is closed.');
    const cluster = new Cluster(options.bootstrapServers, { ...tuning, ...security });
    this.cluster = cluster;
    this.codec = codec;
    await cluster.open();
    if (tuning.acks !== -1) log.warn('acks is not all: Kafka loses records when a leader fails');
    if (!tuning.isIdempotent) {
      const unfenced = leader ? ', and a former leader is not fenced' : '';
      return log.warn(`Idempotence is off: a retry can store records twice${unfenced}`);
    }
    const anonymous = (this.producerIds = new AnonymousIds(cluster));
    await anonymous.renew();
    if (!leader) return;
    const id = options.transactionalId ?? defaultTransactionalId(leader.pipeline);
    const patienceMs = Math.min(FENCING_PATIENCE_MS, tuning.requestTimeoutMs);
    // It asks nothing before the first send, so `tailrace check` fences no one.
    const coordinator = new Coordinator(cluster, id, patienceMs);
    this.producerIds = new FencedIds(coordinator, anonymous, leader, log);
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    signal.throwIfAborted();
    const { cluster } = this;
    if (!cluster || this.isClosed) throw new FatalError('The Kafka sink is not open.');
    const startedAt = performance.now();
    const producer = this.producerOn(cluster);
    const halt = () => cluster.halt();
    cluster.resume();
    signal.addEventListener('abort', halt);
    const failures = await producer
      .send(messages)
      .finally(() => signal.removeEventListener('abort', halt));
    if (this.tuning.lingerMs > 0 && failures.length === 0) {
      await this.linger(messages, startedAt, signal);
    }
    return failures;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.cluster?.halt();
  }

  /** A new transactor gets a new producer, and what the old one has left stays under the old epoch. */
  private producerOn(cluster: Cluster): Producer {
    const producerIds = this.transactor?.() ?? this.producerIds;
    if (this.producer && this.producer.producerIds === producerIds) return this.producer;
    const { codec, log } = this;
    const settings = { ...this.tuning, hasBinaryKeys: this.keyFormat.content === 'binary' };
    return (this.producer = new Producer({ cluster, producerIds, codec, log }, settings));
  }

  /** The next wave grows while this call lasts, so the wait follows a small one. */
  private async linger(sent: readonly Message[], since: number, signal: AbortSignal) {
    const { lingerMs, lingerBelowBytes } = this.tuning;
    let bytes = 0;
    for (const message of sent) if ((bytes += message.size) >= lingerBelowBytes) return;
    const leftMs = since + lingerMs - performance.now();
    // An abort only ends the wait: the messages are stored.
    if (leftMs > 0) await sleep(leftMs, undefined, { signal }).catch(() => {});
  }
}
