import { defineOptions, type OptionType, types, type ValuesOf } from '../../src/index.js';

export const PREFIX = 'debezium.sink.pubsub.';
export const ORDERING_KEY_BYTES = 1024;

const hostAndPort = types.matching(/^(\[[\da-f:]+\]|[\w.-]+):\d{1,5}$/i, 'host:port');

const orderingKey: OptionType<string> = {
  expected: `text of at most ${ORDERING_KEY_BYTES} bytes`,
  parse: (written) =>
    Buffer.byteLength(written) <= ORDERING_KEY_BYTES ? written.trim() || undefined : undefined,
};

export const pubsubOptions = defineOptions({
  title: 'Sink `pubsub`',
  prefix: PREFIX,
  options: {
    projectId: {
      key: 'project.id',
      type: types.matching(/^[\w.:-]+$/, 'the id of a project'),
      doc: "The topics' project; by default that of the environment or the credentials.",
    },
    region: {
      key: 'region',
      type: types.matching(/^[a-z][a-z\d-]*$/, 'a region, such as europe-west1'),
      doc: "Publishes through this region's endpoint; order holds only within one region.",
    },
    endpoint: {
      key: 'endpoint',
      type: hostAndPort,
      doc: 'A private endpoint, reached with TLS and credentials; it overrides `region`.',
    },
    address: {
      key: 'address',
      type: hostAndPort,
      doc: 'An emulator, reached without TLS or credentials; it overrides `endpoint` and `region`.',
    },
    isOrdered: {
      key: 'ordering.enabled',
      type: types.boolean,
      default: 'true',
      doc: 'Gives each message an ordering key.',
    },
    orderingKey: {
      key: 'ordering.key',
      type: orderingKey,
      doc: "One ordering key for all messages, in place of each record's key.",
    },
    nullKey: {
      key: 'null.key',
      type: orderingKey,
      default: 'default',
      doc: 'The ordering key of a record that has no key.',
    },
    batchMessages: {
      key: 'batch.element.count.threshold',
      type: types.integer(1),
      default: '1000',
      doc: 'The most messages in a request, up to 1,000.',
    },
    batchBytes: {
      key: 'batch.request.byte.threshold',
      type: types.integer(1),
      default: '9500000',
      doc: 'The most bytes in a request, up to 10 MB.',
    },
    concurrency: {
      key: 'concurrency',
      type: types.integer(1, 10_000),
      default: '400',
      doc: 'Requests under way at once, on one connection for each hundred.',
    },
    compressFromBytes: {
      key: 'compression.threshold.bytes',
      type: types.integer(-1),
      default: '-1',
      doc: 'Requests with this many bytes of data or more are sent with gzip; -1 is never.',
    },
    deliveryTimeoutMs: {
      key: 'wait.message.delivery.timeout.ms',
      type: types.milliseconds,
      default: '30000',
      doc: 'Capture stops after an outage this long; 0 is no limit.',
    },
    retryTimeoutMs: {
      key: 'retry.total.timeout.ms',
      type: types.milliseconds,
      doc: 'The same; the shorter of the two applies.',
    },
    requestTimeoutMs: {
      key: 'retry.max.rpc.timeout.ms',
      type: types.integer(1, 2 ** 31 - 1),
      default: '10000',
      doc: 'How long one request may take.',
    },
  },
  // They tune the threads, queues and timers of Google's Java publisher.
  ignored: [
    'batch.delay.threshold.ms',
    'channel.shutdown.timeout.ms',
    'concurrency.threads',
    'flowcontrol.enabled',
    'flowcontrol.max.outstanding.bytes',
    'flowcontrol.max.outstanding.messages',
    'retry.delay.multiplier',
    'retry.initial.delay.ms',
    'retry.initial.rpc.timeout.ms',
    'retry.max.delay.ms',
    'retry.rpc.timeout.multiplier',
  ],
  check: (values) =>
    values.address && !namedProject(values)
      ? [`${PREFIX}address needs ${PREFIX}project.id, since an emulator has no project of its own.`]
      : [],
});

export function namedProject(options: { projectId: string | undefined }): string | undefined {
  return options.projectId ?? (process.env.GOOGLE_CLOUD_PROJECT || undefined);
}

export type PubsubOptions = ValuesOf<typeof pubsubOptions>;
