import { defineSink } from '../../src/index.js';
import { SqsSink } from './sqs-sink.js';
import { sqsOptions } from './options.js';

export default defineSink({
  options: sqsOptions,
  create: (options, context) => new SqsSink(options, context),
});
