import type { ConnectionSettings } from './cluster/connection.js';
import type { KafkaOptions } from './options.js';
import type { ShipperSettings } from './producer/shipper.js';
import type { TopicSettings } from './cluster/topics.js';

export interface Tuning extends ConnectionSettings, TopicSettings, ShipperSettings {
  readonly isIdempotent: boolean;
  readonly maxInFlight: number;
  readonly lingerMs: number;
  readonly lingerBelowBytes: number;
}

/** Just within a default broker's message.max.bytes. */
const FULL_BATCH_BYTES = 1_000_000;

/** A broker remembers this many of a producer's batches in each partition. */
const MOST_IN_FLIGHT = 5;

/** Beyond the batches: the header, with a client id and a topic name. */
const REQUEST_OVERHEAD = 1024;

/** Any backlog makes waves larger than this, so lingering never slows one. */
const SMALL_WAVE_BYTES = 128 << 10;

/** What the Java producer's properties come to here. */
export function tuningOf(options: KafkaOptions): Tuning {
  const { maxRequestSize, batchSize, acks, deliveryTimeoutMs } = options;
  // Leaves time to notice a silent broker, find the new leader and send again.
  const longestWaitMs = deliveryTimeoutMs > 0 ? Math.ceil(deliveryTimeoutMs / 3) : Infinity;
  const batchBytes = Math.min(
    Math.max(batchSize, FULL_BATCH_BYTES),
    maxRequestSize - REQUEST_OVERHEAD,
  );
  return {
    clientId: options.clientId,
    acks,
    isIdempotent: options.idempotence ?? acks === -1,
    maxInFlight: Math.min(options.maxInFlight, MOST_IN_FLIGHT),
    batchBytes,
    requestBytes: batchBytes,
    maxRecordBytes: maxRequestSize,
    lingerMs: Math.min(options.lingerMs, longestWaitMs),
    lingerBelowBytes: Math.min(batchSize, SMALL_WAVE_BYTES),
    requestTimeoutMs: Math.min(options.requestTimeoutMs, longestWaitMs),
    setupTimeoutMs: Math.min(options.setupTimeoutMs, longestWaitMs),
    maxIdleMs: options.maxIdleMs < 0 ? Infinity : options.maxIdleMs,
    metadataMaxAgeMs: options.metadataMaxAgeMs,
  };
}
