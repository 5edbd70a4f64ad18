import type { Broker } from '../cluster/cluster.js';
import type { PartitionQueue } from './partition-queue.js';

/** This much gathers only behind a broker that is slower than we are. */
const BACKLOG_BYTES = 1_500_000;
const MOST_LANES = 3;

interface Lane {
  readonly broker: Broker;
  readonly queues: PartitionQueue[];
  bytes: number;
}

/**
 * A broker works on one request of a connection at a time, so a backlog is spread over a few. Order
 * holds, as a partition is in one lane until all that it sent has been answered or given up.
 */
export function lanesTo(leader: Broker, queues: readonly PartitionQueue[]): Lane[] {
  const sizes = queues.map(({ batches }) => batches.reduce((sum, { size }) => sum + size, 0));
  const isBehind = sizes.reduce((sum, size) => sum + size) >= BACKLOG_BYTES;
  const spares = isBehind ? leader.readySpares(Math.min(queues.length, MOST_LANES) - 1) : [];
  const lanes = [leader, ...spares].map((broker): Lane => ({ broker, queues: [], bytes: 0 }));
  queues.forEach((queue, index) => {
    const lightest = lanes.reduce((best, lane) => (lane.bytes < best.bytes ? lane : best));
    lightest.queues.push(queue);
    lightest.bytes += sizes[index]!;
  });
  return lanes;
}
