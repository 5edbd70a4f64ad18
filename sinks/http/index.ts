import { defineSink, FatalError } from '../../src/index.js';
import { HttpSink } from './http-sink.js';
import { httpOptions, PREFIX } from './options.js';

export default defineSink({
  options: httpOptions,
  create(options, { formats }) {
    if (options.batches && formats.value.content !== 'json') {
      throw new FatalError(
        "The http sink's batches are JSON arrays, and debezium.format.value is not JSON.",
        `Choose a JSON format, or set ${PREFIX}batch.enabled=false.`,
      );
    }
    if (!options.base64Headers && formats.header.content === 'binary') {
      throw new FatalError(
        'HTTP headers cannot carry the bytes of debezium.format.header as they are.',
        `Set ${PREFIX}headers.encode.base64=true.`,
      );
    }
    return new HttpSink(options, formats.value);
  },
});
