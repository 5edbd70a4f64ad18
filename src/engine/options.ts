import { integer, milliseconds } from '../config/option-types.js';
import { defineOptions, type ValuesOf } from '../config/option.js';

export const engineOptions = defineOptions({
  title: 'Engine',
  prefix: 'debezium.',
  options: {
    saveIntervalMs: {
      key: 'source.offset.flush.interval.ms',
      type: milliseconds,
      default: '1000',
      doc: 'How often the position is saved, which bounds what a crash repeats.',
    },
    queueBytes: {
      key: 'source.max.queue.size.in.bytes',
      type: integer(0, 2 ** 30),
      default: '0',
      doc: 'The most bytes of encoded records that wait for the sink; 0 means 4 MiB.',
    },
    terminationWaitSeconds: {
      key: 'termination.wait',
      type: integer(0, 86_400),
      default: '10',
      doc: 'Seconds that a shutdown waits for the sink to confirm what was read.',
    },
  },
  ignored: [
    'source.name',
    'source.tasks.max',
    'source.max.batch.size',
    'source.max.queue.size',
    'source.poll.interval.ms',
    'source.poll.dispatch.interval.ms',
    'source.offset.flush.timeout.ms',
    'source.offset.commit.policy',
    'source.queue.provider.type',
    'source.executor.shutdown.timeout.ms',
    'source.task.management.timeout.ms',
    'source.record.processing.threads',
    'source.record.processing.order',
    'source.record.processing.shutdown.timeout.ms',
    'source.record.processing.with.serial.consumer',
    'source.errors.retry.delay.initial.ms',
    'source.errors.retry.delay.max.ms',
  ],
});

export type EngineOptions = ValuesOf<typeof engineOptions>;
