import { defineSink } from '../../src/index.js';
import { streamOptions } from './options.js';
import { StreamSink } from './stream-sink.js';

export default defineSink({
  options: streamOptions,
  create: (options, { formats }) => new StreamSink(options, formats),
});
