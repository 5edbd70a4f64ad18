import { defineOptions } from '../../config/option.js';
import { PREFIX } from '../common/options.js';
import { withTopic } from '../common/records.js';
import { expression, scripted, scriptOptions } from '../common/script.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `ContentBasedRouter`',
  prefix: PREFIX,
  options: {
    topicOf: {
      key: 'topic.expression',
      type: expression,
      required: true,
      doc: 'The new topic, or null to keep the old one.',
    },
    ...scriptOptions,
  },
});

export default defineTransform({
  options,
  create: (settings) =>
    scripted(settings, (record) => {
      const topic = settings.topicOf(record) ?? record.topic;
      if (typeof topic === 'string' && topic !== '') return withTopic(record, topic);
      throw new Error('topic.expression must give the name of a topic, or null.');
    }),
});
