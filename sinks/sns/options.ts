import { defineOptions, types, type ValuesOf } from '../../src/index.js';
import { awsOptions, entryOptions, groupId } from '../aws/options.js';

export const PREFIX = 'debezium.sink.sns.';
export const TOPIC_ARN = /^arn:[\w-]+:sns:[\w-]+:\d+:(?=.{1,256}$)[\w-]+(\.fifo)?$/;

export const snsOptions = defineOptions({
  title: 'Sink `sns`',
  prefix: PREFIX,
  options: {
    arn: {
      key: 'topic.arn',
      type: types.matching(TOPIC_ARN, "a topic's ARN"),
      doc: 'The one SNS topic for all records.',
    },
    arnPrefix: {
      key: 'topic.arn.prefix',
      type: types.matching(
        /^arn:[\w-]+:sns:[\w-]+:\d+:[\w-]*$/,
        'the start of an ARN, such as arn:aws:sns:eu-west-1:123456789012:',
      ),
      doc: "Goes before each record's topic to make its ARN; it overrides `topic.arn`.",
    },
    ...awsOptions,
    ...entryOptions,
    groupHeader: {
      key: 'fifo.message.group.id.header',
      aliases: ['message.group.id.header'],
      type: types.text,
      default: 'aggregateId',
      doc: 'The header that holds the message group; without it, the group is the key.',
    },
    defaultGroup: {
      key: 'fifo.default.group.id',
      aliases: ['message.group.id.default'],
      type: groupId,
      default: 'default',
      doc: 'The group of a record that has neither.',
    },
    alwaysGroups: {
      key: 'message.group.id.enabled',
      type: types.boolean,
      default: 'false',
      doc: "Sends the group to a standard topic too, for SQS's fair queues.",
    },
  },
});

export type SnsOptions = ValuesOf<typeof snsOptions>;
