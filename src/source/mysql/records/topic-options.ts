import { boolean, matching, oneOf } from '../../../config/option-types.js';
import { defineOptions, type ValuesOf } from '../../../config/option.js';

export const topicOptions = defineOptions({
  title: 'Topics',
  prefix: 'tailrace.topic.',
  options: {
    letterCase: {
      key: 'case',
      type: oneOf('keep', 'lower', 'upper'),
      default: 'keep',
      doc: 'The letter case of the topic names that are made from the prefix.',
    },
    ddlTopic: {
      key: 'ddl',
      type: matching(/^[\w.-]{1,249}$/, 'a topic of letters, digits, `_`, `.` and `-`'),
      doc: 'The topic of DDL, in place of the prefix alone.',
    },
    ddlWithTable: {
      key: 'ddl.with.table',
      type: boolean,
      default: 'false',
      doc: "Sends a captured table's DDL to the topic of its rows.",
    },
  },
});

export type TopicOptions = ValuesOf<typeof topicOptions>;
