import { clientOptionGroup } from '../../../sinks/kafka/client.js';
import { oneOf, text } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';
import type { Settings } from '../../config/settings.js';
import { signalOptions } from './options.js';

export const CONSUMER = `${signalOptions.prefix}consumer.`;
const KAFKA = `${signalOptions.prefix}kafka.`;

/** They tune the Java consumer's polling and its life in a group. */
const IGNORED = `
  allow.auto.create.topics auto.commit.interval.ms check.crcs default.api.timeout.ms
  enable.auto.commit exclude.internal.topics fetch.max.bytes fetch.max.wait.ms fetch.min.bytes
  group.instance.id group.protocol heartbeat.interval.ms isolation.level key.deserializer
  value.deserializer max.partition.fetch.bytes max.poll.interval.ms max.poll.records
  partition.assignment.strategy session.timeout.ms connections.max.idle.ms metadata.max.age.ms
  socket.connection.setup.timeout.ms`;

const client = clientOptionGroup(CONSUMER);
const consumerOptions = defineOptions({
  title: 'Signal topic',
  prefix: CONSUMER,
  options: {
    ...client.options,
    group: { key: 'group.id', type: text, doc: 'In place of `signal.kafka.groupId`.' },
    startsAt: {
      key: 'auto.offset.reset',
      type: oneOf('earliest', 'latest'),
      default: 'earliest',
      doc: 'Where reading starts if the group has no offset.',
    },
  },
  ignored: [...client.ignored!, ...IGNORED.trim().split(/\s+/)],
  check: (values) => [
    ...(values.bootstrapServers ? [] : [`The kafka channel needs ${KAFKA}bootstrap.servers.`]),
    ...client.check!(values),
  ],
});

export type ConsumerOptions = ValuesOf<typeof consumerOptions>;

export function readConsumerOptions(settings: Settings): ConsumerOptions {
  return settings.read(consumerOptions, CONSUMER, KAFKA);
}
