import { defineOptions, types, type ValuesOf } from '../../src/index.js';
import { awsOptions, entryOptions, groupId, webAddress } from '../aws/options.js';

export const PREFIX = 'debezium.sink.sqs.';

export const sqsOptions = defineOptions({
  title: 'Sink `sqs`',
  prefix: PREFIX,
  options: {
    queueUrl: {
      key: 'queue.url',
      type: webAddress,
      required: true,
      doc: 'The one queue for all topics.',
    },
    ...awsOptions,
    ...entryOptions,
    group: {
      key: 'fifo.message.group.id',
      type: groupId,
      default: 'cdc-group',
      doc: 'The message group in a FIFO queue.',
    },
    hasGroupPerKey: {
      key: 'fifo.message.group.per.key',
      type: types.boolean,
      default: 'false',
      doc: 'Gives each key of each topic a group of its own, so that they can travel side by side.',
    },
  },
});

export type SqsOptions = ValuesOf<typeof sqsOptions>;
