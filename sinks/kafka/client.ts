// For the parts of Tailrace, other than the sink, that talk to Kafka.
import type { OptionGroup, Options, Values } from '../../src/index.js';
import { Cluster } from './cluster/cluster.js';
import type { Address, ConnectionSettings } from './cluster/connection.js';
import { PRODUCER } from './protocol/error-codes.js';
import { ignoredProperties } from './java-properties.js';
import { kafkaOptions } from './options.js';
import { checkSecurity } from './security/check.js';
import { loadSecurity } from './security/index.js';
import { type SecurityOptions, securityOptions } from './security/options.js';

const { required: _, ...optionalServers } = kafkaOptions.options.bootstrapServers;
const clientOptions = unprefixed({ bootstrapServers: optionalServers, ...securityOptions });

export type ClientOptions = Values<typeof clientOptions>;

/** `bootstrap.servers` and the security keys of a Java client, under `prefix`. */
export function clientOptionGroup(prefix: string): OptionGroup<typeof clientOptions> {
  return {
    title: 'Kafka client',
    prefix,
    options: clientOptions,
    ignored: [...ignoredProperties.map(withoutProducer), 'client.id', 'request.timeout.ms'],
    check: (values) => checkSecurity(values).map((text) => text.replaceAll(PRODUCER, prefix)),
  };
}

/** Takes a client's options, or the sink's. It connects on first use; `halt` ends it. */
export async function createCluster(
  options: SecurityOptions & { readonly bootstrapServers: readonly Address[] | undefined },
  settings?: Partial<ConnectionSettings>,
): Promise<Cluster> {
  return new Cluster(options.bootstrapServers ?? [], {
    clientId: 'tailrace',
    setupTimeoutMs: 10_000,
    requestTimeoutMs: 30_000,
    maxIdleMs: 540_000,
    ...settings,
    ...(await loadSecurity(options)),
  });
}

function unprefixed<O extends Options>(options: O): O {
  const entries = Object.entries(options).map(([name, option]) => [
    name,
    { ...option, key: withoutProducer(option.key), aliases: option.aliases?.map(withoutProducer) },
  ]);
  return Object.fromEntries(entries) as O;
}

function withoutProducer(key: string): string {
  return key.replace(/^producer\./, '');
}
