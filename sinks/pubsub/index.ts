import { defineSink } from '../../src/index.js';
import { pubsubOptions } from './options.js';
import { PubsubSink } from './pubsub-sink.js';

export default defineSink({
  options: pubsubOptions,
  create: (options, { formats }) => new PubsubSink(options, formats),
});
