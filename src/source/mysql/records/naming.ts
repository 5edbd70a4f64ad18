import { matching } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';
import type { TableName } from '../schema/definitions.js';

const namePart = matching(/^[\w.-]+$/, 'letters, digits, `_`, `.` and `-`');

export const namingOptions = defineOptions({
  title: 'Names',
  prefix: 'debezium.source.',
  options: {
    prefix: {
      key: 'topic.prefix',
      type: namePart,
      required: true,
      doc: 'Starts every topic name, and identifies the saved state.',
    },
    delimiter: {
      key: 'topic.delimiter',
      type: namePart,
      default: '.',
      doc: 'Joins the parts of a topic name.',
    },
    transactionPart: {
      key: 'topic.transaction',
      type: namePart,
      default: 'transaction',
      doc: 'Follows the prefix in the topic of BEGIN and END records.',
    },
    heartbeatPrefix: {
      key: 'topic.heartbeat.prefix',
      type: namePart,
      default: '__debezium-heartbeat',
      doc: 'Comes before the prefix in the topic of heartbeats.',
    },
    heartbeatName: {
      key: 'topic.heartbeat.name',
      type: namePart,
      doc: 'The whole name of that topic.',
    },
  },
});

const LONGEST_TOPIC = 249;

/** The names of topics, schemas and fields. */
export class Naming {
  readonly prefix: string;
  readonly transactionTopic: string;
  readonly heartbeatTopic: string;

  constructor(private readonly options: ValuesOf<typeof namingOptions>) {
    const { prefix, delimiter, transactionPart, heartbeatPrefix, heartbeatName } = options;
    this.prefix = prefix;
    this.transactionTopic = prefix + delimiter + transactionPart;
    this.heartbeatTopic = heartbeatName ?? heartbeatPrefix + delimiter + prefix;
  }

  topicOf({ database, name }: TableName): string {
    const topic = [this.prefix, database, name].join(this.options.delimiter);
    return topic.replace(/[^\w.-]/g, '_').slice(0, LONGEST_TOPIC);
  }

  schemaName(table: TableName, part: 'Key' | 'Value' | 'Envelope'): string {
    return `${this.topicOf(table)}.${part}`;
  }
}
