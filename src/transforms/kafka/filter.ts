import { defineOptions } from '../../config/option.js';
import { PREFIX } from '../common/options.js';
import { defineTransform } from '../transform.js';

/** Drops every record that its predicate lets it see. */
export default defineTransform({
  options: defineOptions({ title: "Kafka's transform `Filter`", prefix: PREFIX, options: {} }),
  create: () => ({ apply: () => null }),
});
