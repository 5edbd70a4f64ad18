// The Java client's settings that are not options here.

const under = (prefix: string, names: string) => names.split(/\s+/).map((name) => prefix + name);

const refuse = (keys: string[], reason: string) =>
  Object.fromEntries(keys.map((key) => [key, reason]));

export const ignoredProperties = [
  ...under(
    'client.',
    `numListenerThreads connectionsPerBroker connectionMaxIdleSeconds useTcpNoDelay
    statsIntervalSeconds concurrentLookupRequest maxLookupRequest maxLookupRedirects
    maxNumberOfRejectedRequestPerConnection keepAliveIntervalSeconds lookupTimeoutMs
    requestTimeoutMs readTimeoutMs autoCertRefreshSeconds initialBackoffIntervalNanos
    maxBackoffIntervalNanos enableBusyWait memoryLimitBytes sslProvider description`,
  ),
  ...under(
    'producer.',
    `blockIfQueueFull maxPendingMessagesAcrossPartitions batchingMaxPublishDelayMicros
    batchingPartitionSwitchFrequencyByPublishDelay lazyStartPartitionedProducers multiSchema
    compressMinMsgBodySize cryptoFailureAction`,
  ),
];

export const refusedProperties = {
  ...refuse(
    under(
      'client.',
      `useKeyStoreTls tlsTrustStoreType tlsTrustStorePath tlsTrustStorePassword
      tlsKeyStoreType tlsKeyStorePath tlsKeyStorePassword`,
    ),
    'The Pulsar client reads only PEM: use client.tlsTrustCertsFilePath, tlsCertificateFilePath and tlsKeyFilePath.',
  ),
  ...refuse(
    under('client.', 'tlsCiphers tlsProtocols'),
    'The Pulsar client cannot restrict these: restrict them on the broker.',
  ),
  ...refuse(
    under(
      'client.',
      `proxyServiceUrl proxyProtocol socks5ProxyAddress socks5ProxyUsername socks5ProxyPassword
      dnsLookupBindAddress dnsLookupBindPort dnsServerAddresses`,
    ),
    'The Pulsar client has no such setting: name a Pulsar proxy in client.serviceUrl.',
  ),
  'client.enableTransaction': 'No transactions are used: remove it.',
  'producer.topicName': 'Topics come from the records: route them with a transform.',
  'producer.initialSequenceId':
    'A broker that de-duplicates would drop new records after a restart: remove it.',
  'producer.initialSubscriptionName': 'Create the subscription with pulsar-admin instead.',
  'producer.chunkMaxMessageSize': "Chunks are as large as the broker's limit: remove it.",
  'producer.encryptionKeys': 'Encryption needs a key reader, which no property can name: use TLS.',
};
