import { setTimeout as sleep } from 'node:timers/promises';
import { FatalError, messageOf } from '../../../src/index.js';
import type { Logger, Message, SendFailure } from '../../../src/index.js';
import type { Cluster } from '../cluster/cluster.js';
import type { Codec } from '../protocol/compression.js';
import { Dispatcher } from './dispatcher.js';
import type { ProducerIds } from './producer-ids.js';
import { Shipper, type ShipperSettings } from './shipper.js';
import { Topics, type TopicSettings } from '../cluster/topics.js';
import { Wave } from './wave.js';

export interface ProducerSettings extends TopicSettings, ShipperSettings {
  readonly maxInFlight: number;
}

interface ProducerParts {
  readonly cluster: Cluster;
  /** Absent without idempotence. */
  readonly producerIds: ProducerIds | undefined;
  readonly codec?: Codec | undefined;
  readonly log: Logger;
}

/** New topics and leaders settle within moments, which is not worth a warning and a back-off. */
const SETTLING_PAUSES_MS = [0, 10, 20, 30, 50, 50, 100, 100, 200, 200, 400];

/** Gets messages into their partitions, once and in order. */
export class Producer {
  readonly topics: Topics;
  readonly producerIds: ProducerIds | undefined;
  private readonly dispatcher: Dispatcher;
  private unfinished: Wave | undefined;

  constructor({ cluster, producerIds, codec, log }: ProducerParts, settings: ProducerSettings) {
    this.topics = new Topics(cluster, settings, log);
    this.producerIds = producerIds;
    this.dispatcher = new Dispatcher({
      cluster,
      topics: this.topics,
      shipper: new Shipper(settings, codec),
      producerIds,
      maxInFlight: settings.maxInFlight,
      log,
    });
  }

  /** As `Sink.send`. */
  async send(messages: readonly Message[]): Promise<SendFailure[]> {
    const wave = this.waveOf(messages);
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
    }
    if (wave.isFinished) this.unfinished = undefined;
    return wave.takeFailures(messages);
  }

  private waveOf(messages: readonly Message[]): Wave {
    if (this.unfinished?.isRetriedBy(messages)) return this.unfinished;
    this.unfinished?.abandon();
    return (this.unfinished = new Wave(messages, this.topics, this.dispatcher));
  }
}
