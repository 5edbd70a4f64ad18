import type { Format } from '../../src/index.js';
import { type PulsarOptions, windowOf } from './options.js';

/** Each chunk of a record takes a place in the queue. */
const ROOM_FOR_CHUNKS = 1_000_000;

export function clientConfig(options: PulsarOptions): object {
  const { serviceUrl, useTls } = options;
  return {
    serviceUrl: useTls
      ? serviceUrl.replace(/^pulsar:/, 'pulsar+ssl:').replace(/^http:/, 'https:')
      : serviceUrl,
    operationTimeoutSeconds: Math.ceil(options.operationTimeoutMs / 1000),
    connectionTimeoutMs: options.connectionTimeoutMs,
    ioThreads: options.ioThreads,
    listenerName: options.listenerName,
    statsIntervalInSeconds: 0,
    tlsTrustCertsFilePath: options.trustCertsFile,
    tlsValidateHostname: options.verifyHostname && !options.allowInsecure,
    tlsAllowInsecureConnection: options.allowInsecure,
    tlsCertificateFilePath: options.certificateFile,
    tlsPrivateKeyFilePath: options.keyFile,
  };
}

export function producerConfig(options: PulsarOptions, value: Format): object {
  const properties = options.producerProperties.map(({ parts, value }) => [parts[0], value]);
  return {
    producerName: options.producerName,
    properties: Object.fromEntries(properties),
    accessMode: options.accessMode,
    // A message that times out or finds the queue full fails while later ones go on, leaving a gap.
    // So neither may happen: the client resends in order until the engine's deadline.
    sendTimeoutMs: 2 ** 31 - 1,
    maxPendingMessages: windowOf(options) + ROOM_FOR_CHUNKS,
    batchingEnabled: options.batching,
    batchingType: options.batchingType,
    batchingMaxMessages: options.batchMessages,
    batchingMaxAllowedSizeInBytes: options.batchBytes,
    chunkingEnabled: options.chunking,
    compressionType: options.compression,
    ...(value.content !== 'binary' && { schema: { schemaType: 'String', name: 'String' } }),
  };
}
