import { defineOptions } from '../../config/option.js';
import { names, PREFIX } from '../common/options.js';
import { withoutHeaders } from '../common/records.js';
import { defineTransform } from '../transform.js';

const options = defineOptions({
  title: 'Transform `DropHeaders`',
  prefix: PREFIX,
  options: {
    headers: { key: 'headers', type: names, required: true, doc: 'The headers to remove.' },
  },
});

export default defineTransform({
  options,
  create: ({ headers }) => ({ apply: (record) => withoutHeaders(record, headers) }),
});
