import { defineSink } from '../../src/index.js';
import { KafkaSink } from './kafka-sink.js';
import { kafkaOptions } from './options.js';

export default defineSink({
  options: kafkaOptions,
  create: (options, { log, formats }) => new KafkaSink(options, log, formats.key),
  readBack: async (options) => (await import('./reader/read-back.js')).readTopics(options),
});
