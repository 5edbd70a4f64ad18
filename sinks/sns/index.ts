import { defineSink } from '../../src/index.js';
import { SnsSink } from './sns-sink.js';
import { snsOptions } from './options.js';

export default defineSink({
  options: snsOptions,
  create: (options, context) => new SnsSink(options, context),
});
