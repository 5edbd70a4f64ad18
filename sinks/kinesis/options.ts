import { defineOptions, types, type ValuesOf } from '../../src/index.js';
import { awsOptions, concurrencyOption } from '../aws/options.js';

export const kinesisOptions = defineOptions({
  title: 'Sink `kinesis`',
  prefix: 'debezium.sink.kinesis.',
  options: {
    ...awsOptions,
    nullKey: {
      key: 'null.key',
      type: types.matching(/^.{1,256}$/, 'text of 1 to 256 characters'),
      default: 'default',
      doc: 'The partition key of a record that has no key.',
    },
    batchSize: {
      key: 'batch.size',
      type: types.integer(1, 500),
      default: '500',
      doc: 'The most records in a request.',
    },
    concurrency: concurrencyOption(8),
  },
});

export type KinesisOptions = ValuesOf<typeof kinesisOptions>;
