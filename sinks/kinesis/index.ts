import { defineSink } from '../../src/index.js';
import { KinesisSink } from './kinesis-sink.js';
import { kinesisOptions } from './options.js';

export default defineSink({
  options: kinesisOptions,
  create: (options, context) => new KinesisSink(options, context),
});
