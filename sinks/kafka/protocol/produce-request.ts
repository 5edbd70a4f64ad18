// The Produce request and its reply, versions 3 to 7.
import type { ByteWriter } from '../../../src/index.js';
import type { Connection } from '../cluster/connection.js';
import type { PartitionQueue } from '../producer/partition-queue.js';
import type { RecordBatch } from './record-batch.js';
import { writeInt16, writeInt32, writeString } from './wire.js';

const PRODUCE = 0;
const NEWEST_VERSION = 7;

/** A topic's name length and partition count, and a partition's index and batch length. */
const ENTRY_OVERHEAD = 14;

/** One batch on its way, and what the broker said of it. */
export interface Shipment {
  readonly queue: PartitionQueue;
  readonly batch: RecordBatch;
  /** Undefined if no answer came. */
  code: number | undefined;
  offset: number;
}

/** Holds at most one batch of each partition. */
export class ProduceRequest {
  private readonly byTopic = new Map<string, Map<number, Shipment>>();
  private readonly version: number;
  private size = 0;
  private transactionalId: string | undefined;

  constructor(private readonly connection: Connection) {
    this.version = Math.min(NEWEST_VERSION, connection.versions[PRODUCE]?.maxVersion ?? 0);
  }

  /** Adds the shipment unless that would pass `limit`. The first always fits. */
  add(shipment: Shipment, limit: number): boolean {
    const { topic, index } = shipment.queue;
    const size = this.size + ENTRY_OVERHEAD + topic.name.length + shipment.batch.wireSize;
    if (size > limit && this.size > 0) return false;
    let partitions = this.byTopic.get(topic.name);
    if (!partitions) this.byTopic.set(topic.name, (partitions = new Map()));
    partitions.set(index, shipment);
    this.size = size;
    this.transactionalId = shipment.batch.seal!.producer?.transactionalId;
    return true;
  }

  write(out: ByteWriter, acks: number, timeoutMs: number): void {
    this.connection.writeHeader(out, PRODUCE, this.version);
    if (this.transactionalId === undefined) writeInt16(out, -1);
    else writeString(out, this.transactionalId);
    writeInt16(out, acks);
    writeInt32(out, timeoutMs);
    writeInt32(out, this.byTopic.size);
    for (const [topic, partitions] of this.byTopic) {
      writeString(out, topic);
      writeInt32(out, partitions.size);
      for (const { queue, batch } of partitions.values()) {
        writeInt32(out, queue.index);
        writeInt32(out, batch.wireSize);
        batch.write(out);
      }
    }
  }

  /** Notes the answer on each shipment. */
  readReply(reply: Buffer): void {
    const entrySize = this.version >= 5 ? 30 : 22;
    let at = 4;
    for (let topics = reply.readInt32BE(0); topics > 0; topics--) {
      const nameEnd = at + 2 + reply.readInt16BE(at);
      const partitions = this.byTopic.get(reply.toString('latin1', at + 2, nameEnd));
      at = nameEnd + 4;
      for (let left = reply.readInt32BE(nameEnd); left > 0; left--, at += entrySize) {
        const shipment = partitions?.get(reply.readInt32BE(at));
        if (!shipment) continue;
        shipment.code = reply.readInt16BE(at + 4);
        shipment.offset = reply.readInt32BE(at + 6) * 2 ** 32 + reply.readUInt32BE(at + 10);
      }
    }
    const throttleMs = reply.readInt32BE(at);
    if (throttleMs > 0) this.connection.expectSilence(throttleMs);
  }
}
