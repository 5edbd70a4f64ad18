import { setTimeout as sleep } from 'node:timers/promises';
import { FatalError, messageOf } from '../../src/index.js';
import type { Format, Logger, Message, SendFailure, Sink, SinkLimits } from '../../src/index.js';
import { Cluster } from './cluster.js';
import { loadCodec } from './compression.js';
import { Dispatcher } from './dispatcher.js';
import type { KafkaOptions } from './options.js';
import { ProducerIds } from './producer-ids.js';
import { loadSecurity } from './security/index.js';
import { Shipper } from './shipper.js';
import { Topics } from './topics.js';
import { type Tuning, tuningOf } from './tuning.js';
import { Wave } from './wave.js';

/** New topics and leaders settle within moments, which is not worth a warning and a back-off. */
const SETTLING_PAUSES_MS = [0, 10, 20, 30, 50, 50, 100, 100, 200, 200, 400];

export class KafkaSink implements Sink {
  readonly limits: SinkLimits;
  private readonly tuning: Tuning;
  private cluster: Cluster | undefined;
  private topics!: Topics;
  private dispatcher!: Dispatcher;
  private unfinished: Wave | undefined;
  private isClosed = false;

  constructor(
    private readonly options: KafkaOptions,
    private readonly log: Logger,
    private readonly keyFormat: Format,
  ) {
    this.limits = { deliveryTimeoutMs: options.deliveryTimeoutMs };
    this.tuning = tuningOf(options);
  }

  async open(): Promise<void> {
    const { options, tuning, log } = this;
    const [security, codec] = await Promise.all([loadSecurity(options), loadCodec(options)]);
    if (this.isClosed) throw new FatalError('The Kafka sink is closed.');
    const cluster = new Cluster(options.bootstrapServers, { ...tuning, ...security });
    this.cluster = cluster;
    const hasBinaryKeys = this.keyFormat.content === 'binary';
    this.topics = new Topics(cluster, { ...tuning, hasBinaryKeys }, log);
    const producerIds = tuning.isIdempotent ? new ProducerIds(cluster) : undefined;
    this.dispatcher = new Dispatcher({
      cluster,
      topics: this.topics,
      shipper: new Shipper(tuning, codec),
      producerIds,
      maxInFlight: tuning.maxInFlight,
      log,
    });
    await cluster.open();
    await producerIds?.renew();
    if (tuning.acks !== -1) log.warn('acks is not all: Kafka loses records when a leader fails');
    if (!producerIds) log.warn('Idempotence is off: a retry can store records twice');
  }

  async send(messages: readonly Message[], signal: AbortSignal): Promise<readonly SendFailure[]> {
    signal.throwIfAborted();
    const { cluster } = this;
    if (!cluster || this.isClosed) throw new FatalError('The Kafka sink is not open.');
    const startedAt = performance.now();
    const wave = this.waveOf(messages);
    const halt = () => cluster.halt();
    cluster.resume();
    signal.addEventListener('abort', halt);
    try {
      await wave.attempt();
      for (const pauseMs of SETTLING_PAUSES_MS) {
        if (wave.isFinished || !wave.isWorthRepeating) break;
        await sleep(pauseMs);
        await wave.attempt();
      }
    } catch (error) {
      if (error instanceof FatalError) throw error;
      wave.postpone(messageOf(error), false);
    } finally {
      signal.removeEventListener('abort', halt);
    }
    if (wave.isFinished) this.unfinished = undefined;
    const failures = wave.takeFailures(messages);
    if (this.tuning.lingerMs > 0 && failures.length === 0) {
      await this.linger(messages, startedAt, signal);
    }
    return failures;
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.cluster?.halt();
  }

  private waveOf(messages: readonly Message[]): Wave {
    if (this.unfinished?.isRetriedBy(messages)) return this.unfinished;
    this.unfinished?.abandon();
    return (this.unfinished = new Wave(messages, this.topics, this.dispatcher));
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
