import { text } from '../config/option-types.js';
import { defineOptions, type Options } from '../config/option.js';
import type { Plugin } from '../plugin.js';
import type { ChangeRecord } from '../record/change-record.js';
import { memoizeBy } from '../memoize.js';
import { pattern } from './common/options.js';

export type Predicate = (record: ChangeRecord) => boolean;

export const PREDICATE_PACKAGE = 'org.apache.kafka.connect.transforms.predicates.';

const prefix = 'debezium.predicates.<name>.';

function definePredicate<O extends Options>(plugin: Plugin<Predicate, O>): Plugin<Predicate, O> {
  return plugin;
}

export const predicates: Readonly<Record<string, Plugin<Predicate>>> = {
  TopicNameMatches: definePredicate({
    options: defineOptions({
      title: 'Predicate `TopicNameMatches`',
      prefix,
      options: {
        regex: { key: 'pattern', type: pattern, required: true, doc: 'Matches the whole topic.' },
      },
    }),
    create({ regex }) {
      const matches = memoizeBy((topic: string) => regex.test(topic));
      return (record) => matches(record.topic);
    },
  }),
  HasHeaderKey: definePredicate({
    options: defineOptions({
      title: 'Predicate `HasHeaderKey`',
      prefix,
      options: { name: { key: 'name', type: text, required: true, doc: "The header's name." } },
    }),
    create({ name }) {
      const isIt = (header: { name: string }): boolean => header.name === name;
      return (record) => record.headers.some(isIt);
    },
  }),
  RecordIsTombstone: definePredicate({
    options: defineOptions({ title: 'Predicate `RecordIsTombstone`', prefix, options: {} }),
    create: () => (record) => record.value === null,
  }),
};
