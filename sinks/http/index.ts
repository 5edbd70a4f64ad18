import { defineSink, FatalError } from '../../src/index.js';
import { HttpSink } from './http-sink.js';
import { endpointOf, httpOptions, PREFIX } from './options.js';

export default defineSink({
  options: httpOptions,
  create(options, { formats, takesDeadLetters }) {
    // K_SINK names where records go, and letters must not be mixed with them.
    const url = takesDeadLetters ? options.url : endpointOf(options);
    if (url === undefined) throw new FatalError('tailrace.dead.letter.http.url is required.');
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
    return new HttpSink(url, options, formats.value);
  },
});
