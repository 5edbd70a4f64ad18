import { createCluster } from '../../../sinks/kafka/client.js';
import type { ValuesOf } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import { LeasedStore, type LeaseOptions } from '../leased/leased-store.js';
import type { stateOptions } from '../options.js';
import type { CreateStore } from '../store.js';
import { KafkaBackend } from './backend.js';
import { readStoreClient, STORE_SERVERS_KEY } from './client.js';
import { StateLog } from './state-log.js';

const TRANSACTION_TIMEOUT_MS = 30_000;

export function configureKafkaStore(
  settings: Settings,
  { offsetTopic, offsetReplicas }: ValuesOf<typeof stateOptions>,
  lease: LeaseOptions,
): CreateStore {
  const client = readStoreClient(settings);
  return (context) => {
    const { pipeline, log } = context;
    const place = {
      topic: `${offsetTopic}.tailrace-${pipeline}`,
      replicationFactor: offsetReplicas,
      pipeline,
      transactionalId: `tailrace-${pipeline}.state`,
      transactionTimeoutMs: TRANSACTION_TIMEOUT_MS,
      createCluster: () => createCluster(client),
    };
    const keys = `${STORE_SERVERS_KEY} and security`;
    return new LeasedStore(new KafkaBackend(new StateLog(place, log), keys), lease, context);
  };
}
