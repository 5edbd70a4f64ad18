import type { Message } from '../../../src/index.js';
import { PRODUCER } from '../protocol/error-codes.js';
import type { ProducerId } from './producer-ids.js';
import { RecordBatch } from '../protocol/record-batch.js';

/** What a queue needs to know of its topic. */
export interface TopicRules {
  readonly name: string;
  readonly maxRecordBytes: number;
  readonly hasBinaryKeys: boolean;
  batchBytes: number;
  needsKeys: boolean;
  isStale: boolean;
}

const SEQUENCE_MODULUS = 2 ** 31;

/** Far less than any broker remembers a producer for. */
const REMEMBERED_MS = 5000;

/** The unconfirmed batches of one partition, oldest first, and the numbering of its records. */
export class PartitionQueue {
  readonly batches: RecordBatch[] = [];
  leaderId = -1;
  producer: ProducerId | undefined;
  nextSequence = 0;
  /** True if a batch that is still here may have been stored. */
  isInDoubt = false;
  /** Where the last batch that was confirmed begins. */
  lastOffset = -1;
  private openBatch: RecordBatch | undefined;
  private confirmedAt = -Infinity;

  constructor(
    readonly topic: TopicRules,
    readonly index: number,
  ) {}

  add(message: Message): void {
    const { topic } = this;
    if (message.keySize < 0 && topic.needsKeys) return this.addKeyless(message);
    if (this.openBatch?.add(message, topic.batchBytes)) return;
    const batch = (this.openBatch = this.startBatch(message));
    if (batch.size > topic.maxRecordBytes) {
      batch.refusal = `The record takes ${batch.size} bytes, and ${PRODUCER}max.request.size is ${topic.maxRecordBytes}. Raise it, or leave the large column out with column.exclude.list.`;
    }
  }

  /**
   * Seals and returns the batches that may be in flight together. A broker refuses a gap in the
   * sequence only of a producer that it knows, so until it surely does, they go one at a time.
   */
  seal(producer: ProducerId | undefined, maxInFlight: number, now: number): RecordBatch[] {
    if (producer !== this.producer && !this.batches[0]?.seal) this.numberAnew(producer);
    this.openBatch = undefined;
    const isKnown = this.producer !== undefined && now - this.confirmedAt < REMEMBERED_MS;
    const flight: RecordBatch[] = [];
    for (const batch of this.batches) {
      if (batch.refusal !== undefined || flight.length === (isKnown ? maxInFlight : 1)) break;
      if (!batch.seal) {
        const timestamp = Date.now();
        batch.seal = { producer: this.producer, sequence: this.nextSequence, timestamp };
        this.nextSequence = (this.nextSequence + batch.messages.length) % SEQUENCE_MODULUS;
      }
      flight.push(batch);
    }
    return flight;
  }

  /** The oldest batch is stored, at `offset` if that is not negative. */
  confirm(offset: number, now: number): void {
    this.batches.shift();
    this.confirmedAt = now;
    if (this.batches.length === 0) this.isInDoubt = false;
    if (offset < 0) return;
    // The topic has been made anew, perhaps with another number of partitions.
    if (offset <= this.lastOffset) this.topic.isStale = true;
    this.lastOffset = offset;
  }

  /** The oldest batch failed, and stays to be sent again as it is. */
  stall(mayBeStored: boolean): void {
    this.confirmedAt = -Infinity;
    this.isInDoubt ||= mayBeStored;
    this.topic.isStale = true;
  }

  /** Removes the oldest batch if it can never be stored. */
  takeRefused(): RecordBatch | undefined {
    if (this.batches[0]?.refusal === undefined) return undefined;
    if (this.batches.length === 1) this.openBatch = undefined;
    return this.batches.shift();
  }

  /**
   * Empties the queue. Numbering starts again under a new producer id: under the old one, other
   * records with a number that was used before would be confirmed as duplicates and lost. A
   * transaction cannot change its id, so it takes back numbers that are surely unused, or else ends.
   */
  reset(): Message[] {
    if (this.producer?.transactionalId !== undefined && !this.isInDoubt) {
      this.nextSequence = this.batches[0]?.seal?.sequence ?? this.nextSequence;
    } else {
      if (this.producer) this.producer.isRetired = true;
      this.numberAnew(undefined);
    }
    this.openBatch = undefined;
    this.isInDoubt = false;
    return this.batches.splice(0).flatMap((batch) => batch.messages);
  }

  /** Cuts and numbers the batches anew. Safe only if none of them is stored. */
  rebuild(): void {
    for (const message of this.reset()) this.add(message);
  }

  /** The oldest batch, of one record, is not stored and never can be. */
  refuseOldest(reason: string): void {
    const [refused, ...rest] = this.reset();
    this.startBatch(refused!).refusal = reason;
    for (const message of rest) this.add(message);
  }

  private numberAnew(producer: ProducerId | undefined): void {
    this.producer = producer;
    this.nextSequence = 0;
    this.confirmedAt = -Infinity;
  }

  private addKeyless(message: Message): void {
    this.openBatch = undefined;
    if (message.kind === 'truncate' && this.topic.hasBinaryKeys) {
      // A stand-in would stop every consumer's deserialiser, and compaction would keep it for good.
      this.startBatch(message).refusal =
        `Topic ${this.topic.name} is compacted, and a truncate has no key in the topic's binary key format. Drop truncates with debezium.source.skipped.operations=t, and clear the table's copies yourself.`;
    } else if (message.kind === 'truncate') {
      // Kafka Connect's JSON converter reads this both with and without schemas.
      const key = { schema: null, payload: { truncated: message.origin.table } };
      this.startBatch(message, Buffer.from(JSON.stringify(key)));
    } else {
      this.startBatch(message).refusal =
        `Topic ${this.topic.name} is compacted, and the record has no key. Give the table a primary key, name its key in message.key.columns, or set the topic's cleanup.policy to delete.`;
    }
  }

  private startBatch(first: Message, standInKey?: Buffer): RecordBatch {
    const batch = new RecordBatch(standInKey);
    batch.add(first, Infinity);
    this.batches.push(batch);
    return batch;
  }
}
