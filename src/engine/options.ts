import { integer, matching, milliseconds, oneOf, text } from '../config/option-types.js';
import { defineOptions, type OptionType, type ValuesOf } from '../config/option.js';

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

const positiveNumber: OptionType<number> = {
  expected: 'a number above 0, such as 20 or 0.5',
  parse: (written) =>
    /^\s*\d*\.?\d+\s*$/.test(written) && Number(written) > 0 ? Number(written) : undefined,
};

export const deliveryOptions = defineOptions({
  title: 'Delivery',
  prefix: 'tailrace.',
  options: {
    guarantee: {
      key: 'delivery',
      type: oneOf('at-least-once', 'at-most-once', 'exactly-once'),
      default: 'at-least-once',
      doc: '`at-most-once` saves the position before delivery, so a crash or a failure loses records; [`exactly-once`](exactly-once.md) commits it to Kafka with them.',
    },
    checkpointTopic: {
      key: 'delivery.checkpoint.topic',
      type: matching(/^[\w.-]{1,249}$/, "a Kafka topic's name"),
      doc: 'Holds the position of exactly-once delivery; `__tailrace-checkpoint.<pipeline>` by default.',
    },
    defaultDestination: {
      key: 'delivery.default.destination',
      type: text,
      doc: 'The topic that takes the records of a topic that does not exist.',
    },
    megabytesPerSecond: {
      key: 'delivery.max.mb.per.second',
      type: positiveNumber,
      doc: 'Limits the keys, values and headers that each sink gets, in millions of bytes a second.',
    },
    idHeader: {
      key: 'delivery.id.header',
      type: text,
      doc: "The name of a header that carries each change's id, which is the same on replay.",
    },
  },
});

export type DeliveryOptions = ValuesOf<typeof deliveryOptions>;
