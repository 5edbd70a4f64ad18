import { matching } from '../../config/option-types.js';
import { defineOptions } from '../../config/option.js';

export const pipelineNameOptions = defineOptions({
  title: 'Pipeline',
  prefix: 'tailrace.pipeline.',
  options: {
    name: {
      key: 'name',
      type: matching(/^[\w.-]+$/, 'letters, digits, `_`, `.` and `-`'),
      doc: 'Identifies the saved state in place of `topic.prefix`, so that pipelines can [share a prefix](deployment.md#splitting-one-database). A new name starts a new pipeline.',
    },
  },
});
