import { integer, listOf, oneOf, text } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';

export const signalOptions = defineOptions({
  title: 'Signals',
  prefix: 'debezium.source.signal.',
  options: {
    channels: {
      key: 'enabled.channels',
      type: listOf(oneOf('source', 'file', 'kafka', 'in-process', 'jmx')),
      default: 'source',
      doc: 'Where [signals](signals.md) are read. `in-process` and `jmx` have no effect: `debezium.api.enabled` alone opens the API.',
    },
    file: {
      key: 'file',
      type: text,
      default: 'file-signals.txt',
      doc: 'The file of the `file` channel, with one signal on each line.',
    },
    kafkaServers: {
      key: 'kafka.bootstrap.servers',
      type: text,
      doc: "The brokers of the `kafka` channel. Under `signal.consumer.` it takes the Kafka sink's security keys.",
    },
    kafkaTopic: {
      key: 'kafka.topic',
      type: text,
      doc: 'Its topic; `<topic.prefix>-signal` by default.',
    },
    kafkaGroup: {
      key: 'kafka.groupId',
      type: text,
      default: 'kafka-signal',
      doc: "Its offsets are kept in the group of this name, a dot and the pipeline's name.",
    },
    pollIntervalMs: {
      key: 'poll.interval.ms',
      type: integer(1, 2 ** 31 - 1),
      default: '5000',
      doc: 'The milliseconds between looks at that file, and between attempts on a channel that fails.',
    },
  },
  // Tailrace writes no watermarks, and has no Java consumer.
  ignored: ['kafka.poll.timeout.ms', 'emit.failure.max.retries', 'emit.failure.backoff.ms'],
});
