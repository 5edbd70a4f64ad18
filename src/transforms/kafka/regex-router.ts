import { text } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';
import { pattern, PREFIX } from '../common/options.js';
import { withTopic } from '../common/records.js';
import { replacementProblems, replacer } from '../common/replacement.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `RegexRouter`',
  prefix: PREFIX,
  options: {
    regex: { key: 'regex', type: pattern, required: true, doc: 'The topics to rename.' },
    replacement: {
      key: 'replacement',
      type: text,
      required: true,
      doc: 'The new name, in which `$1` stands for the first group.',
    },
  },
  check: ({ regex, replacement }) => replacementProblems('replacement', regex, replacement),
});

export default defineTransform({
  options,
  create({ regex, replacement }) {
    const route = replacer(regex, replacement);
    return { apply: (record) => withTopic(record, route(record.topic) || record.topic) };
  },
});
