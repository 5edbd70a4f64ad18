import { defineSink } from '../../src/index.js';
import { pulsarOptions } from './options.js';
import { PulsarSink } from './pulsar-sink.js';

export default defineSink({
  options: pulsarOptions,
  create: (options, context) => new PulsarSink(options, context),
});
