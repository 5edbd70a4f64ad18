import { defineOptions } from '../../config/option.js';
import { PREFIX } from '../common/options.js';
import { expression, scripted, scriptOptions } from '../common/script.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `Filter`',
  prefix: PREFIX,
  options: {
    condition: {
      key: 'condition',
      type: expression,
      required: true,
      doc: 'True for the records to keep.',
    },
    ...scriptOptions,
  },
});

export default defineTransform({
  options,
  create: (settings) =>
    scripted(settings, (record) => {
      const result = settings.condition(record);
      if (typeof result === 'boolean') return result ? record : null;
      // `value.after && …` gives null. Anything else, such as a misspelt field's, is a slip.
      if (result === null) return null;
      throw new Error(`the condition must be true or false, but is of type ${typeof result}.`);
    }),
});
