// The Java producer's properties that are not options here.

/** They tune the JVM client's buffers, metrics and retries, or a login method that is not in use. */
export const ignoredProperties = `
  buffer.memory buffer.memory.allocation.strategy send.buffer.bytes receive.buffer.bytes
  max.block.ms delivery.timeout.ms retries retry.backoff.ms retry.backoff.max.ms
  reconnect.backoff.ms reconnect.backoff.max.ms socket.connection.setup.timeout.max.ms
  bootstrap.resolve.timeout.ms client.dns.lookup client.rack compression.lz4.level
  metadata.cluster.check.enable
  metadata.max.idle.ms metadata.recovery.strategy metadata.recovery.rebootstrap.trigger.ms
  partitioner.adaptive.partitioning.enable partitioner.availability.timeout.ms
  partitioner.rack.aware
  metric.reporters metrics.num.samples metrics.recording.level metrics.sample.window.ms
  auto.include.jmx.reporter enable.metrics.push security.providers
  ssl.provider ssl.protocol ssl.keymanager.algorithm ssl.trustmanager.algorithm
  ssl.secure.random.implementation
  sasl.kerberos.kinit.cmd sasl.kerberos.min.time.before.relogin sasl.kerberos.service.name
  sasl.kerberos.ticket.renew.jitter sasl.kerberos.ticket.renew.window.factor
  sasl.login.connect.timeout.ms sasl.login.read.timeout.ms
  sasl.login.refresh.buffer.seconds sasl.login.refresh.min.period.seconds
  sasl.login.refresh.window.factor sasl.login.refresh.window.jitter
  sasl.login.retry.backoff.ms sasl.login.retry.backoff.max.ms
  sasl.oauthbearer.allow.unverified.audience sasl.oauthbearer.allow.unverified.issuer
  sasl.oauthbearer.clock.skew.seconds sasl.oauthbearer.expected.audience
  sasl.oauthbearer.expected.issuer sasl.oauthbearer.jwks.endpoint.url
  sasl.oauthbearer.jwks.endpoint.refresh.ms sasl.oauthbearer.jwks.endpoint.retry.backoff.ms
  sasl.oauthbearer.jwks.endpoint.retry.backoff.max.ms sasl.oauthbearer.jwt.validator.class
  sasl.oauthbearer.scope.claim.name sasl.oauthbearer.sub.claim.name`
  .trim()
  .split(/\s+/)
  .map((key) => `producer.${key}`);

const JAVA_CLASS = 'Java classes cannot be loaded.';

const reasons: readonly (readonly [keys: string, reason: string])[] = [
  [
    'transaction.two.phase.commit.enable',
    'Remove it: with tailrace.delivery=exactly-once, the position commits in Kafka too.',
  ],
  ['interceptor.classes', `${JAVA_CLASS} Use a transform to change records.`],
  ['config.providers', `${JAVA_CLASS} Take the value from a file or an environment variable.`],
  ['ssl.engine.factory.class', `${JAVA_CLASS} Use ssl.truststore.* and ssl.keystore.*.`],
  [
    'sasl.login.class sasl.oauthbearer.jwt.retriever.class',
    `${JAVA_CLASS} Give the credentials in sasl.jaas.config.`,
  ],
  [
    'serializer.encoding key.serializer.encoding value.serializer.encoding',
    'Text is always sent as UTF-8. Remove it.',
  ],
  [
    `algorithm claim.aud claim.exp.seconds claim.iss claim.jti.include claim.nbf.seconds claim.sub
    file private.key.file private.key.passphrase template.file`.replace(
      /\S+/g,
      'sasl.oauthbearer.assertion.$&',
    ),
    'JWT assertions are not supported. Use a client id and secret.',
  ],
];

export const refusedProperties = Object.fromEntries(
  reasons.flatMap(([keys, reason]) => keys.split(/\s+/).map((key) => [`producer.${key}`, reason])),
);
