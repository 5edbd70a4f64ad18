import { boolean, listOf, matching, text } from '../config/option-types.js';
import { defineOptions } from '../config/option.js';
import { PREFIX } from './common/options.js';

const aliases = listOf(matching(/^[\w.-]+$/, 'a name of letters, digits, `_`, `.` and `-`'));

export const chainOptions = defineOptions({
  title: 'Transforms',
  prefix: 'debezium.',
  options: {
    transforms: {
      key: 'transforms',
      type: aliases,
      doc: 'Your names for the transforms, in the order that they run.',
    },
    predicates: { key: 'predicates', type: aliases, doc: 'Your names for their predicates.' },
  },
  check: ({ transforms = [] }) =>
    transforms
      .filter((alias, index) => transforms.indexOf(alias) < index)
      .map((alias) => `debezium.transforms names ${alias} twice.`),
});

export const stepOptions = defineOptions({
  title: 'Each transform',
  prefix: PREFIX,
  options: {
    type: {
      key: 'type',
      type: text,
      required: true,
      doc: 'Its class, in full or the last part alone; or the path or package of your own module.',
    },
    predicate: { key: 'predicate', type: text, doc: 'Limits it to the records that this selects.' },
    negate: { key: 'negate', type: boolean, default: 'false', doc: 'Limits it to the others.' },
  },
});

export const predicateOptions = defineOptions({
  title: 'Each predicate',
  prefix: 'debezium.predicates.<name>.',
  options: {
    type: {
      key: 'type',
      type: text,
      required: true,
      doc: 'TopicNameMatches, HasHeaderKey or RecordIsTombstone, with or without the package.',
    },
  },
});
