import { FatalError } from '../errors.js';
import { BINARY_FORMAT, type Converter, type Encoder } from './converter.js';

const passThrough: Encoder = (value, out) => {
  if (value !== null) out.bytes(value as Buffer);
  return value !== null;
};

/** Bytes go out as they are, as for an outbox whose payload is already encoded. */
export function binaryConverter(delegate: Converter | undefined, delegateKey: string): Converter {
  return {
    format: BINARY_FORMAT,
    encoderFor(topic, schema, first) {
      if (schema.type === 'bytes') return passThrough;
      if (delegate) return delegate.encoderFor(topic, schema, first);
      throw new FatalError(
        `The format binary takes only bytes, and this is of the type ${schema.type}.`,
        `Set ${delegateKey} to a converter for the rest, such as org.apache.kafka.connect.json.JsonConverter.`,
      );
    },
  };
}
