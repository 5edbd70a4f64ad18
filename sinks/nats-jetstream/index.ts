import { defineSink } from '../../src/index.js';
import { JetStreamSink } from './jetstream-sink.js';
import { jetStreamOptions } from './options.js';

export default defineSink({
  options: jetStreamOptions,
  create: (options, context) => new JetStreamSink(options, context),
});
