import { integer, listOf, oneOf, text } from '../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../config/option.js';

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
    pollIntervalMs: {
      key: 'poll.interval.ms',
      type: integer(1, 2 ** 31 - 1),
      default: '5000',
      doc: 'The milliseconds between looks at that file, and between attempts on a channel that fails.',
    },
  },
  // Retries of writing watermarks, which Tailrace does not write.
  ignored: ['emit.failure.max.retries', 'emit.failure.backoff.ms'],
});

export type SignalOptions = ValuesOf<typeof signalOptions>;
