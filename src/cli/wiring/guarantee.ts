import type { KafkaSink } from '../../../sinks/kafka/kafka-sink.js';
import type { Destinations } from '../../engine/delivery/distributor.js';
import { HandBackStore } from '../../state/kafka/hand-back.js';
import type { StateStore, StoreContext } from '../../state/store.js';

/** Ties the sinks to the configured store as the guarantee asks, and returns the store to use. */
export async function withGuarantee(
  store: StateStore,
  { sinks, delivery }: Destinations,
  context: StoreContext,
): Promise<StateStore> {
  const { pipeline } = context;
  const kafka = sinks.find(({ name }) => name === 'kafka')?.sink as KafkaSink | undefined;
  const topic = delivery?.checkpointTopic ?? `__tailrace-checkpoint.${pipeline}`;
  if (delivery?.guarantee === 'exactly-once') {
    const { ExactlyOnceStore } = await import('../../state/kafka/exactly-once-store.js');
    return new ExactlyOnceStore(store, topic, kafka!, context);
  }
  const { lease, isShared } = store;
  const leader = { pipeline, confirm: () => lease.untilValid(lease.lost) };
  if (isShared) for (const { sink } of sinks) sink.fenceWith?.(leader);
  return new HandBackStore(store, topic, kafka, context);
}
