import { FatalError, type Logger, type Message, messageOf } from '../../../src/index.js';
import type { Broker, Cluster } from '../cluster/cluster.js';
import { Code, explainOrThrow, OUT_OF_STEP } from '../protocol/error-codes.js';
import { describeErrorCode } from '../protocol/kafkajs.js';
import { lanesTo } from './lanes.js';
import type { PartitionQueue } from './partition-queue.js';
import type { Shipment } from '../protocol/produce-request.js';
import type { ProducerIds } from './producer-ids.js';
import type { Shipper } from './shipper.js';
import type { Topics } from '../cluster/topics.js';

/** Hears why messages were not stored. */
export interface Setbacks {
  reject(message: Message, reason: string): void;
  /** `isBrief` if fresh metadata should cure it within moments. */
  postpone(reason: string, isBrief: boolean): void;
}

interface DispatcherParts {
  readonly cluster: Cluster;
  readonly topics: Topics;
  readonly shipper: Shipper;
  /** Absent without idempotence. */
  readonly producerIds: ProducerIds | undefined;
  readonly maxInFlight: number;
  readonly log: Logger;
}

const LEADER_MOVED: readonly number[] = [
  Code.unknownTopicOrPartition,
  Code.leaderNotAvailable,
  Code.notLeader,
];

/** Empties queues into their leaders, and acts on the answers. */
export class Dispatcher {
  constructor(private readonly parts: DispatcherParts) {}

  /** Resolves once each queue is empty or has met a setback. */
  async dispatch(queues: readonly PartitionQueue[], setbacks: Setbacks): Promise<void> {
    const byLeader = new Map<Broker, PartitionQueue[]>();
    for (const queue of queues) {
      if (!isReady(queue, setbacks)) continue;
      const leader = this.parts.cluster.broker(queue.leaderId);
      if (!leader) {
        queue.stall(false);
        setbacks.postpone(`There is no leader for ${nameOf(queue)}.`, true);
      } else if (!byLeader.get(leader)?.push(queue)) byLeader.set(leader, [queue]);
    }
    const { producerIds } = this.parts;
    if (producerIds?.enlist) await this.enlist(producerIds, [...byLeader.values()].flat());
    const lanes = [...byLeader].flatMap(([leader, led]) => lanesTo(leader, led));
    await Promise.all(lanes.map((lane) => this.drain(lane.broker, lane.queues, setbacks)));
  }

  private async enlist(producerIds: ProducerIds, queues: PartitionQueue[]): Promise<void> {
    try {
      await producerIds.enlist!(queues);
    } catch (error) {
      // One of the topics may have been deleted.
      for (const queue of queues) queue.stall(false);
      throw error;
    }
  }

  /** Awaits nothing before its first write when it can, as the caller goes on to other work. */
  private async drain(leader: Broker, queues: PartitionQueue[], setbacks: Setbacks): Promise<void> {
    const { producerIds, maxInFlight, shipper } = this.parts;
    try {
      while (queues.length > 0) {
        const producer = producerIds && (producerIds.current ?? (await producerIds.renew()));
        const connection = leader.usableConnection ?? (await leader.connect());
        const sentAt = performance.now();
        const flights = queues.map((queue) =>
          queue
            .seal(producer, maxInFlight, sentAt)
            .map((batch): Shipment => ({ queue, batch, code: undefined, offset: -1 })),
        );
        const silence = await shipper.ship(connection, flights);
        if (silence !== undefined) leader.failedAt = Date.now();
        const unfinished: PartitionQueue[] = [];
        for (const flight of flights) {
          const { queue } = flight[0]!;
          if (flight.some(({ code }) => code === undefined)) queue.isInDoubt = true;
          const failed = confirmUpToFailure(flight, sentAt);
          if (failed && !(await this.repair(failed))) stall(failed, silence, setbacks);
          else if (isReady(queue, setbacks)) unfinished.push(queue);
        }
        queues = unfinished;
      }
    } catch (error) {
      if (error instanceof FatalError) throw error;
      leader.failedAt = Date.now();
      for (const queue of queues) queue.stall(false);
      setbacks.postpone(messageOf(error), false);
    }
  }

  /** For answers that prove a batch is not stored and show what to change. True if it did so. */
  private async repair({ queue, batch, code }: Shipment): Promise<boolean> {
    const { topics, producerIds, log } = this.parts;
    const { topic } = queue;
    switch (code) {
      case Code.messageTooLarge:
      case Code.recordListTooLarge: {
        if (batch.messages.length > 1) {
          topic.batchBytes = Math.min(topic.batchBytes, batch.size >> 1);
          queue.rebuild();
          return true;
        }
        const key = code === Code.messageTooLarge ? 'max.message.bytes' : 'segment.bytes';
        const limit = (await topics.setting(topic.name, key)) ?? 'less';
        queue.refuseOldest(
          `The record takes ${batch.wireSize} bytes, and ${key} of topic ${topic.name} is ${limit}. Raise it, or leave the large column out with column.exclude.list.`,
        );
        return true;
      }
      case Code.invalidRecord:
      case Code.corruptMessage: {
        if (batch.standInKey || batch.messages.every(({ keySize }) => keySize >= 0)) return false;
        const policy = (await topics.setting(topic.name, 'cleanup.policy')) ?? 'compact';
        if (!policy.includes('compact')) return false;
        topic.needsKeys = true;
        queue.rebuild();
        return true;
      }
      default:
        if (code === undefined || !OUT_OF_STEP.includes(code)) return false;
        await producerIds?.onRefused?.(code);
        log.warn(
          'Kafka has lost track of earlier records, as when they expire, the topic is made anew or a lagging replica becomes leader. Numbering starts again.',
          { topic: topic.name, partition: queue.index, answer: describeErrorCode(code) },
        );
        queue.rebuild();
        return false;
    }
  }
}

/** Answers after the first failure say nothing that resending from there will not show again. */
function confirmUpToFailure(flight: readonly Shipment[], now: number): Shipment | undefined {
  for (const shipment of flight) {
    if (shipment.code !== Code.none && shipment.code !== Code.duplicateSequence) return shipment;
    shipment.queue.confirm(shipment.offset, now);
  }
  return undefined;
}

function stall({ queue, code }: Shipment, silence: string | undefined, setbacks: Setbacks): void {
  const isStillSealed = queue.batches[0]!.seal !== undefined;
  queue.stall(isStillSealed && code !== Code.unknownTopicOrPartition);
  if (code === undefined) {
    setbacks.postpone(silence ?? `Kafka gave no answer for ${nameOf(queue)}.`, false);
  } else {
    const isBrief = !isStillSealed || LEADER_MOVED.includes(code);
    setbacks.postpone(explainOrThrow(code, `write to ${nameOf(queue)}`), isBrief);
  }
}

/** A rejection holds back the rest of its queue, since the engine may stop at it. */
function isReady(queue: PartitionQueue, setbacks: Setbacks): boolean {
  const refused = queue.takeRefused();
  if (refused) setbacks.reject(refused.messages[0]!, refused.refusal!);
  return !refused && queue.batches.length > 0;
}

function nameOf({ topic, index }: PartitionQueue): string {
  return `partition ${index} of topic ${topic.name}`;
}
