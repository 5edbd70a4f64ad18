import { type ClientOptions, clientOptionGroup } from '../../../sinks/kafka/client.js';
import { PRODUCER } from '../../../sinks/kafka/protocol/error-codes.js';
import type { Settings } from '../../config/settings.js';

const SOURCE = 'debezium.source.';
const OWN_PREFIXES = [SOURCE, `${SOURCE}offset.storage.kafka.producer.`];

export const STORE_SERVERS_KEY = `${SOURCE}bootstrap.servers`;

/** The first of the prefixes that has a key wins. */
export function readClient(settings: Settings, prefixes: readonly string[]): ClientOptions {
  return settings.read(clientOptionGroup(prefixes[0]!), ...prefixes);
}

/** The offset store's client keys are unprefixed. With none, it is on the sink's cluster. */
export function readStoreClient(settings: Settings): ClientOptions {
  const own = readClient(settings, OWN_PREFIXES);
  return own.bootstrapServers ? own : readClient(settings, [...OWN_PREFIXES, PRODUCER]);
}
